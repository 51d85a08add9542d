"""Times the `bddl` package for bddl.ts. Reads the workload as JSON on standard input; prints milliseconds as JSON."""

import json
import re
import statistics
import sys
import time

from bddl.backend_abc import BDDLBackend
from bddl.condition_evaluation import compile_state, create_scope, evaluate_state
from bddl.logic_base import BinaryAtomicFormula, UnaryAtomicFormula
from bddl.parsing import parse_problem

workload = json.load(sys.stdin)
facts = set()


def predicate_class(name, arity):
    """The cheapest backend there can be: an atom is one look-up in a set."""
    if arity == 1:
        base, holds = UnaryAtomicFormula, lambda _, a: (name, a[0]) in facts
    else:
        base, holds = BinaryAtomicFormula, lambda _, a, b: (name, a[0], b[0]) in facts
    return type(name, (base,), {"STATE_NAME": name, "_evaluate": holds, "_sample": None})


class Backend(BDDLBackend):
    classes = {name: predicate_class(name, arity) for name, arity in workload["arities"].items()}

    def get_predicate_class(self, name):
        return self.classes[name]


backend = Backend()
sources = [(text, re.search(r"\(:domain\s+([^\s)]+)", text)[1]) for text in workload["texts"]]


def parse_all():
    return [parse_problem("activity", 0, domain, predefined_problem=text) for text, domain in sources]


def compile_goal(problem):
    _, objects, _, goal = problem
    # A scope maps each name to the simulator's object, which must not be a string.
    scope = {name: (name,) for name in create_scope(objects)}
    return compile_state(goal, backend, scope=scope, object_map=objects, generate_ground_options=False)


def evaluate_all(goals):
    global facts
    satisfied = 0
    for row in workload["rows"]:
        facts = set(map(tuple, row["facts"]))
        satisfied += evaluate_state(goals[row["problem"]])[0]
    return satisfied


def median_ms(work):
    samples = []
    for _ in range(1 + workload["runs"]):
        start = time.perf_counter()
        work()
        samples.append((time.perf_counter() - start) * 1000)
    return statistics.median(samples[1:])


timings = {"parseMs": median_ms(parse_all)}
problems = parse_all()
timings["firstMs"] = median_ms(lambda: evaluate_all([compile_goal(problem) for problem in problems]))
compiled = [compile_goal(problem) for problem in problems]
timings["repeatMs"] = median_ms(lambda: evaluate_all(compiled))
print(json.dumps(timings))
