"""How a passage and its answer are written out for a model: named formats and free templates."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

FormatName = Literal[
    "answer_context", "labelled", "tokens", "highlight", "highlight_plain", "boa_eoa", "instruction"
]
Style = Literal["who", "what", "when", "where", "why", "how", "which", "how_many"]
ReplyKind = Literal["question", "list", "json"]

REPLY_TITLES: dict[ReplyKind, str] = {
    "question": "One question",
    "list": "A list of questions",
    "json": "Multiple choice, with options and an answer",
}

FORMAT_TITLES: dict[FormatName, str] = {
    "answer_context": "Answer, then passage",
    "labelled": "Labelled with answer: and context:",
    "tokens": "Marked with <answer> and <context>",
    "highlight": "Answer between <hl> marks, after a task prefix",
    "highlight_plain": "Answer between <hl> marks",
    "boa_eoa": "Answer between [BOA] and [EOA]",
    "instruction": "An instruction",
}

TEMPLATES: dict[FormatName, str] = {
    "answer_context": "{answer}{sep} {context}",
    "labelled": "answer: {answer}  context: {context}",
    "tokens": "<answer> {answer} <context> {context}",
    "highlight": "generate question: {before}<hl> {answer} <hl>{after}",
    "highlight_plain": "{before}<hl> {answer} <hl>{after}",
    "boa_eoa": "{before}[BOA] {answer} [EOA]{after}",
}

PLACEHOLDERS = ("context", "answer", "before", "after", "sep")
_PLACEHOLDER = re.compile(r"\{([^\W\d](?:[\w -]*\w)?)\}")

# Public question generators, by the format that their model cards give. The first match counts.
_LMQG = ("lmqg", "research-backup")
_KNOWN_MODELS: tuple[tuple[tuple[str, ...], str, FormatName], ...] = (
    (("valhalla",), r"t5-.*-qg-hl", "highlight"),
    (("valhalla",), r"t5-.*-qg-prepend", "labelled"),
    (_LMQG, r"(flan-)?t5-.*-qg|(flan-t5|m?t5|m?bart)-.*-qg-ae", "highlight"),
    (_LMQG, r"(mt5|m?bart)-.*-qg", "highlight_plain"),
    (("iarfmoose",), r"t5-base-question-generator", "tokens"),
    (("mrm8488",), r"t5-base-finetuned-question-generation-ap", "labelled"),
)


def known_format(model: str) -> FormatName | None:
    """A downloaded folder has no owner, and is known by its name alone."""
    path = Path(model).expanduser()
    for owners, pattern, name in _KNOWN_MODELS:
        if re.fullmatch(pattern, path.name, re.I) and (
            path.is_dir() or path.parent.name.lower() in owners
        ):
            return name
    return None


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def named_columns(template: str) -> list[str]:
    """The placeholders that stand for columns of the inputs."""
    return sorted(placeholders(template) - set(PLACEHOLDERS))


def column_key(name: str) -> str:
    """`{bloom_level}` stands for the column "Bloom level" too."""
    return re.sub(r"\W+", "_", name.strip()).casefold()


def check_template(template: str) -> None:
    """Raise ValueError for a template that cannot give a usable prompt."""
    used = placeholders(template)
    if "context" not in used and not {"before", "after"} <= used:
        raise ValueError("The template needs the passage. Add {context}, or {before} and {after}.")


def fill(template: str, values: Mapping[str, str]) -> str:
    """Substitute in one pass, so that braces in the values stay text."""
    return _PLACEHOLDER.sub(lambda match: values[match[1]], template)
