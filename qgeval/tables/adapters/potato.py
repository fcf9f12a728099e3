"""Potato's annotations, of versions 1 and 2: a record for each annotator and instance."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from qgeval.tables.adapters.export import (
    Adapter,
    Export,
    Record,
    Submission,
    as_record,
    one_choice,
)
from qgeval.tables.cells import as_typed, to_number

_LABEL_COLUMN = re.compile(r"(?P<scheme>.+?)(?::::|\.)(?P<label>[^_].*)")
# Labels that name the widget and not a choice.
_WIDGET = re.compile(r"scale_\d+|slider|number|select-one|text_box")
_NO_RATING = ("bad_text", "free_response")


def _recognises(record: Record) -> bool:
    if "label_annotations" in record:
        return True
    if "instance_id" not in record or record.keys().isdisjoint({"user_id", "user"}):
        return False
    if isinstance(record.get("labels"), dict):
        return "spans" in record
    others = [str(name) for name in list(record)[2:]]
    return any(map(_LABEL_COLUMN.fullmatch, others)) and not {"system", "model"} & {*others}


def _submissions(export: Export) -> Iterator[Submission]:
    for row, record in export.records:
        instance = as_typed(record.get("instance_id", record.get("id")))
        origin = record.get("annotator_origin")
        if as_record(origin).get("kind", origin) not in (None, "", "human"):
            export.leave_out("annotations by machines")
        # Version 1 stores its consent and survey pages among the instances.
        elif instance.endswith(".html"):
            export.leave_out("survey pages")
        else:
            # Version 1 also keeps a file for each annotator, in a folder of that name.
            user = record.get("user_id") or record.get("user") or PurePath(export.name).parent.name
            rater = as_typed(user) or export.label
            yield Submission(row, {"instance_id": instance}, _answers(record), rater=rater)


def _answers(record: Record) -> Record:
    answers: Record = {}
    for scheme, labels in _schemes(record).items():
        chosen = []
        for label, value in as_record(labels).items():
            text = as_typed(value)
            if not text or label in _NO_RATING:
                continue
            if _WIDGET.fullmatch(label) or _is_same(label, text):
                chosen.append(text)
            elif text.lower() in ("true", "on"):
                chosen.append(label)
            else:
                # A row of a matrix, whose label names the criterion.
                answers[f"{scheme}.{label}" if label in answers else label] = text
        if chosen:
            # Where an old server kept two choices, the export adds the final one.
            answers[scheme] = record.get(scheme) or one_choice(chosen)
    return answers


def _schemes(record: Record) -> Record:
    """Each scheme's values by their labels, as the JSON formats have them."""
    if "labels" in record or "label_annotations" in record:
        return as_record(record.get("labels") or record.get("label_annotations"))
    schemes: Record = defaultdict(dict)
    for header, cell in record.items():
        found = _LABEL_COLUMN.fullmatch(header)
        if found and found["scheme"] != "span_annotation":
            schemes[found["scheme"]][found["label"]] = cell
    return schemes


def _is_same(label: str, text: str) -> bool:
    number = to_number(text)
    return label == text or (number is not None and number == to_number(label))


POTATO = Adapter(
    "Potato",
    _recognises,
    _submissions,
    'If the ids name both, split them: --column "{input_id}_{system}=instance_id".',
)
