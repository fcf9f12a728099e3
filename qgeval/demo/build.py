"""The demo project. A step that is done is skipped, so a run can be repeated or resumed."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import scores, systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.jobs import job_control
from annotations.domain.results import reports
from annotations.domain.studies import launch, lifecycle
from annotations.domain.studies.simulation import rule_of_thumb, simulate_study
from annotations.models import Job, Project, Report, Study
from qgeval.specs.report import FORMATS

NAME = "Demo: twelve short passages"
_MODEL = "google/flan-t5-small"
_SYSTEMS: dict[str, dict[str, Any]] = {
    "flan-t5 greedy": {"model": _MODEL},
    "flan-t5 beams": {"model": _MODEL, "beams": 5},
    "flan-t5 sampled": {"model": _MODEL, "top_p": 0.95, "temperature": 1.3},
}
_SCORING = {
    "metrics": ["bleu1", "bleu4", "chrf", "rouge_l", "bertscore", "qa_loss"],
    "models": {
        "bertscore": "distilbert/distilbert-base-uncased",
        "reader": "distilbert/distilbert-base-cased-distilled-squad",
    },
}
_LIVE = {"name": "Try it yourself", "sample_inputs": 3, "attention_checks": 1}
_SIMULATED = {"name": "Simulated raters", "questions_per_rater": 24, "attention_checks": 0}
_COMPARED = {
    "name": "Simulated comparisons",
    "task": "pairwise",
    "criteria": ["quality"],
    "questions_per_rater": 18,
    "attention_checks": 0,
}

Follow = Callable[[Job], None]


def build_demo(user: User, follow: Follow) -> tuple[Study, Report]:
    """Returns the study that waits for raters, and the report on simulated ratings."""
    project = Project.objects.filter(name=NAME).first() or create_project(user, {"name": NAME})
    import_files(user, project, [Path(__file__).parent / "inputs.csv"], {"kind": "inputs"})
    for job in project.jobs.filter(state=Job.State.FAILED, kind=Job.Kind.GENERATE):
        job_control.retry_job(user, job)
    for name, settings in _SYSTEMS.items():
        if not project.systems.filter(name=name).exists():
            systems.add_model(user, project, name=name, values=settings)
    if not project.systems.filter(kind="references").exists():
        systems.add_references(user, project)
    for job in project.jobs.filter(state__in=Job.ACTIVE).order_by("pk"):
        follow(job)
    if not project.jobs.filter(kind=Job.Kind.SCORE, state=Job.State.DONE).exists():
        follow(scores.start_scoring(user, project, _SCORING))

    listed = lifecycle.studies_of(project)
    report = _simulated_report(user, project, _SIMULATED, follow)
    _simulated_report(user, project, _COMPARED, follow)
    live = listed.filter(name=_LIVE["name"], state=Study.State.OPEN, workloads__taken=False).first()
    return live or launch.launch_study(user, lifecycle.create_study(user, project, _LIVE)), report


def _simulated_report(
    user: User, project: Project, settings: Mapping[str, Any], follow: Follow
) -> Report:
    simulated = lifecycle.studies_of(project).filter(source=Study.Source.SIMULATED)
    study = simulated.filter(name=settings["name"]).first()
    if study is None:
        draft = lifecycle.create_study(user, project, settings)
        study = simulate_study(user, draft, rule_of_thumb)
    report = study.reports.filter(job__state=Job.State.DONE).last()
    if report is None:
        report = reports.start_report(user, study, {"formats": FORMATS})
        follow(report.job)
    return report
