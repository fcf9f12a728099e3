"""How often files are refused for their language: wrongly, and rightly.

    python -m benchmarks.language_detection [DATA]

The public questions are drawn into files of several sizes. Django's translations of its own
messages stand in for the many languages that the public data lack.
"""

import argparse
import gettext
import random
from collections.abc import Sequence
from pathlib import Path

import django

from qgeval.errors import QgevalError
from qgeval.languages import check_language
from qgeval.tables.inputs import read_inputs
from qgeval.tables.items import read_items
from qgeval.tables.language_check import check_text_language
from qgeval.tables.records import Input, Item
from qgeval.text.detection import can_detect

SIZES = (1, 5, 20)
FILES = 100
SQUAD_FILES = {"en": "xquad.en.json", "ar": "xquad.ar.json", "pt": "faquad.pt.json"}
MISTAKEN = {"en": "pt", "ar": "fa", "pt": "es"}


def is_refused(items: Sequence[Item], stated: str) -> bool:
    try:
        check_text_language(items, stated)
    except QgevalError:
        return True
    return False


def alone(questions: Sequence[str]) -> list[Item]:
    return [Item(Input("", ""), "", question) for question in questions]


def public_items(data: Path) -> list[tuple[str, list[Item]]]:
    found = [("en", list(read_items(data / "qgeval" / "items.csv")))]
    for tag, name in SQUAD_FILES.items():
        inputs = read_inputs(data / "squad-format" / name)
        found.append((tag, [Item(one, "", one.references[0]) for one in inputs]))
    return found


def translations() -> dict[str, list[str]]:
    """Messages of a question's length or more, without placeholders."""
    texts: dict[str, set[str]] = {}
    for path in Path(django.__file__).parent.glob("**/locale/*/LC_MESSAGES/django.mo"):
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        own = texts.setdefault(check_language(path.parts[-3]), set())
        for source, text in catalogue.items():
            is_translated = isinstance(source, str) and source not in ("", text)
            if is_translated and len(source) >= 40 and not {"%", "{"} & set(text):
                own.add(text)
    return {tag: sorted(own) for tag, own in sorted(texts.items()) if len(own) >= max(SIZES)}


def report(title: str, cases: Sequence[tuple[list[Item], str, list[str]]], files: int) -> None:
    """A case is the items, their language, and languages that might be stated by mistake."""
    rng = random.Random(0)
    for size in SIZES:
        refused, passed = [], []
        for items, tag, mistaken in cases:
            for _ in range(files):
                drawn = rng.sample(items, size)
                refused.append(is_refused(drawn, tag))
                passed += [not is_refused(drawn, other) for other in mistaken]
        cells = [f"{sum(found):,} of {len(found):,}" for found in (refused, passed)]
        print(f"| {title} | {size} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    public = public_items(parser.parse_args().data)
    print("| Texts | Items in a file | Wrongly refused | Wrongly accepted |\n|---|--:|--:|--:|")
    whole = [(items, tag, sorted({"en", MISTAKEN[tag]} - {tag})) for tag, items in public]
    report("Passage, reference and question", whole, FILES)
    questions = [(alone([one.question for one in items]), *rest) for items, *rest in whole]
    report("Questions alone", questions, FILES)
    messages = [
        (alone(texts), tag, [] if tag.startswith("en") else ["en"])
        for tag, texts in translations().items()
    ]
    known = sum(can_detect(tag) for _, tag, _ in messages)
    report(f"Django's messages in {len(messages)} locales, {known} of them known", messages, 10)


if __name__ == "__main__":
    main()
