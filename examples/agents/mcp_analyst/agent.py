"""A `command` agent: it reads its request, lets a model use the tools at the MCP address, and prints the answer."""

import argparse
import asyncio
import json
import os
import sys

import anthropic
from mcp import Client


async def answer(request: dict, model: str) -> dict:
    usage = {"input_tokens": 0, "output_tokens": 0}
    system = f"You are a data analyst. Answer from the warehouse, by this handbook.\n\n{request['handbook']}"
    messages = [{"role": "user", "content": request["question"]}]
    async with Client(request["mcp_url"]) as gateway, anthropic.AsyncAnthropic() as provider:
        offered = (await gateway.list_tools()).tools
        tools = [tool.model_dump(include={"name", "description", "input_schema"}) for tool in offered]
        for _ in range(request["max_steps"] + 2):
            reply = await provider.messages.create(
                model=model, max_tokens=4000, system=system, tools=tools, messages=messages
            )
            usage["input_tokens"] += reply.usage.input_tokens
            usage["output_tokens"] += reply.usage.output_tokens
            calls = [block for block in reply.content if block.type == "tool_use"]
            if not calls:
                return {"answer": "".join(b.text for b in reply.content if b.type == "text"), "usage": usage}
            messages += [reply.to_param(), {"role": "user", "content": [await use(gateway, call) for call in calls]}]
    return {"error": "the model never stopped calling tools", "usage": usage}


async def use(gateway: Client, call: anthropic.types.ToolUseBlock) -> dict:
    result = await gateway.call_tool(call.name, call.input)
    text = result.content[0].text
    return {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": result.is_error}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", required=True)
    # These exit statuses keep the provider's trouble from counting as a wrong answer.
    try:
        print(json.dumps(asyncio.run(answer(json.load(sys.stdin), parser.parse_args().model))))
    except* (anthropic.AuthenticationError, anthropic.PermissionDeniedError):
        print("the key was refused", file=sys.stderr, flush=True)
        os._exit(os.EX_NOPERM)
    except* (anthropic.RateLimitError, anthropic.InternalServerError, anthropic.APIConnectionError):
        print("the provider is not available", file=sys.stderr, flush=True)
        os._exit(os.EX_TEMPFAIL)
