"""A pattern is one agent's turn, as an async function. Time is virtual, so it may await only its agent."""

from __future__ import annotations

import inspect
from dataclasses import dataclass, field
from random import Random
from typing import Any, Callable, Coroutine, Generator, Iterable, NamedTuple, Optional, Sequence, Union

from ._data import Action, Intent, Json, Message, Plan, Robot
from ._observation import Observation
from ._planner import Request
from ._plugin import Plugin, defined, introduce, place_of, states
from ._rpc import host


@dataclass
class _Wait:
    """Hands control back to the host until virtual time has passed."""

    params: Json

    def __await__(self) -> Generator[_Wait, Any, Any]:
        return (yield self)


@dataclass
class _AgentState:
    memory: Json = field(default_factory=dict)
    random: Random | None = None
    turn: Coroutine[Any, Any, Any] | None = None
    rule: Any = None
    check: Any = None


class Peer:
    """Another agent, as a pattern sees it."""

    def __init__(self, handle: int, id: str, index: int, robots: list[Robot]) -> None:
        self._handle, self.id, self.index, self.robots = handle, id, index, robots

    @property
    def is_deciding(self) -> bool:
        return bool(host.call("agent.isDeciding", {"agent": self._handle, "peer": self.id}))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Peer) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)


Recipients = Union[Peer, "Agent", str, Iterable[Union[Peer, "Agent", str]], None]


def _ids(recipients: Recipients) -> list[str]:
    many = [recipients] if isinstance(recipients, (Peer, Agent, str)) else recipients or []
    return [one if isinstance(one, str) else one.id for one in many]


class Decided(NamedTuple):
    plans: list[Plan]
    message: Optional[Json]


@dataclass
class Graph:
    """A shared task graph in one agent's hands."""

    _agent: Agent
    _options: Json

    def apply(self, call: Json) -> Json:
        return dict(self._agent._call("graph.apply", graph=self._options, call=call))

    def view(self, max_tasks: int | None = None, max_evidence: int | None = None) -> Json:
        return dict(self._agent._call("graph.view", graph=self._options, maxTasks=max_tasks, maxEvidence=max_evidence))

    def task(self, task: str) -> Json | None:
        return self._agent._call("graph.task", graph=self._options, task=task)

    def by_key(self, key: str) -> Json | None:
        return self._agent._call("graph.byKey", graph=self._options, key=key)

    def leased(self) -> list[Json]:
        return list(self._agent._call("graph.leased", graph=self._options))


@dataclass
class Board:
    _agent: Agent
    name: str

    @property
    def posts(self) -> list[Json]:
        return list(self._agent._call("board.posts", board=self.name))

    def post(self, text: str, intents: Sequence[Intent] | None = None) -> None:
        self._agent._call("board.post", board=self.name, text=text, intents=intents)


@dataclass
class ProtocolTurn:
    """What a protocol gets when one of its robots needs its next action."""

    robot: str
    members: list[str]
    observation: Observation
    step: int
    memory: Json
    random: Random


Protocol = Callable[[ProtocolTurn], Optional[Action]]
_protocols: dict[str, Protocol] = {}


def _shown(options: Json) -> Json:
    """The options of a decision as the wire has them."""
    forms: dict[str, Callable[[Any], Any]] = {
        "graph": lambda graph: graph._options,
        "board": lambda board: board.name,
        "assign": _ids,
        "notify": _ids,
        "planFor": _ids,
    }
    options = {"planFor" if key == "plan_for" else key: value for key, value in options.items()}
    return {key: forms[key](value) if key in forms else value for key, value in options.items() if value is not None}


def _property(name: str) -> Any:
    return property(lambda agent: agent._call("agent.get", name=name))


