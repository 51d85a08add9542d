# npx teamgraph run --planner examples/python/greedy.py --pattern chain --robots 9
import teamgraph


@teamgraph.planner()
def greedy(request: teamgraph.Request) -> teamgraph.Reply:
    """Takes the cheapest ready job that no other agent has claimed"""
    if request.question:
        return request.rules()
    taken = {intent["job"] for intent in request.intents if intent["kind"] == "claim" and intent["agent"] != request.agent}
    robots = [robot["id"] for robot in request.robots if not robot["broken"]]
    draft = request.draft()
    ready = [job["id"] for job in request.jobs if not job["after"] and job["id"] not in taken]
    offers = [(found[1], job, found[0]) for job in ready if (found := draft.best_crew(job, robots))]
    if not offers:
        return {"decision": {"plans": []}}

    _, job, crew = min(offers)
    scheduled = draft.add(job, crew)
    plans: list[teamgraph.Plan] = [
        {"robot": robot, "jobs": [job], "actions": [entry["action"] for entry in scheduled if entry["robot"] == robot]}
        for robot in dict.fromkeys(crew)
    ]
    claim = {"text": f"I take {job}.", "intents": [{"kind": "claim", "job": job, "agent": request.agent}]}
    return {"decision": {"plans": plans, "message": claim} if request.wants.get("message") else {"plans": plans}}
