"""Forms built from specs, so that a setting is defined once for files, the API and the pages."""

from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from django import forms
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from annotations.views.researcher.language_field import LanguageSelect
from qgeval.responses.kinds import COMPARING_KINDS
from qgeval.specs.criteria import PROTOCOL_TITLES
from qgeval.specs.formats import FORMAT_TITLES, REPLY_TITLES, ReplyKind
from qgeval.specs.methods import DELIMITERS
from qgeval.specs.study_tasks import RATING, TaskType
from qgeval.specs.training import OBJECTIVE_TITLES
from qgeval.specs.training_presets import PRESET_TITLES, Preset

_LONG_TEXTS = {"template", "system_message", "context", "definition", "feedback"}
CHOICE_TITLES: dict[Any, str] = {
    **PROTOCOL_TITLES,
    **OBJECTIVE_TITLES,
    **FORMAT_TITLES,
    **DELIMITERS,
    "auto": "Automatic",
    "link": "By an open link",
    "invitations": "By personal invitations",
    "team": "As a team of named annotators",
    "prolific": "From Prolific",
    "generic": "From another panel",
    "ranking": "Tell the systems apart",
    "best": "Find the best system",
    "correlations": "Correlate metrics with ratings",
}

# Apart from the rest, since "ranking" is both a task and a goal.
TASK_TITLES = {
    RATING: "Rate each question on scales",
    **{task: kind.kind_title for task, kind in COMPARING_KINDS.items()},
}


class Lines(forms.CharField):
    widget = forms.Textarea({"rows": 5, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def checkboxes(label: str, choices: Iterable[tuple[Any, Any]], **options: Any) -> forms.Field:
    options.setdefault("required", False)
    return forms.MultipleChoiceField(
        label=label, choices=list(choices), widget=forms.CheckboxSelectMultiple, **options
    )


def spec_fields(
    spec: type[BaseModel], names: Iterable[str] | None = None
) -> dict[str, forms.Field]:
    return {name: _field(name, spec.model_fields[name]) for name in names or spec.model_fields}


def left_blank(fields: dict[str, forms.Field]) -> dict[str, forms.Field]:
    """The fields with their defaults as hints, for settings that a preset may fill instead."""
    for field in fields.values():
        if isinstance(field, forms.ChoiceField):
            offered: Any = field.choices
            field.choices = [("", "Default"), *(choice for choice in offered if choice[0])]
        elif field.initial not in (None, "") and not isinstance(field, forms.BooleanField):
            field.widget.attrs["placeholder"] = field.initial
        field.initial = None
    return fields


def build_form(
    fields: Mapping[str, forms.Field],
    data: Any,
    initial: Mapping[str, Any] | None = None,
    files: Any = None,
) -> forms.Form:
    form = forms.Form(data, files, initial=dict(initial or {}))
    form.fields.update(fields)
    return form


def spec_values(form: forms.Form, spec: type[BaseModel]) -> dict[str, Any]:
    """The form's values for this spec. A field left empty takes the spec's default."""
    values = {}
    for name, info in spec.model_fields.items():
        if name in form.cleaned_data:
            value = form.cleaned_data[name]
            values[name] = info.default if value in (None, "") and not info.is_required() else value
    return values


def _field(name: str, info: FieldInfo) -> forms.Field:
    kind: Any = info.annotation
    if optional := get_origin(kind) in (Union, UnionType):
        (kind,) = (one for one in get_args(kind) if one is not NoneType)
    options: dict[str, Any] = {
        "label": info.title or name.replace("_", " ").capitalize(),
        "help_text": info.description or "",
        "required": info.is_required() and kind is not bool,
        "initial": None if info.is_required() else info.default,
    }
    if name == "language":
        return forms.CharField(widget=LanguageSelect(), **options)
    if get_origin(kind) is Literal:
        choices = [*[("", "None")] * optional, *_choices(kind)]
        values = {str(value): value for value in get_args(kind)}
        return forms.TypedChoiceField(choices=choices, coerce=values.__getitem__, **options)
    if get_origin(kind) is tuple:
        inner = get_args(kind)[0]
        is_choice = get_origin(inner) is Literal
        return checkboxes(choices=_choices(inner), **options) if is_choice else Lines(**options)
    if kind is str:
        long = forms.Textarea({"rows": 4, "dir": "auto"})
        widget = long if name in _LONG_TEXTS else forms.TextInput({"dir": "auto"})
        return forms.CharField(widget=widget, **options)
    simple: dict[type, type[forms.Field]] = {
        bool: forms.BooleanField,
        int: forms.IntegerField,
        float: forms.FloatField,
    }
    return simple[kind](**options)


def _choices(literal: Any) -> list[tuple[Any, str]]:
    if literal == TaskType:
        return list(TASK_TITLES.items())
    if literal == ReplyKind:
        return list(REPLY_TITLES.items())
    if literal == Preset:
        # Apart from the rest, since "biswas" is both a preset and an objective.
        return list(PRESET_TITLES.items())
    return [(value, CHOICE_TITLES.get(value, str(value))) for value in get_args(literal)]
