import os
import re
import sys
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

import pytest
from django.conf import settings
from django.urls import reverse

from annotations.domain import power_plans
from annotations.domain.jobs import chunks, job_folders
from annotations.domain.rating import exclusions, leaving
from annotations.domain.results import export, reports
from annotations.domain.studies import estimates, launch, lifecycle
from annotations.models import Report
from qgeval.power.candidate import STUDIES
from tests.bot import Bot, items_table
from worker.tasks import run_job

QUICK = {"formats": ["csv", "json", "bundle"], "resamples": 200}
PANEL = {"panel": "generic", "return_url": "https://panel.example/?secret=hush"}


@pytest.fixture
def report(launched, owner):
    study = launched(recruiting=PANEL)
    for name in ("PANEL1", "PANEL2"):
        Bot(study, f"?participantId={name}").start().finish()
    made = reports.start_report(owner, study, QUICK)
    run_job(made.job_id)
    made.refresh_from_db()
    assert made.job.state == "done", made.job.error
    return made


def stored(report):
    return [path for path in Path(settings.MEDIA_ROOT, report.folder).rglob("*") if path.is_file()]


def test_a_withdrawal_leaves_no_file_and_a_waiting_report_leaves_them_out(report, owner, signed_in):
    waiting = reports.start_report(owner, report.study, QUICK)
    assert stored(report)
    leaving.withdraw(report.study.raters.get(number=1))
    run_job(waiting.job_id)
    waiting.refresh_from_db()
    assert not stored(report)
    assert "files were erased" in signed_in.get(reverse("report", args=[report.pk])).text
    assert waiting.files
    assert waiting.raters_read == {"counting": [2], "excluded": [], "with_ratings": [2]}


@pytest.mark.parametrize(("number", "files_dated", "is_kept"), [(1, 0, False), (3, 4e9, True)])
def test_the_dates_of_restored_files_do_not_decide_what_is_erased(
    report, number, files_dated, is_kept
):
    Bot(report.study, "?participantId=PANEL3").start().finish()
    for path in stored(report):
        os.utime(path, (files_dated, files_dated))
    leaving.withdraw(report.study.raters.get(number=number))
    assert len(stored(report)) == (len(report.files) if is_kept else 0)


def test_a_report_of_an_earlier_release_loses_all_that_may_hold_a_rater(report):
    Report.objects.update(raters_read=None)
    Bot(report.study, "?participantId=VISITOR").start()
    for number, files_left in ((3, len(report.files)), (1, 0)):
        leaving.withdraw(report.study.raters.get(number=number))
        assert len(stored(report)) == files_left


def test_a_report_that_names_an_excluded_rater_goes_with_them(report, owner):
    Bot(report.study, "?participantId=PANEL3").start()
    excluded = report.study.raters.get(number=3)
    exclusions.exclude_rater(owner, excluded, reason="A colleague")
    later = reports.start_report(owner, report.study, QUICK)
    run_job(later.job_id)
    later.refresh_from_db()
    leaving.withdraw(excluded)
    assert stored(report)
    assert not stored(later)


def test_a_withdrawal_while_the_ratings_are_read_stops_the_report(report, owner, monkeypatch):
    write_export = export.write_export

    def withdraw_meanwhile(study, out):
        exported = write_export(study, out)
        leaving.withdraw(study.raters.get(number=1))
        return exported

    monkeypatch.setattr(export, "write_export", withdraw_meanwhile)
    late = reports.start_report(owner, report.study, QUICK)
    run_job(late.job_id)
    late.refresh_from_db()
    assert (stored(late), late.files, late.job.state) == ([], [], "cancelled")


def killed_while_storing(owner, study, monkeypatch):
    """A killed worker clears nothing up."""
    made = reports.start_report(owner, study, QUICK)
    chunk = chunks.claim_chunk(made.job_id)
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(
            job_folders, "TemporaryDirectory", lambda dir: nullcontext(mkdtemp(dir=dir))
        )
        patched.setattr(chunks, "finishing", sys.exit)
        reports.run_report(chunk)
    made.refresh_from_db()
    assert "ratings.csv" in [path.name for path in stored(made)]
    return made, chunk


