"""A light HTTP client and a scripted rater, so that a benchmark's CPU goes to the server."""

import asyncio
import re
import time
from urllib.parse import urlencode, urlsplit

import pandas as pd

CRITERIA = ("fluency", "relevance", "answerability", "coherence", "syntax")
PASSAGE = "Ships brought grain to the harbour, and the railway carried it inland. " * 11
SYSTEMS = 10


def questions_table(count):
    """Ten systems' questions on passages of SQuAD's usual length."""
    return pd.DataFrame(
        {
            "input_id": f"in{number // SYSTEMS}",
            "context": f"{PASSAGE}This is town {number // SYSTEMS}.",
            "answer": "grain",
            "system": f"system{number % SYSTEMS}",
            "question": f"What did the ships bring to the harbour, number {number}?",
        }
        for number in range(count)
    )


class Refused(Exception):
    pass


class ServerError(Exception):
    pass


class Connection:
    """One keep-alive connection to a server on this machine."""

    def __init__(self, port):
        self.port, self.streams, self.seconds = port, None, []

    async def send(
        self, path, body=None, kind="application/x-www-form-urlencoded", extra="", method=""
    ):
        """The status, headers and body. Any status of 400 or more is an error."""
        method = method or ("GET" if body is None else "POST")
        started = time.perf_counter()
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        data = (body or "").encode()
        writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{extra}"
            f"Content-Type: {kind}\r\nContent-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        length = re.search(r"(?i)content-length: (\d+)", head)
        content = await reader.readexactly(int(length[1]))
        self.seconds.append(time.perf_counter() - started)
        if (status := int(head.split()[1])) >= 400:
            raise (Refused if status < 500 else ServerError)(f"{status} for {path}")
        return head, content.decode()

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


class Rater(Connection):
    """Sends the requests that a browser with the page's script sends."""

    def __init__(self, port, bias=0, choices=(1, 2, 3, 4, 5)):
        super().__init__(port)
        self.bias, self.choices = bias, choices

    async def visit(self, path, **form):
        head, page = await self.send(path, urlencode(form) if form else None)
        while moved := re.search(r"(?i)location: (\S+)", head):
            path = moved[1]
            head, page = await self.send(path)
        return path, page

    async def join(self, link, pause=lambda: asyncio.sleep(0)):
        path, page = await self.visit(urlsplit(link)._replace(scheme="", netloc="").geturl())
        await pause()
        self.home, _ = await self.visit(path, ticket=re.search(r'"ticket" value="(.+?)"', page)[1])
        await pause()
        _, page = await self.visit(self.home, _page="instructions")
        self.length = int(re.search(r'max="(\d+)"', page)[1])

    def response(self, number):
        return self.choices[(number + self.bias) % len(self.choices)]

    async def rate(self, number):
        ratings = dict.fromkeys(CRITERIA, self.response(number))
        body = urlencode(ratings | {"_seconds": 9})
        have = f"X-Have-Screen: {number + 1}\r\n"
        _, screen = await self.send(f"{self.home}{number}/", body, extra=have)
        assert number + 2 > self.length or f'data-number="{number + 2}"' in screen
        return ratings

    async def finish(self):
        assert "completion-code" in (await self.visit(self.home, _page="feedback"))[1]
