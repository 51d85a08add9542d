# PettingZoo's simple_spread under any pattern. It needs `pip install mpe2`.
# npx teamgraph run --env examples/python/spread.py --pattern lease --robots 5
import math

import numpy as np
import teamgraph
from mpe2 import simple_spread_v4

MAX_STEPS = 400
COVERED_METRES = 0.1  # PettingZoo's own measure of covering a landmark.
METRES_PER_STEP = 0.06  # About what the controller below achieves. It only orders the jobs.
PATIENCE_STEPS = 60


class Spread(teamgraph.World):
    """Each landmark needs a particle to come and stay on it"""

    name = "spread"
    tasks = ["simple_spread"]

    @classmethod
    def describe(cls, task, options):
        cover = {"name": "cover", "description": "Go to a landmark and stay.", "arguments": {"landmark": {"kind": "id"}}}
        return {
            "team": ["particle"],
            "defaultRobots": 3,
            "maxSteps": MAX_STEPS,
            "briefing": {
                "mission": "Cover every landmark.",
                "rules": ["A particle that has covered a landmark stays there."],
                "robotTypes": [{"name": "particle", "description": "Moves freely, and bumps into others."}],
                "actions": [cover],
                "stepSeconds": 0.1,
                "idleSteps": 10,
            },
        }

    def reset(self):
        count = len(self.robots)
        self.env = simple_spread_v4.parallel_env(N=count, max_cycles=10**9, continuous_actions=True)
        self.seen, _ = self.env.reset(seed=self.seed)
        self.names = {robot["id"]: name for robot, name in zip(self.robots, self.env.agents)}
        self.landmarks = [f"landmark_{index}" for index in range(count)]
        self.running = {}  # Each robot's landmark, and the step at which it gives up.
        self.posts = {}  # The landmark that a robot stays on.
        self.now = 0

    # An observation is: velocity, position, then each landmark's offset.
    def position_of(self, robot):
        return self.seen[self.names[robot]][2:4]

    def offset(self, robot, landmark):
        first = 4 + 2 * self.landmarks.index(landmark)
        return self.seen[self.names[robot]][first : first + 2]

    def start(self, robot, action):
        self.running[robot] = (action["landmark"], self.now + PATIENCE_STEPS)

    def abort(self, robot):
        self.running.pop(robot, None)

    def control(self, robot):
        """The low-level policy: forces to the left, right, down and up. A trained one could stand here."""
        target = self.posts.get(robot) or self.running.get(robot, [None])[0]
        pull = 3 * self.offset(robot, target) if target in self.landmarks else 0
        x, y = pull - 0.7 * self.seen[self.names[robot]][:2]
        return np.clip([0, -x, x, -y, y], 0, 1).astype(np.float32)

    def refusal(self, robot, landmark, last_step):
        if landmark not in self.landmarks:
            return {"code": "UNKNOWN", "message": f"There is no {landmark}."}
        if robot in self.posts or landmark in self.posts.values():
            return {"code": "TAKEN", "message": f"{landmark} is covered, or {robot} has a post."}
        return {"code": "BLOCKED", "message": "Others are in the way."} if self.now >= last_step else None

    def step(self, max_steps):
        self.seen, rewards, *_ = self.env.step({name: self.control(robot) for robot, name in self.names.items()})
        self.now += 1
        ended, done = [], []
        for robot, (landmark, last_step) in list(self.running.items()):
            error = self.refusal(robot, landmark, last_step)
            if not error and np.linalg.norm(self.offset(robot, landmark)) > COVERED_METRES:
                continue
            del self.running[robot]
            ended.append({"robot": robot, "error": error})
            if not error:
                self.posts[robot] = landmark
                done.append({"job": landmark, "by": robot})
        return {"ended": ended, "jobsDone": done, "events": [{"name": "reward", "data": sum(rewards.values())}]}

    def progress(self):
        return {"completionRate": len(self.posts) / len(self.landmarks), "finished": len(self.posts) == len(self.landmarks)}

    def observe(self, team):
        free = [robot for robot in self.names if robot not in self.posts]

        def job(landmark):
            steps = {robot: math.ceil(np.linalg.norm(self.offset(robot, landmark)) / METRES_PER_STEP) for robot in free}
            actions = [{"do": "cover", "landmark": landmark}]
            role = {"name": "particle", "robotTypes": ["particle"], "actions": actions, "steps": steps}
            return {"id": landmark, "goal": f"cover {landmark}", "roles": [role], "uses": [landmark]}

        def report(robot):
            return {"id": robot["id"], "place": self.posts.get(robot["id"], "field"), "positionMetres": self.position_of(robot["id"])}

        return {
            "robots": [report(robot) for robot in self.robots if robot["team"] == team],
            "seen": [report(robot) for robot in self.robots if robot["team"] != team],
            "jobs": [job(landmark) for landmark in self.landmarks if landmark not in self.posts.values()],
        }

    def scene(self, layer):
        def circle(name, role, at, radius, **more):
            return {"id": name, "role": role, "kind": "circle", "x": at[0], "y": at[1], "radius": radius, **more}

        first = self.robots[0]["id"]
        return [
            circle(name, "goal", np.round(self.position_of(first) + self.offset(first, name), 3), COVERED_METRES, done=name in self.posts.values())
            for name in self.landmarks
        ] + [circle(robot, "robot", self.position_of(robot), 0.15) for robot in self.names]

    def close(self):
        self.env.close()
