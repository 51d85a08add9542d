"""Solves coalition instances with OR-Tools CP-SAT. Reads {instances, seconds} and writes one result for each."""
import itertools
import json
import math
import os
import sys
import time

from ortools.sat.python import cp_model


def build(instance):
    fleet, needs, work = instance["Q"], instance["R"], instance["T_e"]
    trip = [[max(1, math.ceil(steps)) for steps in row] for row in instance["T_t"]]
    end = len(needs) - 1
    jobs = range(1, end)
    horizon = sum(work) + len(needs) * max(map(max, trip))
    model = cp_model.CpModel()
    start = [0] + [model.new_int_var(0, horizon, f"start_{place}") for place in range(1, end + 1)]
    joins = [
        {job: model.new_bool_var("") for job in jobs if any(has and needed for has, needed in zip(skills, needs[job]))}
        for skills in fleet
    ]
    for job in jobs:
        model.add(start[job] >= trip[0][job])
        model.add(start[end] >= start[job] + work[job] + trip[job][end])
        for skill, needed in enumerate(needs[job]):
            if needed:
                model.add_bool_or(visits[job] for skills, visits in zip(fleet, joins) if skills[skill])
    # Two jobs that share a robot are ordered. This is exact, since no detour is quicker in generated instances.
    for a, b in itertools.combinations(jobs, 2):
        a_first, b_first = model.new_bool_var(""), model.new_bool_var("")
        model.add(start[b] >= start[a] + work[a] + trip[a][b]).only_enforce_if(a_first)
        model.add(start[a] >= start[b] + work[b] + trip[b][a]).only_enforce_if(b_first)
        for visits in joins:
            if a in visits and b in visits:
                model.add_bool_or(~visits[a], ~visits[b], a_first, b_first)
    for visits in joins:
        model.add_no_overlap(
            model.new_optional_fixed_size_interval_var(start[job], work[job], visit, "") for job, visit in visits.items()
        )
    for before, after in instance["precedence_constraints"] or []:
        model.add(start[after] >= start[before] + work[before])
    model.minimize(start[end])
    return model


def solve(instance, seconds):
    model = build(instance)
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers = os.cpu_count()
    began = time.perf_counter()
    status = solver.solve(model)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return {
        "steps": solver.objective_value if found else None,
        "proven": status == cp_model.OPTIMAL,
        "ms": 1000 * (time.perf_counter() - began),
    }


order = json.load(sys.stdin)
json.dump([solve(instance, order["seconds"]) for instance in order["instances"]], sys.stdout)
