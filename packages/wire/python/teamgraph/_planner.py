"""A planner turns one request into one reply."""

from __future__ import annotations

from functools import cached_property
from random import Random
from typing import Any, Callable, Sequence

from ._data import Intent, Job, Json, Message, Plan, Reply, Robot, Section
from ._observation import Draft, Observation
from ._plugin import Plugin, defined, introduce, place_of
from ._rpc import host


class Request:
    """All that a planner gets. `data` holds every fact, and the most used are attributes too."""

    def __init__(self, params: Json) -> None:
        data = params["facts"]
        self.data: Json = data
        self.options: Json = params.get("options", {})
        self.agent: str = data["agent"]
        self.step: int = data["step"]
        self.robots: list[Robot] = data["robots"]
        self.jobs: list[Job] = data["observation"]["jobs"]
        self.messages: list[Message] = data["messages"]
        self.intents: list[Intent] = data["intents"]
        self.wants: Json = data["wants"]
        self.question: Json | None = data.get("question")
        self.feedback: list[str] = data["feedback"]
        self._handle = params["request"]
        self._seed = f"{params['seed']}/{self.agent}/{params.get('requestIndex')}"

    def _call(self, method: str, **params: Any) -> Any:
        return host.call(f"request.{method}", {"request": self._handle, **params})

    @cached_property
    def random(self) -> Random:
        """Seeded by the episode, the agent and the request, so that an episode repeats."""
        return Random(self._seed)

    @cached_property
    def observation(self) -> Observation:
        return Observation(self._call("observation"))

    def draft(self) -> Draft:
        return self.observation.draft(self.data["loop"]["waits"], self.data["reports"])

    def dry_run(self, plans: Sequence[Plan]) -> list[str]:
        return self.observation.dry_run(plans)

    def describe(self) -> list[Section]:
        return list(self._call("describe"))

    def prompt(self) -> Json:
        """What the LLM planner would send: `messages`, and the `schema` of the reply."""
        return dict(self._call("prompt"))

    def read(self, text: str) -> Reply:
        """A model's reply to `prompt()`, as a reply to return. It has `invalid` if it cannot be used."""
        return self._call("read", text=text)

    def check(self, reply: Reply) -> list[str]:
        """Why the loop would refuse the reply."""
        return list(self._call("check", reply=reply))

    def rules(self) -> Reply:
        """What the rule-based planner would reply."""
        return self._call("rules")


PlanFunction = Callable[[Request], Reply]


def planner(
    name: str | None = None,
    *,
    options: Json | None = None,
    version: int = 1,
    concurrent: bool = False,
    timeout_seconds: float | None = None,
) -> Callable[[PlanFunction], PlanFunction]:
    """Makes the function this file's planner. With `concurrent`, each request gets a thread, as calls to a model need."""
    if callable(name):
        raise TypeError("write @teamgraph.planner(), with the brackets")

    def define(plan: PlanFunction) -> PlanFunction:
        about = introduce(plan, place_of(plan), name, options, version=version, timeoutSeconds=timeout_seconds)
        handlers = {"planner.plan": lambda params: plan(Request(params))}
        defined.append(Plugin("planner", plan.__module__, about, handlers, concurrent))
        return plan

    return define
