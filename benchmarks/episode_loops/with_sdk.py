"""A bare loop on the `anthropic` SDK's async client, which stores nothing."""

import asyncio

import anthropic
from setting import CONCURRENCY, MODEL, QUESTIONS, in_process_sql, measure, write_warehouse

TOOLS = [{"name": "run_sql", "input_schema": {"type": "object", "properties": {"sql": {"type": "string"}}}}]

write_warehouse()
query = in_process_sql()


async def episode(client: anthropic.AsyncAnthropic, places: asyncio.Semaphore, question: str) -> str:
    messages = [{"role": "user", "content": question}]
    async with places:
        while True:
            reply = await client.messages.create(model=MODEL, max_tokens=16_000, tools=TOOLS, messages=messages)
            [block] = reply.content
            if block.type == "text":
                return block.text
            result = {"type": "tool_result", "tool_use_id": block.id, "content": query(block.input["sql"])}
            messages += [reply.to_param(), {"role": "user", "content": [result]}]


async def episodes() -> list[str]:
    places = asyncio.Semaphore(CONCURRENCY)
    async with anthropic.AsyncAnthropic() as client:
        return await asyncio.gather(*(episode(client, places, question) for question in QUESTIONS))


measure(lambda: asyncio.run(episodes()), iter)
