"""A rater who works through the real pages with no script, and small tables to rate."""

import csv
from urllib.parse import urlsplit

import pandas as pd
from django.test import Client
from lxml import html

from annotations.domain.results.export import write_export
from annotations.domain.studies.lifecycle import entry_link


def items_table(passages=5, systems=("alpha", "beta")):
    return pd.DataFrame(
        {
            "input_id": f"in{number}",
            "context": f"Passage {number} says that the answer is number{number}.",
            "answer": f"number{number}",
            "reference": f"Hidden reference {number}?",
            "system": system,
            "question": f"What is asked in way {way} about passage {number}?",
        }
        for number in range(passages)
        for way, system in enumerate(systems)
    )


def exported(study, folder, name="ratings.csv"):
    study.refresh_from_db()
    write_export(study, folder)
    with (folder / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Bot:
    def __init__(self, study, query="", cookies=False):
        self.client = Client(enforce_csrf_checks=True)
        self.cookies = cookies
        self.seen = []
        self.open(urlsplit(entry_link(study)).path + query)

    def open(self, address):
        return self._arrive(self.client.get(address))

    def submit(self, **entries):
        """Sends the page's form as it stands, with these entries on top."""
        form = self.page.forms[0]
        values = dict(form.form_values()) | entries
        return self._arrive(self.client.post(form.action or self.address, values))

    def start(self):
        """Consents and passes the instructions."""
        return self.submit().submit()

    def rate(self, value=3, **entries):
        return self.submit(**dict.fromkeys(self.criteria, value) | entries)

    def finish(self, value=3):
        """Rates all that is left; `value` may be a function of the bot."""
        while self.page.forms:
            self.rate(value(self) if callable(value) else value)
        return self

    @property
    def criteria(self):
        fields = self.page.xpath("//main//fieldset[@class='scale']/@name")
        return [field.removeprefix("_") for field in fields]

    @property
    def heading(self):
        return self.page.xpath("string(//main//h1)")

    @property
    def text(self):
        return self.page.xpath("string(//main)")

    @property
    def code(self):
        return self.page.xpath("string(//*[@id='completion-code'])")

    @property
    def home(self):
        return "/".join(self.address.split("/")[:3]) + "/"

    def _arrive(self, response):
        if not self.cookies:
            self.client.cookies.clear()
        if response.status_code == 303:
            return self.open(response.url)
        self.response = response
        self.address = response.wsgi_request.get_full_path()
        self.seen.append(response.content.decode())
        self.page = html.fromstring(self.seen[-1])
        return self
