"""A project that has something of everything. Models and Prolific are stood in for by rows."""

import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotations.domain.items import scores, systems
from annotations.domain.items.importing.imports import import_files
from annotations.domain.items.item_storage import items_of
from annotations.domain.items.judge_answers import store_answers
from annotations.domain.jobs import job_control
from annotations.domain.power_plans import start_plan
from annotations.domain.rating import exclusions
from annotations.domain.results import reports
from annotations.domain.studies import invitations, launch, lifecycle
from annotations.domain.team import adjudication
from annotations.models import Job
from annotations.models.prolific import Listing, ProlificToken
from qgeval.specs.calibration import CalibrationRecord
from qgeval.specs.manifest import MetricInfo
from qgeval.tables.judge_answers import JudgeAnswer
from tests.annotator import Annotator, team_of
from tests.bot import Bot, items_table
from worker.tasks import run_job

FIRST_ID = 7_310_000_000
RECORD = {"language": "en", "source": "human", "scales": {}, "text_features": 1, "metrics": {}}
RECORD |= {"optional": (), "folds": {}, "weights_sha256": ""}


def fill_project(owner, project):
    items = items_table(6).assign(zone=["north", "south", "جنوب"] * 4, a="=1+1")
    import_files(owner, project, [items], {"kind": "items"})
    ratings = pd.concat([items.assign(rater=name) for name in ("Ana", "bo")], ignore_index=True)
    ratings = ratings[["input_id", "system", "rater"]].assign(
        wording=ratings.index % 5 + 1, aim=ratings.index % 3 + 1
    )
    settings = {"kind": "ratings", "criteria": ["wording", "aim"], "lowest": 1, "highest": 5}
    import_files(owner, project, [ratings], settings)
    _add_judge_answer(project)
    job = scores.start_scoring(owner, project, {"metrics": ["chrf"]})
    while run_job(job.pk):
        pass
    study = _rated_study(owner, project)
    _store_report(reports.start_report(owner, study, {}))
    _add_payments(study)
    for design in ({"recruiting": {"panel": "invitations"}}, {"goal": "best", "margin": 1}):
        draft = lifecycle.create_study(owner, project, {"name": "Waiting", **design})
        waiting = launch.launch_study(owner, draft)
        if "recruiting" in design:
            invitations.invite(owner, waiting, ["Maria"])
    start_plan(owner, lifecycle.create_study(owner, project, {"name": "Draft"}), {}, study.pk)
    launch.preview_study(owner, study)
    _add_team(owner, project)
    _add_models(owner, project, study)


def _add_judge_answer(project):
    answer = JudgeAnswer("judge_level", "level", response="Recall", rationale="It is stated.")
    answers = {items_of(project).first().pk: [answer]}
    info = MetricInfo(signature="judge_level|model-labelled", model_labelled=True)
    with transaction.atomic():
        store_answers(project, answer.metric, info, answers, is_choice=True)


def _rated_study(owner, project):
    """Two raters have finished, one was excluded, and one is at work."""
    design = {"name": "Rated", "attention_checks": 1, "criteria": ["fluency", "relevance"]}
    study = launch.launch_study(owner, lifecycle.create_study(owner, project, design))
    for step in (1, 2, 3):
        Bot(study).start().finish(lambda bot, step=step: 1 + len(bot.seen) * step % 5)
    exclusions.exclude_rater(owner, study.raters.get(number=3), reason="Too quick")
    Bot(study).start().rate(2, _comment="Não sei")
    return study


def _add_team(owner, project):
    design = {"name": "Team", "criteria": ["fluency"], "attention_checks": 0}
    draft = lifecycle.create_study(owner, project, design | team_of("Ana", "Omar"))
    study = launch.launch_study(owner, draft)
    for value, name in enumerate(("Ana", "Omar"), 2):
        Annotator(study, name, owner).start().rate(value).rate(value).skip(_broken="on")
    disputed = study.team_tasks.filter(disagrees=True).first()
    adjudication.record_responses(owner, disputed, {"fluency": 3})


def _store_report(report):
    report.folder, report.files = f"reports/{'a' * 24}", ["figures/means.svg", "report.html"]
    report.save()
    for name in report.files:
        default_storage.save(f"{report.folder}/{name}", ContentFile(f"The file {name}"))
    Job.objects.filter(pk=report.job_id).update(state=Job.State.DONE)


def _add_payments(study):
    ProlificToken.objects.create(project=study.project, encrypted="the-prolific-token")
    listing = Listing.objects.create(study=study, remote_id="abc123", status="ACTIVE", reward=150)
    one = listing.submissions.create(remote_id="s1", rater=study.raters.first(), status="APPROVED")
    shared = {"summary": "Pay", "total": 100, "state": "done"}
    listing.payments.create(kind="approval", turn=0, terms={"submissions": [one.pk]}, **shared)
    terms = {"reason": "Thanks", "amount": 100, "parts": {"b1": [one.pk]}}
    bonus = listing.payments.create(kind="bonus", turn=1, terms=terms, **shared)
    bonus.bonuses.create(submission=one, reason="Thanks", amount=100, paid=True)


def _add_models(owner, project, study):
    def job(kind, settings):
        made = job_control.create_job(
            project, kind=kind, title=kind, settings=settings, chunks=[[]]
        )
        Job.objects.filter(pk=made.pk).update(state=Job.State.DONE)
        return made

    inputs = list(project.inputs.order_by("pk").values_list("pk", flat=True))
    training = project.trainings.create(
        job=job(Job.Kind.TRAIN, {"model": "google-t5/t5-small"}),
        name="tuned",
        last_input=inputs[-1],
        unit="input",
        seen=inputs[:4],
        result={"steps": 1},
    )
    training.pairs = default_storage.save(f"{training.folder}-pairs.csv", ContentFile("a,b"))
    training.save()
    training.points.create(name="loss", step=1, epoch=0.5, value=0.1 + 0.2)
    for name in ("config.json", "model.safetensors", "checkpoints/step-1/optimizer.bin"):
        default_storage.save(f"{training.folder}/{name}", ContentFile(name))
    calibration = study.calibrations.create(
        project=project,
        job=job(Job.Kind.CALIBRATE, {"models": {"reader": training.model_name}}),
        result={},
    )
    record = CalibrationRecord(**RECORD, models={"reader": default_storage.path(training.folder)})
    for name, text in {"calibration.json": record.model_dump_json(), "weights.npz": "-"}.items():
        default_storage.save(f"{calibration.folder}/{name}", ContentFile(text))
    # These two are still waiting.
    systems.add_model(owner, project, name="own", values={"model": training.model_name})
    settings = {"metrics": ["rouge_l"], "models": {"calibrated": calibration.model_name}}
    scores.start_scoring(owner, project, settings)
