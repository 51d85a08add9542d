"""What the three kinds of plug-in share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

from ._data import Json

_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True)
class Option:
    schema: Json


def option(default: Any, description: str | None = None, **schema: Any) -> Option:
    """An option with a description, or with JSON Schema keywords such as `minimum=0` or `type="integer"`."""
    kind = {"type": _JSON_TYPES[type(default)]} if type(default) in _JSON_TYPES else {}
    return Option({**kind, **schema, "default": default, "description": description})


@dataclass(frozen=True)
class Plugin:
    kind: str
    module: str
    about: Json
    handlers: dict[str, Callable[[Json], Any]]
    is_concurrent: bool = False


defined: list[Plugin] = []
states: dict[int, Any] = {}
"""What is kept for each agent, protocol and world, until the host releases it."""


def introduce(subject: Any, place: str, name: str | None, options: Json | None, **more: Any) -> Json:
    declared = {key: (it if isinstance(it, Option) else option(it)).schema for key, it in (options or {}).items()}
    summary = (subject.__doc__ or "").strip().partition("\n")[0]
    return {"name": name or subject.__name__, "description": summary or None, "options": declared, "place": place, **more}


def place_of(function: Any) -> str:
    return f"{function.__code__.co_filename}:{function.__code__.co_firstlineno}"