def test_a_withdrawal_reaches_what_a_killed_worker_left(report, owner, monkeypatch):
    made, _ = killed_while_storing(owner, report.study, monkeypatch)
    leaving.withdraw(report.study.raters.get(number=1))
    assert not stored(made)


def test_the_page_can_be_read_before_the_job_ends_but_not_after_a_withdrawal(
    report, owner, signed_in, monkeypatch
):
    monkeypatch.setitem(QUICK, "formats", ["html"])
    made, _ = killed_while_storing(owner, report.study, monkeypatch)
    page = reverse("report-file", args=[made.pk, "report.html"])
    assert page in signed_in.get(reverse("report", args=[made.pk])).text
    assert b"Main results" in b"".join(signed_in.get(page).streaming_content)
    leaving.withdraw(report.study.raters.get(number=1))
    assert signed_in.get(page).status_code == 404


def test_the_next_attempt_keeps_nothing_of_a_killed_one(report, owner, monkeypatch):
    made, chunk = killed_while_storing(owner, report.study, monkeypatch)
    reports.run_report(chunk)
    made.refresh_from_db()
    assert made.files == report.files
    assert len(stored(made)) == len(made.files)


@pytest.mark.parametrize("work", [Bot.rate, Bot.finish])
def test_a_report_made_before_a_rater_came_outlives_their_withdrawal(report, work):
    work(Bot(report.study, "?participantId=PANEL3").start())
    leaving.withdraw(report.study.raters.get(number=3))
    after = Report.objects.get()
    assert (after.files, after.outdated) == (report.files, False)
    assert len(stored(report)) == len(report.files)


def test_ratings_that_never_counted_take_only_the_bundle_with_them(report, owner):
    Bot(report.study, "?participantId=PANEL3").start().rate(_comment="Passing by")
    later = reports.start_report(owner, report.study, QUICK)
    run_job(later.job_id)
    leaving.withdraw(report.study.raters.get(number=3))
    later.refresh_from_db()
    assert set(report.files) - set(later.files) == {"bundle.zip"}
    assert len(stored(later)) == len(later.files)
    assert not any(re.search(rb"\br3\b|Passing by", path.read_bytes()) for path in stored(later))


def test_a_visitor_who_rated_nothing_erases_no_report(report):
    Bot(report.study, "?participantId=PANEL3").start()
    leaving.withdraw(report.study.raters.get(number=3))
    assert len(stored(report)) == len(Report.objects.get().files) > 0


def test_deleting_a_report_deletes_its_files(report, signed_in):
    signed_in.post(reverse("report-delete", args=[report.pk]))
    assert not stored(report)
    assert not Report.objects.exists()


def test_the_datasheet_holds_the_instructions_and_no_secret(report):
    text = "".join(path.read_text("utf-8") for path in stored(report) if path.stem == "heds")
    assert "Read each passage, then rate" in text
    assert not any(secret in text for secret in ("PANEL", "hush", report.study.slug))
    assert not any(code in text for code in report.study.codes.values())


def downloaded(client, study):
    content = client.get(reverse("datasheet", args=[study.pk])).getvalue()
    return ZipFile(BytesIO(content)).read("heds.md").decode()


@pytest.mark.parametrize("goal", [{}, {"goal": "best", "margin": 0.5}])
def test_a_draft_and_its_launch_give_the_same_sample(launched, owner, project, signed_in, goal):
    study = launched(**goal)
    draft = lifecycle.create_study(owner, project, study.settings)
    before, after = (downloaded(signed_in, one) for one in (draft, study))
    for number in ("3.1.1", "3.2.1"):
        (line,) = (line for line in before.splitlines() if line.startswith(f"**{number} "))
        assert line in after
    assert ("To find the best system" in before) == bool(goal)
    assert "Known once the ratings are in." in before


