"""Each thing that a researcher can do: by which call of the API, and on which page.

The parity test does both and compares what they store, and schemathesis sends each call. Both fail
until a new action is here. Its entry needs a row on which it succeeds and changes something: one of
`world`'s, or one that `action_rows` adds without disturbing the others.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from qgeval.specs.report import FORMATS
from tests.annotations.access_table import RULES, path_values
from tests.annotations.panels.fake_prolific import TOKEN
from tests.bot import items_table

NO_PAGE = "no page"


@dataclass(frozen=True)
class Action:
    # A method and a route under api/, as `access_table` writes it.
    call: str
    # The call's body or query. A value may be a function of the world.
    body: dict = field(default_factory=dict)
    # The route that the page's form posts to, if not the call's own.
    page: str | None = None
    # What is entered in that form, if not the body. Its other fields stay as the page has them.
    form: dict | None = None
    # The page that shows the form, if it is another and the form has fields of its own.
    shown_on: str | None = None
    # The world's row behind the call's id, if not the one that `access_table` names.
    on: str | None = None
    # The row behind the page's id, if not the same.
    page_on: str | None = None
    # The other parts of the paths.
    parts: dict = field(default_factory=dict)

    @property
    def method(self):
        return self.call.split()[0]

    @property
    def route(self):
        return "api/" + self.call.split()[1]

    @property
    def page_route(self):
        return self.route.removeprefix("api/") if self.page is None else self.page

    def path_values(self, world, route):
        row = self.on or RULES[self.route][1]
        if not route.startswith("api/"):
            row = self.page_on or row
        return path_values(route, world, row) | filled(self.parts, world)

    def address(self, world, route):
        values = self.path_values(world, route)
        return "/" + re.sub(r"<(\w+)>", lambda part: str(values[part[1]]), route)


def filled(values, world):
    return {name: value(world) if callable(value) else value for name, value in values.items()}


def _items_file(world):
    return SimpleUploadedFile("new.csv", items_table(1, ["new"]).to_csv(index=False).encode())


def _archive_file(world):
    stored = Path(__file__).parents[1] / "stored/project-1.zip"
    return SimpleUploadedFile("project.zip", stored.read_bytes())


def _learned_metric(world):
    """The pages choose the project's own by default."""
    return {"calibrated": world.calibration.model_name}


_MODEL = {"model": "google-t5/t5-small"}
_PROLIFIC = "studies/<pk>/prolific"

