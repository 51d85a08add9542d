"""Solves coalition instances with OR-Tools CP-SAT. Reads {instances, seconds} and writes one result for each."""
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
    joins = []
    for skills in fleet:
        useful = [job for job in jobs if any(has and needed for has, needed in zip(skills, needs[job]))]
        visits = {job: model.new_bool_var("") for job in useful}
        joins.append(visits)
        # A robot's route is a circuit through its jobs, closed from the end back to the start.
        arcs = [(end, 0, True)] + [(job, job, ~visit) for job, visit in visits.items()]
        for a in [0, *useful]:
            for b in [*useful, end]:
                if a != b:
                    follows = model.new_bool_var("")
                    arcs.append((a, b, follows))
                    model.add(start[b] >= start[a] + work[a] + trip[a][b]).only_enforce_if(follows)
        model.add_circuit(arcs)
        model.add_no_overlap(
            model.new_optional_fixed_size_interval_var(start[job], work[job], visit, "") for job, visit in visits.items()
        )
    for job in jobs:
        for skill, needed in enumerate(needs[job]):
            if needed:
                model.add_bool_or(visits[job] for skills, visits in zip(fleet, joins) if skills[skill])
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
