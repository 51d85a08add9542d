import teamgraph


# A pattern says who is asked what and when, and who hears whom. It runs in any world, under rules or a model.
@teamgraph.pattern(
    # An experiment can sweep any of these, and `--set interrupt=false` sets one.
    options={"interrupt": teamgraph.option(True, "Whether an announcement makes the others think again at once")},
)
async def announce(agent: teamgraph.Agent) -> list[teamgraph.Plan]:
    """Every agent tells all the others what it takes"""
    plans, message = await agent.decide(message="Tell the others which jobs you take or give up.")
    # If every interruption caused another, the world would never get to step.
    agent.send(agent.others, message, interrupt=agent.options["interrupt"] and not agent.interrupted)
    return plans
