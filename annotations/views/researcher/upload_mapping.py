"""The part of an upload's preview in which its column mapping is corrected."""

from collections.abc import Mapping, Sequence

from django import forms

from annotations.domain.database import digest
from qgeval.specs.reading import SEPARATORS, ReadSettings
from qgeval.tables.columns import RATINGS, Layout, fold
from qgeval.tables.mapping import SHEET, SKIP, free_key, is_pattern, names_in
from qgeval.tables.preview import ColumnPreview, SheetPreview

_JUDGEMENT_MEANINGS = {
    "system_a": "first in a comparison",
    "system_b": "second in a comparison",
    "winner": "of a comparison",
    "place": "in a ranking",
}
_MEANINGS = {
    "context": "the passage",
    "question": "to judge",
    "reference": "by a person",
    **_JUDGEMENT_MEANINGS,
}
_LAYOUT_FIELDS = {"encoding", "separator", "header_row"}
_NO_PATTERN = "Name each part in braces, with what stands between the parts."
_AUTOMATIC = {"": "Find it automatically"}
# In ratings, a column with one of these names may mean something else, until the user confirms it.
_TO_CONFIRM = {
    "rank": "rank: the number of a system's question",
    "status": "status: whether the rater's work counts",
}
_UNCONFIRMED = "unconfirmed"
_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Windows, Western (1252)",
    "cp1256": "Windows, Arabic (1256)",
    "mac-roman": "Macintosh",
    "cp850": "MS-DOS, Western (850)",
    "cp720": "MS-DOS, Arabic (720)",
}


def field_name(column: ColumnPreview) -> str:
    """Files that share a header share its field, since one mapping serves them all."""
    return f"column-{digest(fold(column.header))[:12]}"


def alike_sheets(sheets: Sequence[SheetPreview]) -> list[list[SheetPreview]]:
    groups: dict[tuple[str, ...], list[SheetPreview]] = {}
    for sheet in sheets:
        groups.setdefault(tuple(map(field_name, sheet.columns)), []).append(sheet)
    return list(groups.values())


def layout_fields(settings: ReadSettings) -> dict[str, forms.Field]:
    """For when a file's encoding, separator or header was not recognised."""
    encodings = {settings.encoding: settings.encoding} if settings.encoding else {}
    separators = {character: name.capitalize() for name, character in SEPARATORS.items()}
    if settings.separator:
        separators.setdefault(settings.separator, settings.separator)
    return {
        "encoding": forms.ChoiceField(
            choices=_AUTOMATIC | encodings | _ENCODINGS, initial=settings.encoding, required=False
        ),
        "separator": forms.ChoiceField(
            choices=_AUTOMATIC | separators, initial=settings.separator, required=False
        ),
        "header_row": forms.IntegerField(
            label="Row of the header",
            help_text="Leave this empty to have it found.",
            initial=settings.header_row,
            min_value=1,
            required=False,
        ),
    }


def mapping_fields(
    sheets: Sequence[SheetPreview], layout: Layout, mapping: Mapping[str, str]
) -> dict[str, forms.Field]:
    columns = _columns(sheets)
    offered = [*layout.required, *layout.synonyms]
    if layout is RATINGS:
        # Judgements are uploaded as ratings are, and pass for them until their columns are named.
        offered += _JUDGEMENT_MEANINGS
    fields: dict[str, forms.Field] = {}
    for name, column in columns.items():
        ours = dict.fromkeys(filter(None, [*offered, column.read_as]))
        choices = {one: f"{one}: {_MEANINGS[one]}" if one in _MEANINGS else one for one in ours}
        initial = column.read_as
        if layout is RATINGS:
            choices |= _TO_CONFIRM
            if initial in _TO_CONFIRM and initial not in mapping:
                choices = {_UNCONFIRMED: f"({initial}, unless in doubt)"} | choices
                initial = _UNCONFIRMED
        fields[name] = forms.ChoiceField(
            choices={"": f"({column.otherwise})"} | choices | {SKIP: "(leave out)"},
            initial=initial,
            required=False,
            widget=forms.Select({"aria-label": f"Read {column.header} as"}),
        )
    titles = {title: title for sheet in sheets if len(sheet.titles) > 1 for title in sheet.titles}
    if titles or mapping.get(SHEET):
        fields["sheet"] = forms.ChoiceField(
            choices={"": "Every sheet that has the needed columns"} | titles,
            initial=mapping.get(SHEET, ""),
            required=False,
        )
    if columns:
        fields["joined"] = forms.ChoiceField(
            label="Column",
            choices={"": "None"} | {one.header: one.header for one in columns.values()},
            required=False,
        )
        fields["pattern"] = forms.CharField(
            label="Its parts",
            required=False,
            max_length=200,
            help_text="Such as {dataset}_{system}, which cuts SQuAD_T5_large at the first _.",
        )
    if columns and layout is RATINGS:
        fields["headers"] = forms.CharField(
            label="Pattern of the headers that hold ratings",
            initial=mapping["value"] if is_pattern(mapping.get("value", "")) else "",
            required=False,
            max_length=200,
            help_text="Such as {input_id} {system} [{criterion}] for the header q1 t5 [fluency].",
        )
    return fields


def corrected_mapping(
    form: forms.Form, sheets: Sequence[SheetPreview], mapping: Mapping[str, str]
) -> dict[str, str]:
    """The mapping with what the user changed. A column takes its new name from any that had it."""
    columns, data = _columns(sheets), form.cleaned_data
    changes = {
        column.header: (column.read_as, data[name])
        for name, column in columns.items()
        if name in form.changed_data
    }
    if data.get("joined") and not is_pattern(data["pattern"]):
        form.add_error("pattern", _NO_PATTERN)
    elif data.get("joined"):
        changes[data["joined"]] = ("", data["pattern"])
    # Several columns may hold questions, one for each system.
    questions = {one.header for one in columns.values() if one.read_as == "question"}
    if any("question" in change for change in changes.values()):
        changes = dict.fromkeys(sorted(questions), ("question", "question")) | changes
    changed = set(map(fold, changes))
    taken = {name for _, new in changes.values() if new != SKIP for name in names_in(new)}
    result = {
        ours: theirs
        for ours, theirs in mapping.items()
        if ours != SHEET and fold(theirs) not in changed and taken.isdisjoint(names_in(ours))
    }
    for header, (old, new) in changes.items():
        if old and old != SKIP and not is_pattern(old) and old not in taken:
            result.setdefault(old, "")
        if new and result.setdefault(free_key(result, new), header) != header:
            form.add_error(None, f"Only one column can be read as {new}.")
    if "headers" in form.changed_data:
        result.pop("value", None)
        if is_pattern(data["headers"]):
            result["value"] = data["headers"]
        elif data["headers"]:
            form.add_error("headers", _NO_PATTERN)
    # Going on without a change settles whether `question` or a `prediction` holds the questions.
    if questions and not changes and _LAYOUT_FIELDS.isdisjoint(form.changed_data):
        result.setdefault("question", min(questions))
    return result | ({SHEET: data["sheet"]} if data.get("sheet") else {})


def _columns(sheets: Sequence[SheetPreview]) -> dict[str, ColumnPreview]:
    columns: dict[str, ColumnPreview] = {}
    for sheet in sheets:
        for column in sheet.columns:
            columns.setdefault(field_name(column), column)
    return columns
