"""JSON-RPC 2.0 with the host, one message a line, in both directions."""

from __future__ import annotations

import io
import itertools
import json
import os
import sys
import threading
import traceback
from collections import deque
from queue import SimpleQueue
from typing import Any, Callable

from ._data import Json

PLUGIN_FAILED, SERVICE_FAILED, BAD_INPUT = -32000, -32001, -32002


class HostError(Exception):
    """teamgraph refused a call."""


class InputError(Exception):
    """Raise it to refuse a task, a team or an option as the user's mistake."""


class NoOutput(io.TextIOBase):
    """Stands in for standard output, so that a stray print is reported with its line."""

    def write(self, text: str) -> int:
        raise RuntimeError("standard output belongs to the wire protocol; print with file=sys.stderr")


def _plain(value: Any) -> Any:
    """Lets NumPy's numbers and arrays pass."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent; use dicts, lists, strings and numbers")


def _describe(error: BaseException, fallback_place: str) -> Json:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    places = [f"{frame.filename}:{frame.lineno}" for frame in frames] + [fallback_place]
    if isinstance(error, SyntaxError):
        places.insert(0, f"{error.filename}:{error.lineno}")
    code = SERVICE_FAILED if isinstance(error, HostError) else BAD_INPUT if isinstance(error, InputError) else PLUGIN_FAILED
    message = f"{type(error).__name__}: {error}" if code == PLUGIN_FAILED else str(error)
    return {"code": code, "message": message, "data": {"places": places}}


class Connection:
    def __init__(self) -> None:
        self.handlers: dict[str, Callable[[Json], Any]] = {}
        self.place = ""
        self.is_concurrent = False
        self._ids = itertools.count(1)
        self._inbox: SimpleQueue[Json] = SimpleQueue()
        self._backlog: deque[Json] = deque()
        self._waiting: dict[int, SimpleQueue[Json]] = {}
        self._lock = threading.Lock()

    def run(self) -> None:
        # Private copies of the pipes, so that neither a C library nor a subprocess can touch the protocol.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._read, daemon=True).start()
        while True:
            message = self._backlog.popleft() if self._backlog else self._inbox.get()
            if self.is_concurrent:
                threading.Thread(target=self._answer, args=(message,), daemon=True).start()
            else:
                self._answer(message)

    def call(self, method: str, params: Json) -> Any:
        """Calls the host and waits. The host may need an answer of its own first, such as whether two agents are linked."""
        call_id = next(self._ids)
        queue = self._inbox if threading.current_thread() is threading.main_thread() else SimpleQueue()
        self._waiting[call_id] = queue
        self._send({"id": call_id, "method": method, "params": params})
        while "method" in (message := queue.get()):
            if message["method"] in ("planner.plan", "release"):
                self._backlog.append(message)
            else:
                self._answer(message)
        if "error" in message:
            raise HostError(message["error"]["message"])
        return message["result"]

    def _read(self) -> None:
        try:
            for line in self._input:
                message = json.loads(line)
                (self._inbox if "method" in message else self._waiting.pop(message["id"])).put(message)
        finally:
            # The host has gone, and the plug-in may be in a loop that never ends.
            os._exit(0)

    def _send(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"), allow_nan=False, default=_plain)
        with self._lock:
            self._output.write(line.encode() + b"\n")
            self._output.flush()

    def _answer(self, message: Json) -> None:
        try:
            result = self.handlers[message["method"]](message["params"])
            if "id" in message:
                self._send({"id": message["id"], "result": result})
        except BaseException as error:
            if "id" in message:
                self._send({"id": message["id"], "error": _describe(error, self.place)})
            else:
                traceback.print_exc(file=sys.stderr)


host = Connection()
