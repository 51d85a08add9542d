"""A world is a class, with one instance for each episode."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from random import Random
from typing import Any, Callable, ClassVar, Sequence

from ._data import Action, Fact, Json, Robot, StepReport, View
from ._plugin import Plugin, defined, introduce, states

_OPTIONAL = {"holds": "holds", "scene": "scene", "position_of": "positionOf", "bound_steps": "boundSteps", "learn": "learn"}


class World(ABC):
    """Subclass it, and give the subclass its `tasks`."""

    name: ClassVar[str | None] = None
    tasks: ClassVar[Sequence[str]]
    declared_options: ClassVar[Json] = {}
    version: ClassVar[int] = 1
    timeout_seconds: ClassVar[float | None] = None

    def __init__(self, params: Json) -> None:
        self.task: str = params["task"]
        self.options: Json = params["options"]
        self.settings: Json = params["settings"]
        self.robots: list[Robot] = params["robots"]
        self.seed: int = params["seed"]
        self.random = Random(self.seed)

    @classmethod
    @abstractmethod
    def describe(cls, task: str, options: Json) -> Json:
        """`{briefing, team, defaultRobots, maxSteps}`, where `team` lists the robot types of one agent."""

    @abstractmethod
    def reset(self) -> None:
        """Sets the episode up."""

    @abstractmethod
    def start(self, robot: str, action: Action) -> None:
        """The action begins with the next step."""

    @abstractmethod
    def abort(self, robot: str) -> None:
        """Drops the robot's running action, which must then never be reported."""

    @abstractmethod
    def step(self, max_steps: int) -> StepReport:
        """Takes 1 to `max_steps` steps, and stops after the first that has anything to report."""

    @abstractmethod
    def progress(self) -> Json:
        """`{completionRate, finished}`."""

    @abstractmethod
    def observe(self, team: int) -> View:
        """What that team knows. It must change nothing."""

    def break_down(self, robot: str) -> None:
        """The robot will never act again."""

    def close(self) -> None:
        """The episode is over."""

    def holds(self, waiter: str, condition: str, target: str) -> str | None:
        """If one of the briefing's `conditions` holds for `target`: the robot that brought it about."""
        return None

    def scene(self, layer: str) -> list[Json]:
        """The shapes of the `truth` or the `belief`, for the replay page."""
        return []

    def position_of(self, robot: str) -> Sequence[float]:
        """In metres, for radio range."""
        raise NotImplementedError

    def bound_steps(self) -> int | None:
        """A proven lower bound on the episode's steps."""
        return None

    def learn(self, team: int, facts: list[Fact]) -> list[Fact]:
        """Tells the team facts from other teams' views, and returns those that were news."""
        return []

    def __init_subclass__(cls) -> None:
        if "tasks" not in vars(cls):
            return
        caller = next(frame for frame in inspect.stack(0)[1:] if frame.function not in ("__new__", "__init_subclass__"))
        offers = [wire for method, wire in _OPTIONAL.items() if getattr(cls, method) is not getattr(World, method)]
        more = {"tasks": cls.tasks, "offers": offers, "version": cls.version, "timeoutSeconds": cls.timeout_seconds}
        about = introduce(cls, f"{caller.filename}:{caller.lineno}", cls.name, cls.declared_options, **more)
        defined.append(Plugin("environment", cls.__module__, about, _handlers(cls)))


def _step(params: Json) -> Json:
    world: World = states[params["state"]]
    for command in params["commands"]:
        if command["type"] == "start":
            world.start(command["robot"], command["action"])
        elif command["type"] == "abort":
            world.abort(command["robot"])
        else:
            world.break_down(command["robot"])
    return {**world.step(params["maxSteps"]), **world.progress()}


def _handlers(kind: type[World]) -> dict[str, Callable[[Json], Any]]:
    def create(params: Json) -> Json:
        world = kind(params)
        world.reset()
        states[params["state"]] = world
        return world.progress()

    def forward(method: str, *keys: str) -> Callable[[Json], Any]:
        return lambda params: getattr(states[params["state"]], method)(*(params[key] for key in keys))

    return {
        "task.load": lambda params: kind.describe(params["task"], params["options"]),
        "world.create": create,
        "world.step": _step,
        "world.observe": forward("observe", "team"),
        "world.holds": forward("holds", "waiter", "condition", "target"),
        "world.scene": forward("scene", "layer"),
        "world.positionOf": forward("position_of", "robot"),
        "world.boundSteps": forward("bound_steps"),
        "world.learn": forward("learn", "team", "facts"),
    }
