"""Loads the user's file, and answers for the plug-in that it defines."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import types
from contextlib import redirect_stdout

from ._data import Json
from ._plugin import defined, states
from ._rpc import InputError, NoOutput, host

WIRE_VERSION = 1
MODULE = "__plugin__"
HOW = {
    "planner": "put @teamgraph.planner() above a function",
    "pattern": "put @teamgraph.pattern() above an async function",
    "environment": "subclass teamgraph.World",
}


def _load(file: str) -> None:
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = file
    sys.path.insert(0, os.path.dirname(file))
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    # Some libraries greet as they are imported.
    with redirect_stdout(sys.stderr):
        exec(code, module.__dict__)


def _release(params: Json) -> None:
    if close := getattr(states.pop(params["state"], None), "close", None):
        close()


def serve(file: str) -> None:
    def initialize(params: Json) -> Json:
        _load(file)
        kind = params["kind"]
        of_kind = [plugin for plugin in defined if plugin.kind == kind]
        found = [plugin for plugin in of_kind if plugin.module == MODULE] or of_kind
        if not found:
            raise InputError(f"it defines no {kind}; {HOW[kind]}")
        if len(found) > 1:
            raise InputError(f"it defines several {kind}s ({', '.join(it.about['name'] for it in found)}); keep one")
        host.handlers.update(found[0].handlers)
        host.place, host.is_concurrent = found[0].about["place"], found[0].is_concurrent
        return {"wire": WIRE_VERSION, **found[0].about}

    # A crash, or being ended for silence, then leaves the file and line on standard error.
    faulthandler.enable()
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, chain=True)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = NoOutput()
    host.handlers.update({"initialize": initialize, "release": _release})
    host.run()