class Agent:
    """All that a pattern can see and do in one turn. It follows `Agent` in the TypeScript API."""

    robots: list[Robot] = _property("robots")
    teams: list[Json] = _property("teams")
    briefing: Json = _property("briefing")
    loop: Json = _property("loop")
    network: Json = _property("network")
    intents: list[Intent] = _property("intents")
    protocols: list[Json] = _property("protocols")
    step: int = _property("step")
    seconds: float = _property("seconds")
    interrupted: bool = _property("interrupted")
    news: Json = _property("news")

    def __init__(self, handle: int, id: str, index: int, options: Json, state: _AgentState) -> None:
        self._handle, self._state, self.id, self.index, self.options = handle, state, id, index, options
        self.memory: Json = state.memory
        """This agent's own, kept from turn to turn."""

    def _call(self, method: str, **params: Any) -> Any:
        return host.call(method, {"agent": self._handle, **params})

    def _wait(self, what: str, **params: Any) -> _Wait:
        return _Wait({"for": what, "agent": self._handle, **params})

    def _peers(self, name: str) -> list[Peer]:
        return [Peer(self._handle, **peer) for peer in self._call("agent.get", name=name)]

    @property
    def group(self) -> list[Peer]:
        return self._peers("group")

    @property
    def neighbours(self) -> list[Peer]:
        return self._peers("neighbours")

    @property
    def reachable(self) -> list[Peer]:
        return self._peers("reachable")

    @property
    def others(self) -> list[Peer]:
        return [peer for peer in self.group if peer.id != self.id]

    @property
    def previous(self) -> Peer | None:
        return self.group[self.index - 1] if self.index > 0 else None

    @property
    def later(self) -> list[Peer]:
        return self.group[self.index + 1 :]

    @property
    def observation(self) -> Observation:
        return Observation(self._call("agent.observation"))

    @property
    def random(self) -> Random:
        self._state.random = self._state.random or Random(self._call("agent.get", name="seed"))
        return self._state.random

    async def decide(self, **options: Any) -> Decided:
        """One planner call. Takes the TypeScript options, such as message, assign, plan_for, graph and focus."""
        decided = await self._wait("decide", options=_shown(options))
        return Decided(decided["plans"], decided.get("message"))

    async def ask(
        self,
        instruction: str,
        schema: Json,
        rule: Callable[[Request], Any],
        check: Callable[[Any], list[str]] | None = None,
        **showing: Any,
    ) -> Any:
        """One planner call for a question. `schema` is a JSON Schema, and `rule` gives the rule-based answer."""
        self._state.rule, self._state.check = rule, check
        return await self._wait("ask", instruction=instruction, schema=schema, hasCheck=bool(check), showing=_shown(showing))

    async def hear(self, sender: Recipients, timeout_seconds: float | None = None, topic: str | None = None) -> Message | None:
        return await self._wait("hear", timeoutSeconds=timeout_seconds, topic=topic, **{"from": _ids(sender)})

    async def pause(self, seconds: float) -> None:
        await self._wait("pause", seconds=seconds)

    async def run(self, pattern: str, options: Json | None = None) -> list[Plan] | None:
        """Takes this turn by a built-in pattern."""
        return await self._wait("run", pattern=pattern, options=options or {})

    def send(
        self,
        to: Recipients,
        content: Json | str | None,
        interrupt: bool = True,
        topic: str | None = None,
        shown: bool = True,
        view: bool = False,
    ) -> None:
        self._call("agent.send", to=_ids(to), content=content, interrupt=interrupt, topic=topic, shown=shown, view=view)

    def dry_run(self, plans: Sequence[Plan], plan_for: Recipients = None) -> list[str]:
        return list(self._call("agent.dryRun", plans=plans, planFor=_ids(plan_for) or None))

    def notify(self, to: Recipients) -> bool:
        return bool(self._call("agent.notify", to=_ids(to)))

    def read(self, sender: Recipients = None, topic: str | None = None) -> list[Message]:
        return list(self._call("agent.read", topic=topic, **{"from": None if sender is None else _ids(sender)}))

    def sleep(self, steps: int | None = None) -> None:
        self._call("agent.sleep", steps=steps)

    def adopt(self, intents: Sequence[Intent]) -> None:
        self._call("agent.adopt", intents=intents)

    def graph(self, name: str | None = None, stale_writes: str | None = None) -> Graph:
        return Graph(self, {"name": name, "staleWrites": stale_writes})

    def board(self, name: str = "board") -> Board:
        return Board(self, name)

    def delegate(self, protocol: str | Protocol, robots: Sequence[str]) -> list[Plan]:
        """Plans that hand the robots to a built-in protocol, or to a function that gives each its next action."""
        name = protocol if isinstance(protocol, str) else protocol.__name__
        if callable(protocol) and _protocols.setdefault(name, protocol) is not protocol:
            raise TypeError(f"a protocol must be a top-level function with a name of its own, and {name} is not")
        return list(self._call("agent.delegate", protocol=name, robots=robots, isOwn=callable(protocol)))

    def within(self, group: Recipients) -> Agent:
        member = self._call("agent.within", group=_ids(group))
        return Agent(member["agent"], self.id, member["index"], self.options, self._state)

    def with_options(self, **options: Any) -> Agent:
        """This agent, with these options added to every `decide`."""
        return Agent(self._call("agent.with", options=_shown(options)), self.id, self.index, self.options, self._state)