def answers(client, study):
    return dict(re.findall(r"^\*\*([\d.]+) .*?\*\* (.*)$", downloaded(client, study), re.MULTILINE))


def test_a_large_drafts_datasheet_gives_only_exact_numbers(
    owner, project, add_items, signed_in, monkeypatch
):
    add_items(items_table(12, "abc").query("system != 'c' or input_id == 'in11'"))
    monkeypatch.setattr(estimates, "MOST_ITEMS_READ", 8)
    draft = lifecycle.create_study(owner, project, {"name": "Large", "questions_per_rater": 2})
    found = answers(signed_in, draft)
    assert found["3.1.1"].startswith("a: 12; b: 12; c: 1.")
    assert found["3.2.1"] == "**[TO COMPLETE]**"
    found = answers(signed_in, lifecycle.edit_study(owner, draft, {"sample_inputs": 9}))
    assert found["3.1.1"].startswith("The design gives each question 3 ratings.")
    assert "filled in once it is launched" in found["3.1.1"]


def test_the_power_is_that_of_the_plan_only_while_the_study_follows_it(
    owner, project, add_items, signed_in, monkeypatch
):
    monkeypatch.setitem(STUDIES, "ranking", 20)
    add_items(items_table(60))
    draft = lifecycle.create_study(owner, project, {"name": "Planned"})
    run_job(power_plans.start_plan(owner, draft, {"precision": 1, "inputs": 40}).job_id)
    assert answers(signed_in, draft)["3.1.3.2"] == "**[TO COMPLETE]**"
    option = power_plans.result_of(power_plans.last_plan(owner, draft)).recommended
    fewer = lifecycle.edit_study(
        owner, power_plans.apply_plan(owner, draft), {"systems": ["alpha"]}
    )
    assert answers(signed_in, fewer)["3.1.3.2"] == "**[TO COMPLETE]**"
    study = launch.launch_study(owner, lifecycle.edit_study(owner, fewer, {"systems": []}))
    found = answers(signed_in, study)
    assert found["3.1.3.2"] == f"{option.power:.2f}"
    assert "40 inputs, to detect a difference of 1 between" in found["3.1.3.1"]
    more = launch.add_ratings(owner, study, count=1)
    assert answers(signed_in, more)["3.1.3.2"] == "**[TO COMPLETE]**"


def test_many_raters_are_typed_instead_of_ticked(report, signed_in, monkeypatch):
    address = reverse("reports", args=[report.study_id])
    assert 'value="r2"' in signed_in.get(address).text
    monkeypatch.setattr(reports, "_MOST_RATERS_LISTED", 1)
    assert 'value="r2"' not in signed_in.get(address).text
    signed_in.post(address, {"exclude_raters": "r2\n"})
    assert Report.objects.latest("pk").job.settings["exclude_raters"] == ["r2"]


def test_the_page_is_there_at_every_moment_once_it_is_written(report, owner, monkeypatch):
    made = reports.start_report(owner, report.study, QUICK | {"formats": ["html", "xlsx"]})
    pages, read_early = [], []

    def read_page(row):
        with reports.open_file(owner, row, "report.html") as page:
            pages.append(page.read())
        assert reports.has_page(row)

    def write_workbook(*_):
        read_page(Report.objects.get(pk=made.pk))
        read_early.append(Report.objects.get(pk=made.pk))
        read_early.append(Report.objects.select_related("job").get(pk=made.pk))

    def publish(out):
        read_page(Report.objects.get(pk=made.pk))
        job_folders.publish(out)
        read_page(Report.objects.get(pk=made.pk))

    monkeypatch.setattr("qgeval.reports.report.write_workbook", write_workbook)
    monkeypatch.setattr(reports, "publish", publish)
    run_job(made.job_id)
    for row in read_early:
        read_page(row)
    assert [b"Main results" in page for page in pages] == [True] * 5
