# pip install mcp; python examples/python/mcp_client.py
# Plays a household task over MCP. Any arguments replace the command that starts teamgraph.
import asyncio
import json
import sys

from mcp import Client, StdioServerParameters

EPISODE = ["mcp", "--task", "merom/hl", "--robots", "3", "--pattern", "individual", "--set", "planLevel=jobs"]


def reply_to(facts: dict) -> dict:
    """Gives the first job that is ready to a robot for each of its roles. A model would read the text instead."""
    job = next(job for job in facts["observation"]["jobs"] if not job["after"])
    crew = [next(robot["id"] for robot in facts["robots"] if robot["type"] in role["robotTypes"]) for role in job["roles"]]
    return {"jobs": [f"do({', '.join([job['id'], *crew])})"]}


async def main() -> None:
    command, *arguments = sys.argv[1:] or ["npx", "teamgraph"]
    async with Client(StdioServerParameters(command=command, args=[*arguments, *EPISODE])) as client:

        async def call(tool: str, **given: object) -> dict:
            return (await client.call_tool(tool, given)).structured_content

        while (turn := await call("next_request", facts=True))["status"] != "ended":
            if turn["status"] == "request":
                verdict = await call("submit_reply", requestId=turn["requestId"], reply=reply_to(turn["facts"]))
                if not verdict["accepted"]:
                    sys.exit(f"refused: {verdict['reasons']}")
        print(json.dumps({"end": turn["end"], "steps": turn["metrics"]["steps"]}))


asyncio.run(main())