def _resume(state: _AgentState, value: Any) -> Json:
    assert state.turn
    try:
        wait = state.turn.send(value)
        while not isinstance(wait, _Wait):
            wait = state.turn.throw(RuntimeError("a turn may await only agent.decide, ask, hear, pause and run"))
    except StopIteration as stop:
        return {"plans": stop.value}
    return {"wait": wait.params}


def _next_action(params: Json) -> Action | None:
    if params["state"] not in states:
        states[params["state"]] = ({}, Random(params["seed"]))
    observation = Observation(params["observation"])
    turn = ProtocolTurn(params["robot"], params["members"], observation, params["step"], *states[params["state"]])
    return _protocols[params["name"]](turn)


Turn = Callable[[Agent], Coroutine[Any, Any, Optional[Sequence[Plan]]]]


def pattern(
    name: str | None = None,
    *,
    options: Json | None = None,
    links: Callable[[Json, Json, int, Json], bool] | bool = True,
    links_read_positions: bool = False,
    base_stations: Sequence[int] = (),
    loop: Json | None = None,
    triggers: Json | None = None,
    teams: str | None = None,
    version: int = 1,
    timeout_seconds: float | None = None,
) -> Callable[[Turn], Turn]:
    """Makes the function this file's pattern. `links(sender, receiver, size, options)` says who may send to whom."""
    if callable(name):
        raise TypeError("write @teamgraph.pattern(), with the brackets")

    def define(turn: Turn) -> Turn:
        if not inspect.iscoroutinefunction(turn):
            raise TypeError(f"write async def {turn.__name__}")

        def begin(params: Json) -> Json:
            state = states.setdefault(params["state"], _AgentState())
            state.turn = turn(Agent(params["agent"], params["id"], params["index"], params["options"], state))
            return _resume(state, None)

        handlers: dict[str, Callable[[Json], Any]] = {
            "pattern.turn": begin,
            "pattern.resume": lambda params: _resume(states[params["state"]], params["value"]),
            "question.rule": lambda params: {"answer": states[params["state"]].rule(Request(params))},
            "question.check": lambda params: states[params["state"]].check(params["answer"]),
            "protocol.next": _next_action,
        }
        if callable(links):
            handlers["pattern.links"] = lambda it: bool(links(it["from"], it["to"], it["size"], it["options"]))
        kind_of_links = "ask" if callable(links) else "all" if links else "none"
        more: Json = {"links": kind_of_links, "linksReadPositions": links_read_positions, "baseStations": base_stations}
        more.update(loop=loop, triggers=triggers, teams=teams)
        about = introduce(turn, place_of(turn), name, options, version=version, timeoutSeconds=timeout_seconds, **more)
        defined.append(Plugin("pattern", turn.__module__, about, handlers))
        return turn

    return define
