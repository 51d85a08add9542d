"""The dicts that pass over the wire. `teamgraph schema wire` says which keys are required."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

Json = dict[str, Any]
Action = dict[str, Any]
"""Such as `{"do": "navigate_to", "target": "fridge"}`."""


class Section(TypedDict):
    title: str
    text: str


class Robot(TypedDict, total=False):
    """The last three are given for an agent's own robots."""

    id: str
    type: str
    team: int
    actions: list[Action]
    jobs: list[str]
    broken: bool


class Job(TypedDict, total=False):
    id: str
    goal: str
    roles: list[Json]
    sharedRoles: bool
    uses: list[str]
    after: list[str]
    heldBy: list[str]
    background: bool
    releaseStep: int
    deadlineStep: int


class Plan(TypedDict, total=False):
    robot: str
    actions: list[Action]
    jobs: list[str]
    protocol: str


class Intent(TypedDict, total=False):
    kind: Literal["claim", "assign", "release"]
    job: str
    agent: str
    robots: list[str]


class Fact(TypedDict):
    kind: str
    subject: str
    step: int
    value: Any
    text: str


Message = TypedDict(
    "Message",
    {"from": str, "text": str, "topic": str, "data": Any, "intents": list[Intent], "facts": list[Fact]},
    total=False,
)


class Decision(TypedDict, total=False):
    plans: list[Plan]
    jobs: list[Json]
    message: Json
    graphCalls: list[Json]
    post: Json
    notify: list[str]


class Reply(TypedDict, total=False):
    """A decision, or the answer to a question. `calls` reports a model's tokens and time."""

    decision: Decision
    answer: Any
    calls: list[Json]
    invalid: list[str]


class StepReport(TypedDict, total=False):
    steps: int
    ended: list[Json]
    jobsDone: list[Json]
    jobsLost: list[str]
    changes: list[Json]
    events: list[Json]


class View(TypedDict, total=False):
    """What one team knows."""

    robots: list[Json]
    seen: list[Json]
    jobs: list[Job]
    facts: list[Fact]
    text: str