ACTIONS = [
    Action("POST account/token/", page="account/", form={"token": ""}),
    Action("DELETE account/token/", page="account/", form={"revoke": ""}),
    Action(
        "POST account/join/",
        {"token": lambda world: world.join_token},
        page="sign-in/invitation/<token>/",
        form={},
        parts={"token": lambda world: world.join_token},
    ),
    Action("POST projects/", {"name": "New", "language": "pt"}, page=""),
    Action("PATCH projects/<pk>/", {"name": "New"}, page="projects/<pk>/rename/"),
    Action("DELETE projects/<pk>/", {"name": "Spare"}, page="projects/<pk>/delete/", on="spare"),
    Action("POST projects/<pk>/archive/", on="spare"),
    Action("POST archives/", {"file": _archive_file}, page="projects/import/"),
    Action("POST projects/<pk>/invitations/", {"role": "viewer"}, page="projects/<pk>/members/"),
    Action("DELETE invitations/<pk>/", page="invitations/<pk>/revoke/"),
    Action("PATCH members/<pk>/", {"role": "editor"}, page="members/<pk>/role/"),
    Action("DELETE members/<pk>/", page="members/<pk>/remove/"),
    Action("POST projects/<pk>/uploads/", {"kind": "items", "file": _items_file}, page=NO_PAGE),
    Action(
        "POST projects/<pk>/uploads/preview/",
        {"kind": "items", "file": _items_file},
        page="projects/<pk>/upload/items/",
    ),
    Action("PATCH uploads/<pk>/", {"lowest": 1, "highest": 7}, on="staged_ratings"),
    Action(
        "POST uploads/<pk>/import/",
        {"columns": {"question": "question"}},
        page="uploads/<pk>/",
        form={"import": ""},
    ),
    Action("DELETE uploads/<pk>/", page="uploads/<pk>/discard/"),
    Action("POST projects/<pk>/systems/", page="projects/<pk>/systems/references/"),
    Action(
        "POST projects/<pk>/systems/",
        {"name": "New", "settings": _MODEL | {"beams": 3}},
        page="projects/<pk>/systems/model/",
        form={"name": "New", "beams": 3} | _MODEL,
    ),
    Action(
        "PATCH inputs/<pk>/", {"answer": "says"}, page="inputs/<pk>/correct/", on="unused_input"
    ),
    Action("DELETE inputs/<pk>/", page="inputs/<pk>/delete/", on="unused_input"),
    Action("DELETE projects/<pk>/inputs/", page="projects/<pk>/inputs/delete/", on="spare"),
    Action("PATCH systems/<pk>/", {"name": "New"}, page="systems/<pk>/rename/", on="references"),
    Action("POST systems/<pk>/complete/", on="references"),
    Action("DELETE systems/<pk>/", page="systems/<pk>/delete/", on="references"),
    Action(
        "POST projects/<pk>/scores/",
        {"metrics": ["bleu4"], "models": _learned_metric},
        page="projects/<pk>/scores/new/",
        form={"metrics": "bleu4"},
    ),
    Action("POST projects/<pk>/comparison/", on="scored"),
    Action(
        "POST projects/<pk>/scores/cost/",
        {"metrics": ["judge"], "judge": "google/flan-t5-small"},
        page=NO_PAGE,
    ),
    Action(
        "DELETE projects/<pk>/scores/",
        {"metric": "chrf"},
        page="projects/<pk>/scores/delete/",
        form={"name": "chrf"},
    ),
    Action(
        "POST projects/<pk>/trainings/",
        {
            "name": "New",
            "settings": lambda world: _MODEL | {"reward_models": _learned_metric(world)},
        },
        page="projects/<pk>/trainings/new/",
        form={"name": "New"} | _MODEL,
    ),
    Action("DELETE trainings/<pk>/", page="trainings/<pk>/delete/"),
    Action("POST systems/<pk>/compare/", on="trained_from"),
    Action("POST jobs/<pk>/cancel/"),
    Action("POST jobs/<pk>/retry/", on="cancelled"),
    Action("POST projects/<pk>/studies/", {"name": "New"}, page="projects/<pk>/studies/new/"),
    Action("PATCH studies/<pk>/", {"repeats": 1}, page="studies/<pk>/design/checks/", on="draft"),
    Action(
        "PATCH studies/<pk>/",
        {"recruiting": {"panel": "invitations"}},
        page="studies/<pk>/design/recruiting/",
        form={"panel": "invitations"},
        on="draft",
    ),
    Action(
        "PATCH studies/<pk>/",
        {"wording": {"title": "New"}},
        page="studies/<pk>/design/wording/",
        form={"title": "New"},
        on="draft",
    ),
    Action(
        "PATCH studies/<pk>/",
        {"questionnaire": [{"question": "Native language?"}]},
        page="studies/<pk>/design/questionnaire/<index>/",
        form={"question": "Native language?"},
        on="draft",
    ),
    Action(
        "PATCH studies/<pk>/",
        {"questionnaire": [{"question": "Age?"}, {"question": "Native language?"}]},
        page="studies/<pk>/design/questionnaire/new/",
        form={"question": "Native language?"},
        on="draft",
    ),
    Action(
        "PATCH studies/<pk>/",
        {"gold": []},
        page="studies/<pk>/design/gold/",
        form={"remove": 0},
        shown_on="studies/<pk>/design/",
        on="draft",
    ),
    Action("DELETE studies/<pk>/", page="studies/<pk>/delete/", on="draft"),
    Action("POST studies/<pk>/plan/", {"inputs": 7}),
    Action("POST studies/<pk>/plan/apply/", {"option": 0}, page="studies/<pk>/plan/<option>/"),
    Action("POST studies/<pk>/preview/", on="draft"),
    Action("POST studies/<pk>/launch/"),
    Action("POST studies/<pk>/pause/"),
    Action("POST studies/<pk>/resume/", on="paused"),
    Action("POST studies/<pk>/close/"),
    Action("POST studies/<pk>/open-all/", on="paused"),
    Action("POST studies/<pk>/clone/"),
    Action("POST studies/<pk>/add-ratings/", shown_on="studies/<pk>/"),
    Action("POST studies/<pk>/invitations/", {"names": ["Omar"]}, page="studies/<pk>/recruiting/"),
    Action("POST studies/<pk>/team/add-annotator/", {"name": "Lena"}),
    Action("POST studies/<pk>/team/reassign/", {"source": "EDITORS-ana", "target": "EDITORS-new"}),
    Action("POST studies/<pk>/team/replace-link/", {"annotator": "EDITORS-ana"}),
    Action("PUT adjudications/<pk>/", {"responses": {"fluency": 5}}, form={"fluency": 5}),
    Action("DELETE adjudications/<pk>/", page="adjudications/<pk>/remove/"),
    Action("POST raters/<pk>/exclude/", {"reason": "Careless"}, page="raters/<pk>/"),
    Action(
        "POST raters/<pk>/reinstate/", page="raters/<pk>/", form={"reinstate": ""}, on="excluded"
    ),
    Action("POST raters/<pk>/erase/", page="raters/<pk>/", form={"erase": ""}),
    Action("POST studies/<pk>/reports/", {"resamples": 300, "formats": list(FORMATS)}),
    Action("DELETE reports/<pk>/", page="reports/<pk>/delete/"),
    Action("POST studies/<pk>/trainings/", {"model": "google/flan-t5-small", "epochs": 2}),
    Action("POST studies/<pk>/calibrations/", {"folds": 3}),
    Action(
        "PUT projects/<pk>/prolific/token/",
        {"token": TOKEN},
        page=f"{_PROLIFIC}/token/",
        page_on="prolific",
    ),
    Action(
        "DELETE projects/<pk>/prolific/token/",
        page=f"{_PROLIFIC}/remove-token/",
        page_on="prolific",
    ),
    Action(f"PATCH {_PROLIFIC}/", {"title": "New"}, page=f"{_PROLIFIC}/options/", on="unlinked"),
    Action(f"POST {_PROLIFIC}/draft/", on="unlinked"),
    Action(
        f"POST {_PROLIFIC}/link/", {"prolific_id": lambda world: world.remote_id}, on="unlinked"
    ),
    Action(f"POST {_PROLIFIC}/publish/", on="unpublished"),
    Action(f"POST {_PROLIFIC}/sync/", on="crowded"),
    Action(f"POST {_PROLIFIC}/add-places/", on="crowded"),
    Action(f"POST {_PROLIFIC}/approve/"),
    Action(f"POST {_PROLIFIC}/top-up/", on="slow"),
    Action(f"POST {_PROLIFIC}/take-over/", on="copied"),
    Action(
        f"POST {_PROLIFIC}/bonus/", {"amount": "1.50", "reason": "Thanks", "submissions": ["r1"]}
    ),
    Action(
        f"POST {_PROLIFIC}/payments/<payment_id>/confirm/",
        {"total_cents": lambda world: world.payment.total},
        page=f"{_PROLIFIC}/payments/<payment_id>/",
        form={"total": lambda world: world.payment.total},
    ),
    Action(
        f"POST {_PROLIFIC}/payments/<payment_id>/settle/",
        {"paid": True},
        page=f"{_PROLIFIC}/payments/<payment_id>/",
        form={"paid": "yes"},
        on="crowded",
        parts={"payment_id": lambda world: world.uncertain.pk},
    ),
    Action(
        f"POST {_PROLIFIC}/submissions/<name>/return/",
        {"reason": "Did not finish"},
        on="crowded",
        parts={"name": lambda world: world.empty.name},
    ),
    Action(
        f"POST {_PROLIFIC}/submissions/<name>/reject/",
        {"message": "We received no ratings from you. " * 4, "confirmed": True},
        on="crowded",
        parts={"name": lambda world: world.empty.name},
    ),
]
