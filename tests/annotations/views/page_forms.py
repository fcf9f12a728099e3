"""Sending a page's forms as a browser does."""

from dataclasses import dataclass, replace

from django.test import Client
from lxml import html


@dataclass
class Form:
    client: Client
    page: str
    address: str
    values: dict

    def send(self, follow=False, **entries):
        referrer = {"Referer": f"http://testserver{self.page}"}
        return self.client.post(
            self.address, self.values | entries, follow=follow, headers=referrer
        )

    def confirmed(self):
        """As the page's script sends it, once its question has been answered."""
        values = {name: value for name, value in self.values.items() if name != "_confirm"}
        return replace(self, values=values)


def form_with(client, page, label, number=0):
    """The form of one of the page's buttons with this label."""
    return _form_in(client.get(page), client, page, label, number)


def press(client, page, label, number=0):
    """Press a button with scripts off, say yes if asked, and give the page that it leads to."""
    form = form_with(client, page, label, number)
    if "_confirm" in form.values:
        form = _form_in(form.send(), client, form.address, "Yes, go ahead", 0)
    return form.send(follow=True)


def _form_in(response, client, page, label, number):
    button = html.fromstring(response.text).xpath("//button[.=$label]", label=label)[number]
    form = next(button.iterancestors("form"))
    values = {}
    for name, value in form.form_values():
        values.setdefault(name, []).append(value)
    if button.get("name"):
        values[button.get("name")] = button.get("value")
    return Form(client, page, form.action or page, values)
