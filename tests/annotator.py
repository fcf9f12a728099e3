"""A team's annotator, who works through the real pages with no script."""

from urllib.parse import urlsplit

from django.test import Client

from annotations.domain.accounts.users import operator
from annotations.domain.team.links import personal_links
from tests.bot import Bot


def team_of(*names):
    return {"recruiting": {"panel": "team", "annotators": list(names)}}


class Annotator(Bot):
    """Each one is a new device."""

    def __init__(self, study, name, user=None):
        self.client, self.cookies, self.seen = Client(enforce_csrf_checks=True), False, []
        self.open(urlsplit(personal_links(user or operator(), study)[name]).path)

    @property
    def has_task(self):
        return bool(self.page.xpath("//main/form[@class='screen']"))

    @property
    def number(self):
        return int(self.page.xpath("string(//main/form/@data-number)"))

    def skip(self, **entries):
        return self.submit(_skip="", **entries)

    def finish(self, value=3):
        while self.has_task:
            self.rate(value(self) if callable(value) else value)
        return self

    def listed(self, which):
        self.open(f"{self.home}tasks/?show={which}")
        return [int(text) for text in self.page.xpath("//ul[@class='own-tasks']//b/text()")]
