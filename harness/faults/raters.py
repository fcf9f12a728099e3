"""Simulated raters who keep trying, in a crowd or in a team."""

import asyncio
import re
from urllib.parse import urlencode, urlsplit

from harness.crowd import Rater, ServerError

_RETRY_SECONDS = 0.3


class Patient(Rater):
    """Like the rater's page, sends again until the server answers. A refusal is an error."""

    def __init__(self, load, bias=0, **options):
        super().__init__(load.port, bias, **options)
        self.load = load

    async def send(self, *arguments, **options):
        while True:
            try:
                return await super().send(*arguments, **options)
            except (OSError, asyncio.IncompleteReadError, ServerError):
                self.load.failed_requests += 1
                self.close()
                await asyncio.sleep(_RETRY_SECONDS)

    async def work(self, link):
        await self.join(link)
        key = self.own_key()
        for number in range(1, self.length + 1):
            await self.load.read()
            self.load.acknowledged[key, number] = await self.rate(number)
        await self.finish()

    def own_key(self):
        key, signature = self.home.split("/")[2].split(".")
        self.load.secrets.add(signature)
        return key


class Annotator(Patient):
    """Answers whatever each screen asks, which is nothing on a screen that locks a pass."""

    async def work(self, link):
        self.home = urlsplit(link).path
        key = self.own_key()
        await self.visit(self.home, _page="consent")
        _, screens = await self.visit(self.home, _page="instructions")
        while screens:
            screen = re.search(r'(?s)data-number="(\d+)"(.*?)</form>', screens)
            number = int(screen[1])
            asked = re.findall(r'<fieldset [^>]*name="_(\w+)"', screen[2])
            ratings = dict.fromkeys(asked, self.response(number))
            body = urlencode(ratings | {"_seconds": 9})
            await self.load.read()
            _, screens = await self.send(
                f"{self.home}{number}/", body, extra="X-Have-Screen: 0\r\n"
            )
            self.load.acknowledged[key, number] = ratings
