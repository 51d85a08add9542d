"""What an agent knows, and drafts on it. Both are valid until the request is answered or the turn ends."""

from __future__ import annotations

import math
from typing import Any, Iterable, Optional, Sequence, Union

from ._data import Action, Fact, Job, Json, Plan, Section
from ._rpc import host

Crew = Sequence[Optional[str]]
JobOrAction = Union[str, Action]
"""A job's id, or an action that the world can make a job of."""


def _steps(value: float | None) -> float:
    return math.inf if value is None else value


class Draft:
    """A scratch copy of what the agent knows, on which jobs are laid one after another."""

    def __init__(self, handle: int) -> None:
        self._handle = handle

    def _call(self, method: str, **params: Any) -> Any:
        return host.call(f"draft.{method}", {"draft": self._handle, **params})

    def cost(self, job: JobOrAction, crew: Crew) -> float:
        """Steps until the job would be done if it were added next; `math.inf` if this crew cannot do it."""
        return self.costs([(job, crew)])[0]

    def costs(self, tries: Iterable[tuple[JobOrAction, Crew]]) -> list[float]:
        """Many costs in one round trip."""
        return [_steps(cost) for cost in self._call("costs", tries=list(tries))]

    def best_crew(self, job: JobOrAction, robots: Iterable[str]) -> tuple[list[str], float] | None:
        """A cheap crew out of these robots, and its cost."""
        found = self._call("bestCrew", job=job, robots=list(robots))
        return (found["crew"], found["cost"]) if found else None

    def add(self, job: JobOrAction, crew: Crew) -> list[Json]:
        """The actions of the agent's own robots, each as `{robot, action, startStep, endStep}`."""
        return list(self._call("add", job=job, crew=crew))

    def closing(self, robot: str) -> list[Json]:
        """What takes the robot to where the mission wants it at the end."""
        return list(self._call("closing", robot=robot))


class Observation:
    def __init__(self, handle: int) -> None:
        self._handle = handle

    def _call(self, method: str, **params: Any) -> Any:
        return host.call(method, {"observation": self._handle, **params})

    @property
    def jobs(self) -> list[Job]:
        return list(self._call("observation.jobs"))

    @property
    def facts(self) -> list[Fact]:
        return list(self._call("observation.facts"))

    @property
    def places(self) -> dict[str, int | None]:
        """Each place, with the step at which it was last seen."""
        return {place["id"]: place["lastSeenStep"] for place in self._call("places.list")}

    def robot(self, robot: str) -> Json | None:
        return self._call("observation.robot", robot=robot)

    def describe(self, focus: Sequence[str] | None = None) -> list[Section]:
        return list(self._call("observation.describe", focus=focus))

    def choices(self, robot: str, action: str, argument: str) -> list[str] | None:
        return self._call("observation.choices", robot=robot, action=action, argument=argument)

    def dry_run(self, plans: Sequence[Plan]) -> list[str]:
        """Why the plans would fail; empty if they would not."""
        return list(self._call("observation.dryRun", plans=plans))

    def draft(self, waits: str = "timed", reports: Sequence[Json] | None = None) -> Draft:
        return Draft(self._call("observation.draft", waits=waits, reports=reports))

    def neighbours(self, place: str, robot: str) -> list[str]:
        return list(self._call("places.neighbours", place=place, robot=robot))

    def travel_steps(self, robot: str, origin: str, goal: str) -> float:
        return _steps(self._call("places.travelSteps", robot=robot, to=goal, **{"from": origin}))

    def visit(self, robot: str, place: str) -> Action:
        return dict(self._call("places.visit", robot=robot, place=place))
