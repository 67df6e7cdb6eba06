"""A scripted model on loopback: it asks for three queries, one a turn, and then answers. Prints its port.

python model.py SECONDS_FOR_EACH_REPLY
"""

import asyncio
import json
import re
import sys
from itertools import count

QUERIES = (
    "select count(*) as orders from orders",
    "select country, sum(cents) as cents from orders group by 1 order by 1",
    "select avg(cents) as cents from orders where country = 'France'",
)
_calls = count()


def reply_to(request: bytes) -> bytes:
    turn, number = request.count(b'"tool_result"'), next(_calls)
    if turn < len(QUERIES):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": "run_sql", "input": {"sql": QUERIES[turn]}}
    else:
        # Only a loop that ran the last query can have sent its result.
        block = {"type": "text", "text": "Done." if b"1049.5" in request else "The result is missing."}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-6",
        "content": [block],
        "stop_reason": "tool_use" if turn < len(QUERIES) else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 1000 + number, "output_tokens": 20},
    }
    body = json.dumps(message).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


class Connection(asyncio.Protocol):
    """Far less than an HTTP server, so that it takes little of the cores that it shares with what is timed."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport, self.received = transport, b""

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, whole, body = self.received.partition(b"\r\n\r\n")
        if whole and len(body) >= int(re.search(rb"(?i)content-length: *(\d+)", head)[1]):
            self.received = b""
            asyncio.get_running_loop().call_later(float(sys.argv[1]), self.transport.write, reply_to(body))


async def serve() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0, backlog=256)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve())
