"""The forms for one entry of a draft's lists: a criterion of any kind, an example or a question."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from django import forms

from annotations.views.researcher.forms import build_form, checkboxes, spec_fields, spec_values
from qgeval.errors import QgevalError
from qgeval.responses.answer import AnswerCriterion
from qgeval.responses.categories import CategoryCriterion
from qgeval.responses.comparing import ComparingCriterion
from qgeval.responses.criterion import Criterion
from qgeval.responses.kinds import DEFAULT_KIND, KINDS
from qgeval.specs.study import StudySpec
from qgeval.specs.study_parts import Example, QuizQuestion, SurveyQuestion

Entry = Mapping[str, Any]

_WORDING = ("name", "title", "definition")
_WHAT_IS_SEEN = ("hides", "needs_answer")
_CONDITIONS = (*_WHAT_IS_SEEN, "requires")


class EntryForm(NamedTuple):
    form: forms.Form
    # Gives the entry, once the form is valid.
    entry: Callable[[], dict[str, Any]]


def entry_form(key: str, spec: StudySpec, initial: Entry, posted: Any) -> EntryForm:
    """`key` names the list."""
    if key == "criteria" and spec.compares:
        form = build_form(spec_fields(Criterion, (*_WORDING, *_WHAT_IS_SEEN)), posted, initial)
        return EntryForm(form, lambda: spec_values(form, Criterion))
    if key == "criteria":
        return _criterion_form(initial, posted)
    if key in ("gold", "practice"):
        return _example_form(spec, initial, posted, with_feedback=key == "practice")
    question = QuizQuestion if key == "comprehension" else SurveyQuestion
    form = build_form(spec_fields(question), posted, initial)
    return EntryForm(form, lambda: spec_values(form, question))


def _criterion_form(initial: Entry, posted: Any) -> EntryForm:
    """It has the fields of the kind that was sent, so a change of kind asks for what is lacking."""
    name = (posted or initial).get("kind")
    if name not in KINDS:
        name = DEFAULT_KIND
    kind = KINDS[name]
    own = [field for field in kind.model_fields if field not in Criterion.model_fields]
    choices = [(key, one.kind_title) for key, one in KINDS.items()]
    fields = spec_fields(kind, _WORDING)
    fields["kind"] = forms.ChoiceField(label="Kind", choices=choices, required=False)
    fields |= spec_fields(kind, (*own, *_CONDITIONS))
    # The page's script replaces a kind's own fields as soon as another kind is chosen.
    fields["kind"].widget.attrs["data-chooses-kind"] = True
    for field in own:
        fields[field].widget.attrs["data-of-kind"] = True
    form = build_form(fields, posted, initial)
    return EntryForm(form, lambda: spec_values(form, kind) | {"kind": name})


def _example_form(
    spec: StudySpec, initial: Entry, posted: Any, *, with_feedback: bool
) -> EntryForm:
    names = ["context", "answer", "question"]
    if spec.compares:
        names.append("other_questions")
    else:
        names.append("options")
    fields = spec_fields(Example, [*names, "feedback"] if with_feedback else names)
    answerable = [one for one in spec.criteria if one.expected_options() or one.expected_help]
    for criterion in answerable:
        expected = initial.get("expected", {}).get(criterion.name, [])
        fields[f"expected_{criterion.name}"] = _expected_field(criterion, expected)
    form = build_form(fields, posted, initial)

    def entry() -> dict[str, Any]:
        given = {one.name: form.cleaned_data[f"expected_{one.name}"] for one in answerable}
        expected = {name: values for name, values in given.items() if values}
        if not expected:
            raise QgevalError("Give the acceptable ratings of at least one criterion.")
        return spec_values(form, Example) | {"expected": expected}

    return EntryForm(form, entry)


class _CommaSeparated(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [part.strip() for part in super().clean(value).split(",") if part.strip()]


def _expected_field(criterion: Criterion, expected: list[Any]) -> forms.Field:
    label = f"Acceptable ratings of {criterion.title}"
    if isinstance(criterion, ComparingCriterion | CategoryCriterion | AnswerCriterion):
        label = f"Acceptable choices for {criterion.title}"
    options = criterion.expected_options()
    if not options:
        initial = ", ".join(map(str, expected))
        return _CommaSeparated(
            label=label, help_text=criterion.expected_help, initial=initial, required=False
        )
    choices = [(option, criterion.expected_text([option])) for option in options]
    field = checkboxes(label, choices, initial=expected, help_text=criterion.expected_help)
    field.widget.attrs["class"] = "inline"
    return field
