import teamgraph


# A planner turns one request into one reply. For a model of your own, send it request.prompt(), and return
# request.read(text). Logs go to standard error: print(..., file=sys.stderr).
@teamgraph.planner()
def shy(request: teamgraph.Request) -> teamgraph.Reply:
    """Follows the rules, but never notifies anybody"""
    reply = request.rules()
    if "decision" in reply:
        reply["decision"]["notify"] = []
    return reply
