"""Potato's annotations, of versions 1 and 2: a record for each annotator and instance."""

import re
from collections import Counter, defaultdict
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
_POTATOS_OWN = re.compile(
    r"(instance_)?id|user(_id)?|displayed_text|labels|spans|links|(label|span)_annotations"
    r"|behavioral_data|annotator_origin.*|engine_(request|purpose)|.*(:::|\.).*"
)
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
    others = list(record)[2:]
    columns = [found for found in map(_LABEL_COLUMN.fullmatch, others) if found]
    has_choices = any(_is_choice(one["label"], as_typed(record[one[0]])) for one in columns)
    return has_choices or len(columns) == len(others) > 0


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
            answers = _added_columns(record) | _answers(record, export)
            yield Submission(row, {"instance_id": instance}, answers, rater=rater)


def _added_columns(record: Record) -> Record:
    """Those that the researcher joined to the export, such as the system."""
    return {name: cell for name, cell in record.items() if not _POTATOS_OWN.fullmatch(name)}


def _answers(record: Record, export: Export) -> Record:
    answers: Record = {}
    schemes = {scheme: as_record(labels) for scheme, labels in _schemes(record).items()}
    uses = Counter(label for labels in schemes.values() for label in labels)
    for scheme, labels in schemes.items():
        chosen = []
        for label, value in labels.items():
            text = as_typed(value)
            if not text or label in _NO_RATING:
                continue
            if _is_choice(label, text):
                chosen.append(text)
            elif text.lower() in ("true", "on"):
                chosen.append(label)
            else:
                # A row of a matrix, whose label names the criterion.
                header = f"{scheme}.{label}"
                is_needed = uses[label] > 1 or export.has_pattern_for(header)
                answers[header if is_needed else label] = text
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


def _is_choice(label: str, text: str) -> bool:
    """Whether the text is the answer to the whole scheme. pandas may have made 4 into 4.0."""
    number = to_number(text)
    is_same = label == text or (number is not None and number == to_number(label))
    return is_same or _WIDGET.fullmatch(label) is not None


POTATO = Adapter(
    "Potato",
    _recognises,
    _submissions,
    'If the ids name both, split them: --column "{input_id}_{system}=instance_id".',
)
