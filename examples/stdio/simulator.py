"""A simulator that knows nothing of teamgraph's code: it reads a JSON request a line, and writes a JSON reply a line."""

import json
import sys

VALVES = 8
INSPECT_STEPS = 3

DESCRIPTION = {
    "briefing": {
        "mission": "Inspect every valve on the pipeline.",
        "rules": ["A rover drives a metre a step."],
        "robotTypes": [{"name": "Rover", "description": "Drives along the pipeline."}],
        "actions": [
            {"name": "inspect", "description": "Drive to a valve and inspect it.", "arguments": {"valve": {"kind": "id"}}}
        ],
        "stepSeconds": 1,
        "idleSteps": 60,
    },
    "team": ["Rover"],
    "defaultRobots": 3,
}


class Pipeline:
    def __init__(self, seed: int, robots: list) -> None:
        self.teams = {robot["id"]: robot["team"] for robot in robots}
        self.metres = dict.fromkeys(self.teams, 0)
        self.valves = {f"valve_{index}": (seed + 7) * (index + 3) * 11 % 53 for index in range(VALVES)}
        self.running = {}

    def steps_to(self, rover: str, valve: str) -> int:
        return abs(self.valves[valve] - self.metres[rover]) + INSPECT_STEPS if valve in self.valves else 1

    def view(self, team: int) -> dict:
        own = [rover for rover in self.teams if self.teams[rover] == team]
        jobs = []
        for valve, metres in self.valves.items():
            role = {
                "name": "inspector",
                "robotTypes": ["Rover"],
                "actions": [{"do": "inspect", "valve": valve}],
                "steps": {rover: self.steps_to(rover, valve) for rover in own},
            }
            jobs.append({"id": valve, "goal": f"inspect {valve} at {metres} m", "roles": [role]})
        return {"robots": [{"id": rover, "place": f"{self.metres[rover]} m"} for rover in own], "jobs": jobs}

    def state(self) -> dict:
        views = [self.view(team) for team in sorted(set(self.teams.values()))]
        return {"completionRate": 1 - len(self.valves) / VALVES, "finished": not self.valves, "views": views}

    def step(self, max_steps: int, commands: list) -> dict:
        for command in commands:
            rover = command["robot"]
            self.running.pop(rover, None)
            if command["type"] == "start":
                valve = command["action"]["valve"]
                self.running[rover] = {"valve": valve, "left": self.steps_to(rover, valve)}
        steps = min([max_steps] + [run["left"] for run in self.running.values()])
        ended, jobs_done = [], []
        for rover, run in list(self.running.items()):
            run["left"] -= steps
            if run["left"] > 0:
                continue
            valve = self.running.pop(rover)["valve"]
            if valve in self.valves:
                self.metres[rover] = self.valves.pop(valve)
                ended.append({"robot": rover})
                jobs_done.append({"job": valve, "by": rover})
            else:
                ended.append({"robot": rover, "error": {"code": "NOT_DUE", "message": f"{valve} needs no inspection."}})
        return {"steps": steps, "ended": ended, "jobsDone": jobs_done, **self.state()}


for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "describe":
        reply = DESCRIPTION
    elif request["type"] == "reset":
        world = Pipeline(request["seed"], request["robots"])
        reply = world.state()
    else:
        reply = world.step(request["maxSteps"], request["commands"])
    print(json.dumps(reply), flush=True)
