import json
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import scores
from annotations.domain.items.importing.imports import import_files
from annotations.domain.jobs import chunks
from annotations.domain.rating import exclusions, leaving
from annotations.domain.results import calibrations, reports
from annotations.domain.studies import launch, lifecycle
from annotations.domain.training import trainings
from annotations.models import Calibration, Job, Role, Score, Study
from harness.tiny_model import save_tiny_model
from qgeval.errors import QgevalError
from qgeval.reports.wording import number
from qgeval.specs.calibration import FILES
from qgeval.specs.report import ReportSettings
from tests.annotations.domain.training.test_trainings import SMALL, work
from tests.bot import Bot, items_table
from tests.cli.test_import import qgeval
from tests.worker.calibration.simulated import study as simulated
from worker.tasks import run_job

pytestmark = pytest.mark.slow

QUICK = {"metrics": [], "folds": 2}


@pytest.fixture
def rated(owner, project, add_items):
    items, ratings = simulated()
    add_items(items)
    import_files(owner, project, [ratings], {"kind": "ratings"})
    return Study.objects.get()


@pytest.fixture
def learned(owner, rated):
    calibrations.start_calibration(owner, rated, QUICK)
    work()
    return Calibration.objects.get()


@pytest.fixture
def crowd(owner, launched):
    """A metric learned from the ratings of bots."""
    study = launched(items_table(6, "abcd"), criteria=["fluency"], ratings_per_item=2)
    for _ in range(study.workloads.count()):
        Bot(study).start().finish(lambda bot: 1 + len(bot.seen) % 3)
    calibrations.start_calibration(owner, study, QUICK)
    work()
    return Calibration.objects.get()


def stored(calibration):
    return list(Path(default_storage.path(calibration.folder)).rglob("*"))


def using(name):
    return {"metrics": ["calibrated"], "models": {"calibrated": name}}


def test_a_report_shows_the_cross_validated_correlations(rated, project, signed_in, tmp_path):
    form = {"metrics": ["qss"], "folds": 2, "seed": 0}
    page = signed_in.post(f"/studies/{rated.pk}/calibrations/", form).url
    work()
    learned = Calibration.objects.get()
    assert "Trained on human ratings of 90 questions" in signed_in.get(page).text
    record = json.loads(signed_in.get(f"{page}calibration.json").getvalue())
    assert [*record["metrics"]] == ["qss"]

    form = {"metrics": "calibrated", "calibrated": learned.model_name}
    signed_in.post(f"/projects/{project.pk}/scores/new/", form)
    work()
    assert "trained on human ratings" in signed_in.get(f"/projects/{project.pk}/scores/").text
    report = reports.write_report(rated, ReportSettings(formats=("csv",), resamples=200), tmp_path)
    rows = report.tables["correlations"].query("level == 'item' and coefficient == 'pearson'")
    shown = rows.set_index(["metric", "criterion"])["estimate"]
    for name, pearson, *_ in learned.result["tables"][0]["rows"][:2]:
        assert pearson.split()[0] == number(shown[f"calibrated_{name}", name])


@pytest.mark.parametrize("task", ["pairwise", "best_worst", "ranking"])
def test_a_study_that_compares_questions_teaches_a_metric(task, launched, signed_in):
    study = launched(items_table(5, "abcd"), task=task, criteria=["quality"], ratings_per_item=1)
    merits = range(2 if task == "pairwise" else 4)
    criterion = study.spec.criteria[0].for_questions(len(merits))
    for _ in range(study.workloads.count()):
        bot = Bot(study).start()
        while bot.page.forms:
            bot.submit(**criterion.entries_for(criterion.response_for(merits)))
    address = f"/studies/{study.pk}/calibrations/"
    assert address in signed_in.get(f"/studies/{study.pk}/").text
    page = signed_in.post(address, {"folds": 2, "seed": 0}).url
    work()
    text = signed_in.get(page).text
    assert "Trained on human comparisons of 20 questions" in text
    assert "Guessing gets 0.50." in text


def test_a_study_of_choices_needs_its_good_categories(launched, api, signed_in):
    verdict = {"name": "verdict", "kind": "choice", "labels": ["accept", "reject"]}
    criteria = [verdict | {"definition": "Would you use it?"}]
    study = launched(items_table(7, "abc"), criteria=criteria, ratings_per_item=1)
    for _ in range(study.workloads.count()):
        Bot(study).start().finish(lambda bot: 1 + len(bot.seen) % 2)
    address, form = f"/studies/{study.pk}/calibrations/", {"folds": 2, "seed": 0}
    assert 'value="verdict=accept"' in signed_in.get(address).text
    assert "Name a category that is good" in signed_in.post(address, form).text
    refusal = api("post", address[1:], 400, good=["verdict=fine"])
    assert "Choose from: accept, reject" in str(refusal)
    started = api("post", address[1:], 202, good=["verdict=accept"], **QUICK)
    assert started["settings"]["good"] == ["verdict=accept"]
    page = signed_in.post(address, form | {"good": ["verdict=accept"]}).url
    work()
    assert "the share of raters who choose accept" in signed_in.get(page).text


