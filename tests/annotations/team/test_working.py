"""An annotator's work: links, skipping, flagging, revisiting, and what counts when."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.domain.rating import places
from annotations.domain.rating.wording import wording_of
from annotations.domain.results import dashboard, remarks, reports
from annotations.domain.studies import launch, lifecycle
from annotations.models import Assignment, Step
from qgeval.languages import read_language_file
from qgeval.specs.report import ReportSettings
from tests.annotator import Annotator, team_of
from tests.bot import Bot, exported, items_table

BLIND = {"name": "fluency", "hides": ["passage"], "pass_mark": 3}


@pytest.fixture
def study(launched):
    return launched(items_table(3), criteria=["fluency"], **team_of("Ana", "Omar"))


def test_work_is_resumed_on_another_device_after_any_time(study):
    Annotator(study, "Ana").start().rate().rate()
    long_ago = timezone.now() - timedelta(days=400)
    Assignment.objects.update(active_at=long_ago)
    Step.objects.exclude(answered_at=None).update(answered_at=long_ago)
    places.expire_all_leases()
    again = Annotator(study, "Ana")
    assert again.number == 3
    assert "2 of 6 done" in again.text


def test_only_a_personal_link_lets_anyone_in(study):
    assert Bot(study).response.status_code == 403
    ana = Annotator(study, "Ana").start()
    assert ana.open(ana.address.replace("/t/", "/r/")).response.status_code == 404


def test_nothing_is_shown_before_consent(study):
    ana = Annotator(study, "Ana")
    assert not ana.open(f"{ana.home}1/").has_task
    assert "Nothing was stored" in ana.submit(decline="").text
    assert Annotator(study, "Ana").start().has_task


def test_a_skipped_task_waits_in_the_list_with_its_flag(study, tmp_path):
    ana = Annotator(study, "Ana").start().rate().skip(_broken="on", _comment="Unsure").rate()
    assert Annotator(study, "Ana").number == 4
    ana.skip().finish()
    assert "4 of 6 done" in ana.text
    assert (ana.listed("skipped"), ana.listed("flagged")) == ([4, 2], [2])
    assert ana.listed("done") == [6, 5, 3, 1]
    assert ana.open(f"{ana.home}2/").rate(1).number == 4
    assert "You have done all your tasks" in ana.rate().text
    assert study.raters.get(panel_id="Ana").finished_at
    flagged = [row for row in exported(study, tmp_path) if row["broken"] == "true"]
    assert [(row["value"], row["comment"]) for row in flagged] == [("1", "Unsure")]


def test_any_task_can_be_changed_even_after_the_last(study, tmp_path):
    ana = Annotator(study, "Ana").start().finish(3).submit(feedback="Fine")
    assert ana.open(f"{ana.home}2/").rate(5).number == 3
    changed = [row for row in exported(study, tmp_path) if row["earlier_values"]]
    assert [(row["value"], row["earlier_values"]) for row in changed] == [("5", "3")]
    assert [remark.feedback for remark in remarks.remarks_of(study)] == ["Fine"]


def test_a_form_sent_twice_counts_once_and_a_stale_one_replaces_nothing(study):
    first, stale = Annotator(study, "Ana").start(), Annotator(study, "Ana")
    twice, skipping = Annotator(study, "Ana"), Annotator(study, "Ana")
    assert first.rate(2).number == twice.rate(2).number == skipping.skip().number == 2
    assert "already rated" in stale.rate(5).text
    assert Assignment.objects.get(rater__panel_id="Ana").answered == 1
    assert [step.responses for step in Step.objects.exclude(answered_at=None)] == [{"fluency": 2}]


def test_each_finished_task_counts_at_once(study, tmp_path):
    for name in ("Ana", "Omar"):
        Annotator(study, name).start().rate(2).rate(2).rate(4).rate(4)
    rows = exported(study, tmp_path)
    assert [row["counts"] for row in rows] == ["true"] * 8
    (agreement,) = dashboard.agreement_so_far(study)
    assert (agreement["questions"], agreement["alpha"]) == (4, 1)
    report = reports.write_report(study, ReportSettings(resamples=200), tmp_path / "report")
    assert report.tables["systems"]["mean"].tolist() == [3, 3]
    written = "".join(path.read_text() for path in tmp_path.rglob("*.*"))
    assert "Omar" not in written


def test_a_passage_stays_hidden_until_its_blind_steps_are_all_answered(launched, tmp_path):
    criteria = [BLIND, {"name": "relevance", "requires": "fluency"}]
    study = launched(items_table(2), criteria=criteria, **team_of("Ana"))
    # Each passage has two blind steps, a lock, and two more steps.
    ana = Annotator(study, "Ana").start().rate(4).skip()
    assert ana.submit().number == 6
    assert ana.open(f"{ana.home}4/").number == 3
    assert ana.client.post(f"{ana.home}4/", {"relevance": 3}).url == ana.home
    assert not any("says that the answer" in page for page in ana.seen)
    assert [row["reason"] for row in exported(study, tmp_path)] == ["task not finished"]

    stale = Annotator(study, "Ana").open(f"{ana.home}1/")
    assert ana.open(f"{ana.home}2/").rate(1).submit().number in (4, 5)
    assert "says that the answer" in ana.text
    assert ana.rate(5).number == 6
    assert "3 of 7 done" in ana.text
    assert len(Annotator(study, "Ana").listed("done")) == 3
    assert "out of date" in stale.rate(1).text
    assert "You cannot change these ratings" in ana.open(f"{ana.home}1/").text
    assert ana.submit().number == 2
    rows = sorted((row["value"], row["reason"]) for row in exported(study, tmp_path))
    assert rows == [("", "not asked"), ("1", ""), ("4", ""), ("5", "")]


def test_pausing_and_closing_stop_the_work(study, owner):
    ana = Annotator(study, "Ana").start()
    lifecycle.move_study(owner, study, "pause")
    assert ana.rate().heading == "The study is paused"
    lifecycle.move_study(owner, study, "resume")
    assert ana.open(ana.home).number == 1
    lifecycle.move_study(owner, study, "close")
    assert ana.rate().heading == "The study is closed"
    assert not Step.objects.exclude(answered_at=None).exists()


def test_a_withdrawal_erases_the_work_and_the_reports_that_hold_it(study, owner, run_report):
    ana = Annotator(study, "Ana").start().rate().rate()
    report = run_report(study)
    assert ana.open(f"{ana.home}leave/").submit(withdraw="").heading == "You have withdrawn"
    report.refresh_from_db()
    assert report.files == []
    assert not Step.objects.exclude(answered_at=None).exists()


@pytest.fixture
def run_report(owner, settings, tmp_path):
    from worker.tasks import run_job

    settings.MEDIA_ROOT = tmp_path

    def run(study):
        report = reports.start_report(owner, study, {"formats": ["csv"], "resamples": 200})
        run_job(report.job_id)
        report.refresh_from_db()
        assert report.files
        return report

    return run


def test_a_preview_has_the_teams_own_pages(study, owner):
    preview = Bot(launch.preview_study(owner, study)).start()
    assert preview.page.xpath("//button[@name='_skip']")
    assert "Nothing that you enter here counts" in preview.seen[-1]


@pytest.mark.parametrize("language", ["pt", "ar"])
def test_the_teams_wording_is_translated(language, launched):
    own, english = (read_language_file(tag, "team") for tag in (language, "en"))
    assert own.keys() == english.keys()
    assert not set(own.values()) & set(english.values())
    study = launched(language=language, **team_of("Ana"))
    assert wording_of(study.spec)["skip"] in Annotator(study, "Ana").start().text
