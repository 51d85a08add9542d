"""Write a teamgraph planner, pattern or world in Python.

Data is plain dicts and lists with the keys of the wire protocol, which are in camelCase.
Methods and their arguments are in snake_case.
"""

from ._data import Action, Fact, Intent, Job, Message, Plan, Reply, Robot, Section, StepReport, View
from ._observation import Draft, Observation
from ._pattern import Agent, Board, Decided, Graph, Peer, ProtocolTurn, pattern
from ._planner import Request, planner
from ._plugin import option
from ._rpc import HostError, InputError
from ._world import World

__all__ = [
    "Action", "Agent", "Board", "Decided", "Draft", "Fact", "Graph", "HostError", "InputError", "Intent", "Job",
    "Message", "Observation", "Peer", "Plan", "ProtocolTurn", "Reply", "Request", "Robot", "Section", "StepReport",
    "View", "World", "option", "pattern", "planner",
]  # fmt: skip