def test_it_outlives_its_study_and_serves_as_a_reward(
    learned, owner, project, signed_in, tmp_path, monkeypatch
):
    lifecycle.delete_study(owner, learned.study)
    assert signed_in.get(f"/calibrations/{learned.pk}/").status_code == 200
    save_tiny_model(tmp_path / "tiny")
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", str(tmp_path / "tiny"))
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))
    values = {"model": str(tmp_path / "tiny"), "objective": "self_critical", **SMALL}
    values["reward_models"] = {"calibrated": learned.model_name}
    with pytest.raises(QgevalError, match="has no calibrated_wit"):
        trainings.start_training(
            owner, project, name="", values=values | {"reward": "calibrated_wit"}
        )
    values["reward"] = "calibrated_fluency"
    training = trainings.start_training(owner, project, name="tuned", values=values)
    run_job(training.job_id)
    training.refresh_from_db()
    assert "calibrated_fluency|lang:en|trained-on:human-ratings" in training.result["signature"]
    assert 1 <= training.result["test"]["reward"] <= 5


def test_only_its_project_and_the_operators_folders_can_be_named(
    learned, owner, project, monkeypatch
):
    with pytest.raises(QgevalError, match="no finished calibration"):
        scores.checked_settings(create_project(owner, {"name": "Other"}), using(learned.model_name))
    folder = default_storage.path(learned.folder)
    with pytest.raises(QgevalError, match="the operator has listed"):
        scores.checked_settings(project, using(folder))
    with pytest.raises(QgevalError, match="there is no metric"):
        scores.checked_settings(project, {"metrics": [folder]})
    with pytest.raises(QgevalError, match="the operator has listed"):
        calibrations.start_calibration(owner, learned.study, {"models": {"reader": folder}})

    settings = learned.job.settings | {"models": {"reader": folder}}
    Job.objects.filter(pk=learned.job_id).update(settings=settings)
    with pytest.raises(QgevalError, match="the operator has listed"):
        scores.checked_settings(project, using(learned.model_name))
    monkeypatch.setenv("QGEVAL_MODEL_FOLDERS", folder)
    assert scores.checked_settings(project, using(folder)).model("calibrated") == folder


def test_an_exclusion_outdates_it_and_a_withdrawal_erases_it(crowd, owner, project, signed_in):
    study, page = crowd.study, f"/calibrations/{crowd.pk}/"
    assert sorted(path.name for path in stored(crowd)) == sorted(FILES)
    exclusions.exclude_rater(owner, study.raters.get(number=1), reason="Careless")
    assert "out of date" in signed_in.get(page).text

    waiting = calibrations.start_calibration(owner, study, QUICK)
    leaving.withdraw(study.raters.get(number=1))
    # It had not begun, and would have left the excluded rater out in any case.
    assert Job.objects.get(pk=waiting.job_id).is_active
    assert not stored(crowd)
    assert "its files were erased" in signed_in.get(page).text
    assert "erased" in signed_in.get(f"/studies/{study.pk}/calibrations/").text
    assert signed_in.get(f"{page}out_of_fold.csv").status_code == 404
    with pytest.raises(QgevalError, match="no finished calibration"):
        scores.checked_settings(project, using(crowd.model_name))


def test_a_passer_by_who_withdraws_erases_and_stops_no_learned_metric(crowd, owner):
    launch.add_ratings(owner, crowd.study, count=1)
    Bot(crowd.study).start().rate()
    waiting = calibrations.start_calibration(owner, crowd.study, QUICK)
    leaving.withdraw(crowd.study.raters.latest("number"))
    crowd.refresh_from_db()
    waiting.refresh_from_db()
    assert crowd.result
    assert len(stored(crowd)) == len(FILES)
    assert waiting.job.is_active


def test_a_withdrawal_after_the_last_fit_leaves_no_file(crowd, owner, monkeypatch):
    late, report = calibrations.start_calibration(owner, crowd.study, QUICK), chunks.report_progress

    def withdraw_at_the_end(chunk, done, total):
        report(chunk, done, total)
        if done == total:
            leaving.withdraw(crowd.study.raters.get(number=1))

    monkeypatch.setattr(chunks, "report_progress", withdraw_at_the_end)
    run_job(late.job_id)
    late.refresh_from_db()
    assert (stored(late), late.result, late.job.state) == ([], None, Job.State.CANCELLED)


def test_the_command_learns_a_metric_that_the_project_can_use(rated, project):
    command = ("study", "calibrate", rated.pk, "--metrics", "none", "--folds", 2, "--scale", "0-9")
    assert "has 1." in qgeval(*command, "--transfer", "answer", status=1)
    answer = json.loads(qgeval(*command, "--json"))
    assert answer["result"]["summary"].endswith("over 30 passages in 2 folds.")
    assert "Assumed" not in " ".join(answer["result"]["notes"])
    assert answer["model"] == Calibration.objects.get(pk=answer["id"]).model_name
    qgeval(
        "project",
        "score",
        project.pk,
        "--metrics",
        "calibrated",
        "--model",
        f"calibrated={answer['model']}",
    )
    assert Score.objects.filter(metric__name="calibrated_fluency").count() == 90


def test_it_needs_an_editor_and_ratings(owner, project, launched):
    study, viewer = launched(), User.objects.create_user("viewer")
    project.memberships.create(user=viewer, role=Role.VIEWER)
    with pytest.raises(PermissionDenied):
        calibrations.start_calibration(viewer, study, {})
    with pytest.raises(QgevalError, match="No ratings count yet"):
        calibrations.start_calibration(owner, study, {})
