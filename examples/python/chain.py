# npx teamgraph run --pattern examples/python/chain.py --robots 9
import teamgraph


@teamgraph.pattern(
    "python-chain",
    links=lambda sender, receiver, size, options: sender["index"] < receiver["index"],
    options={"relayTimeoutSeconds": teamgraph.option(30, "How long an agent waits for the one before it", minimum=0)},
)
async def chain(agent: teamgraph.Agent) -> list[teamgraph.Plan]:
    """The built-in chain: agents decide in order, and each tells all the later ones"""
    previous, later = agent.previous, agent.later
    if previous and previous.is_deciding:
        await agent.hear(previous, timeout_seconds=agent.options["relayTimeoutSeconds"])
    request = "Tell the later agents which jobs you take and which you give up." if later else None
    plans, message = await agent.decide(message=request)
    agent.send(later, message)
    return plans
