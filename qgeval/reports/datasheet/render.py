"""The filled-in datasheet as Markdown, as LaTeX, and as JSON that the authors' form uploads."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from qgeval.reports.datasheet.answers import general_answers
from qgeval.reports.datasheet.criteria import criterion_answers
from qgeval.reports.datasheet.form import Answer, Facts, Part, Question, parts
from qgeval.reports.formats.latex import escape, standalone
from qgeval.reports.titles import spoken_criterion
from qgeval.reports.wording import WARNINGS

TO_COMPLETE = "TO COMPLETE"
_TITLE = "Human Evaluation Datasheet"
_CREDIT = (
    "This sheet follows HEDS 3.0 (Anya Belz and Craig Thomson, 2024, arXiv:2412.07940). The "
    "numbers of questions and options are theirs, and the wording is shortened; the full form is "
    "at nlp-heds.github.io. qgeval filled in what it knows."
)
# What Markdown could read as markup, within a line that never starts with a user's text.
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|#{}^@]")


@dataclass(frozen=True)
class _Filled:
    part: Part
    # Empty outside the part that is repeated for each criterion.
    criterion: str
    title: str
    answers: dict[str, Answer]

    def __iter__(self) -> Iterator[tuple[str, Question, Answer]]:
        for number, question in self.part.questions.items():
            yield number, question, self.answers.get(number, Answer())


def render_datasheet(facts: Facts) -> dict[str, str]:
    """Each file's text by its name."""
    general, sheet = general_answers(facts), []
    for part in parts():
        if not part.per_criterion:
            sheet.append(_Filled(part, "", part.title, general))
            continue
        for name in facts.criteria:
            title = f"{part.title}: {spoken_criterion(facts.manifest, name)}"
            sheet.append(_Filled(part, name, title, criterion_answers(facts, name)))
    opening = f"{WARNINGS[facts.manifest.source]} {_CREDIT}".strip()
    return {
        "heds.md": _markdown(sheet, opening),
        "heds.tex": _latex(sheet, opening),
        "heds.json": json.dumps(dict(_fields(sheet)), ensure_ascii=False, indent=2) + "\n",
    }


def _markdown(sheet: list[_Filled], opening: str) -> str:
    def plain(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    lines = [f"# {_TITLE}", opening]
    for filled in sheet:
        lines.append(f"## {plain(filled.title)}")
        for number, question, answer in filled:
            text = _worded(question, answer, plain, f"**[{TO_COMPLETE}]**")
            lines.append(f"**{number} {question.prompt}.** {text}")
    return "\n\n".join(lines) + "\n"


def _latex(sheet: list[_Filled], opening: str) -> str:
    lines = [rf"\section*{{{_TITLE}}}", escape(opening)]
    for filled in sheet:
        lines.append(rf"\subsection*{{{escape(filled.title)}}}")
        for number, question, answer in filled:
            text = _worded(question, answer, escape, rf"\fbox{{{TO_COMPLETE}}}")
            lines.append(
                rf"\noindent\textbf{{{number} {escape(question.prompt)}.}} {text}\smallskip"
            )
    return standalone("\n\n".join(lines) + "\n")


def _worded(question: Question, answer: Answer, safe: Callable[[str], str], mark: str) -> str:
    def named(numbers: Any) -> str:
        return "; ".join(f"({number}) {question.options[number]}" for number in numbers) + "."

    known = [named(answer.options) * bool(answer.options), answer.text]
    if any(known) and not answer.todo:
        return safe(" ".join(known))
    unchosen = question.options and not answer.options
    wanted = [f"Options: {named(question.options)}" if unchosen else "", answer.todo]
    return f"{safe(' '.join(known))} {mark} {safe(' '.join(wanted))}".strip()


def _fields(sheet: list[_Filled]) -> Iterator[tuple[str, Any]]:
    """The form keeps each field's values by criterion, and itself flags those left empty."""
    fields: dict[str, Any] = {}

    def put(name: str, kind: str, criterion: str, value: object) -> None:
        empty: dict[str, Any] = {"data": {}, "control": {}, "text": {}}
        fields.setdefault(f"heds-{name}", empty)[kind][criterion] = value

    for filled in sheet:
        name = filled.criterion
        if name:
            # The criteria's tabs, of which the first is open.
            put(filled.part.prefix, "control", name, f"heds-{filled.part.prefix}" not in fields)
        for _, question, answer in filled:
            field = f"{filled.part.prefix}-{question.field}"
            for number in answer.options:
                option = f"{field}-{number + question.field_offset}"
                put(option, "data", name, True)
                put(option, "text", name, f"{number}. {question.options[number]}")
            if answer.text:
                # The form takes nothing but a number in such fields.
                noted = answer.todo and not answer.text.isdecimal()
                text = f"{answer.text} [{TO_COMPLETE}: {answer.todo}]" if noted else answer.text
                put(f"{field}-other_text" if question.options else field, "data", name, text)
    yield from fields.items()
