"""A study's preference pairs: downloading them, and training a model on them."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import path

from annotations.domain.results.export import has_ratings
from annotations.domain.training import from_study, study_pairs
from annotations.models import Role, Study
from annotations.views.researcher import handover
from annotations.views.researcher.base import act, errors_on, posted, show, study_for, user_of
from annotations.views.researcher.forms import build_form, checkboxes, spec_fields, spec_values
from annotations.views.researcher.model_fields import offer_models
from annotations.views.training_files import pairs_download
from qgeval.specs.preferences import PairSettings, StudyTrainingSettings

_FIRST = ("model", "name")
_LISTED = 20


def study_trainings(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_for(request, pk, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    pairing = _pair_fields(study)
    own = [
        one for one in StudyTrainingSettings.model_fields if one not in PairSettings.model_fields
    ]
    fields = spec_fields(StudyTrainingSettings, own)
    offer_models(fields["model"], study.project)
    rated = from_study.trainable_systems(study)
    fields["model"].required = True
    initial = {"model": rated[0].settings["model"]} if rated else {}
    form = build_form(fields | pairing, posted(request), initial)
    if form.is_valid():
        with errors_on(form):
            values = spec_values(form, StudyTrainingSettings)
            return handover.start(request, "train-from-study", study, values=values)
    download = build_form(pairing, None)
    download.auto_id = "download_%s"
    # Without categories that accept, a choice gives no pairs, so that field is not folded away.
    shown = [name for name in pairing if name == "accept"]
    folded = [name for name in pairing if name not in shown]
    earlier = study.trainings.select_related("job", "next_study").defer("seen", "result")
    return show(
        request,
        "preferences",
        study,
        form=form,
        groups={
            "": [*_FIRST, *shown],
            "Which pairs": folded,
            "Training": [name for name in own if name not in _FIRST],
        },
        download=download,
        ready=has_ratings(study),
        unfinished=from_study.why_not_finished(study),
        lack="" if from_study.may_have_other_passages(study) else from_study.NO_OTHER_PASSAGES,
        earlier=list(earlier.order_by("-pk")[:_LISTED]),
    )


def study_preferences(request: HttpRequest, pk: int) -> HttpResponseBase:
    study, query = study_for(request, pk), request.GET
    values = {
        "criteria": query.getlist("criteria"),
        "accept": query.getlist("accept"),
        "min_difference": query.get("min_difference") or 0,
    }
    return act(request, lambda: pairs_download(user_of(request), study, values), "preferences", pk)


def _pair_fields(study: Study) -> dict[str, forms.Field]:
    offered = {
        "criteria": study_pairs.deciding_criteria(study),
        "accept": study_pairs.categories(study),
    }
    fields = spec_fields(PairSettings)
    for name, choices in offered.items():
        plain = fields[name]
        pairs = [(choice, choice) for choice in choices]
        fields[name] = checkboxes(str(plain.label), pairs, help_text=plain.help_text)
    if not offered["accept"]:
        del fields["accept"]
    return fields


urlpatterns = [
    path("studies/<int:pk>/trainings/", study_trainings, name="preferences"),
    path("studies/<int:pk>/preferences.jsonl", study_preferences, name="preferences-file"),
]
