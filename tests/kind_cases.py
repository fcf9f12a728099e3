"""A small study of each task and kind, for the tests that hold for them all.

A new kind adds a case here. `tests/annotations/test_every_kind.py` and
`tests/e2e/test_every_kind.py` then take it from its design to its report.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.bot import items_table

# The name of every case's criterion, and so the start of its fields' names.
NAME = "probe"
ERRORS = ["Fine", "Vague", "N/A", "=Wrong"]


@dataclass(frozen=True)
class Case:
    # The criterion's settings in a study file, besides its name and definition.
    criterion: dict
    # What a rater sends from the plain form, given `way` and the bot. `way` is 0, 1 or 2, and
    # mostly follows the system, so that systems differ and raters do not always agree.
    entries: Callable
    # For each `way`, what is typed before the last Enter. A list names keys to press instead.
    keys: tuple
    # The tidy table that only this task or kind fills.
    table: str
    # The criterion's own fields on the design page, by label.
    design: dict = field(default_factory=dict)
    task: str = "rating"
    items: Callable = lambda passages: items_table(passages, ("sys-alpha", "sys-beta", "sys-gamma"))

    def study(self, *other_criteria):
        criterion = {"name": NAME, "definition": "Judge it.", **self.criterion}
        return {"task": self.task, "criteria": [*other_criteria, criterion]}


def _places(way, bot):
    return {f"{NAME}-{number + 1}": (number + way) % 3 + 1 for number in range(3)}


def _ticked(way, bot):
    return {f"{NAME}-{number}": number for number in ([0], [1], [1, 4])[way]}


def _with_options(passages):
    items = items_table(passages, ("sys-alpha", "sys-beta", "sys-gamma"))
    return items.assign(options=items["answer"], options_2="None", options_3="=1+1")


def _marked(way, bot):
    entries = {} if way else {NAME: 0}
    for number, word in enumerate(bot.heading.split()[:way], 1):
        row = f"{NAME}-{number}"
        entries |= {row: word, f"{row}-occurrence": 1, f"{row}-category": 4, f"{row}-severity": way}
    return entries


def _rewritten(way, bot):
    return {f"{NAME}-text": bot.heading + ' =or "غيره"🙂' * way} if way else {NAME: 0}


CASES = {
    "scale": Case(
        criterion={"labels": ["Bad", "Fair", "Good"]},
        design={"Scale labels": "Bad\nFair\nGood"},
        entries=lambda way, bot: {NAME: way + 1},
        keys=("1", "2", "3"),
        table="systems",
    ),
    "slider": Case(
        criterion={"kind": "slider", "labels": ["Bad", "Good"]},
        design={"Slider labels": "Bad\nGood"},
        entries=lambda way, bot: {NAME: 10 + 40 * way},
        keys=("10", "50", "90"),
        table="systems",
    ),
    "pairwise": Case(
        task="pairwise",
        criterion={},
        entries=lambda way, bot: {NAME: way},
        keys=("0", "1", "2"),
        table="strengths",
    ),
    "best_worst": Case(
        task="best_worst",
        criterion={},
        entries=lambda way, bot: {f"{NAME}-best": way + 1, f"{NAME}-worst": (way + 1) % 3 + 1},
        keys=("12", "23", "31"),
        table="strengths",
    ),
    "ranking": Case(
        task="ranking",
        criterion={},
        entries=_places,
        keys=("123", "231", "312"),
        table="strengths",
    ),
    "choice": Case(
        criterion={"kind": "choice", "labels": ERRORS},
        design={"Categories": "\n".join(ERRORS)},
        entries=lambda way, bot: {NAME: (1, 3, 4)[way]},
        keys=("1", "3", "4"),
        table="category_shares",
    ),
    "multiple": Case(
        criterion={"kind": "multiple", "labels": ERRORS},
        design={"Categories": "\n".join(ERRORS)},
        entries=_ticked,
        keys=("0", "1", "1242"),
        table="category_shares",
    ),
    "answer": Case(
        criterion={"kind": "answer"},
        items=_with_options,
        entries=lambda way, bot: {NAME: way},
        keys=("0", "1", "2"),
        table="answers",
    ),
    "spans": Case(
        criterion={"kind": "spans", "labels": ERRORS},
        design={"Categories": "\n".join(ERRORS)},
        entries=_marked,
        keys=("0", " 41", ["Space", "ArrowRight", "2", "2"]),
        table="span_counts",
    ),
    "edit": Case(
        criterion={"kind": "edit"},
        entries=_rewritten,
        keys=("0", ["Tab", "A", "Space"], ["Tab", "Control+a", "W", "?"]),
        table="rewrites",
    ),
    "text": Case(
        criterion={"kind": "text"},
        entries=lambda way, bot: {NAME: ("N/A", '=1+1, "as" <b>typed</b>\r\nغامض 🙂', "007")[way]},
        keys=("1 is too few?", "+ vague", "2: غامض"),
        table="texts",
    ),
}
