"""An editor's final responses: recording them, and what reports then use."""

import json
import re
import zipfile
from random import Random

import pandas as pd
import pytest
from lxml import html

import qgeval
from annotations.domain.items.importing.imports import import_files
from annotations.domain.rating import exclusions, leaving
from annotations.domain.results import reports
from annotations.domain.results.export import responses_file, write_export
from annotations.domain.team import adjudication
from annotations.domain.team.progress import team_progress
from annotations.models import Step
from qgeval.specs.report import ReportSettings
from tests.annotations.test_every_kind import QUICK, assert_same, import_export
from tests.annotator import Annotator, team_of
from tests.bot import exported, items_table
from tests.kind_cases import CASES, NAME


def unsettled(owner, study):
    return list(adjudication.tasks_to_review(owner, study, "unsettled"))


def report_on(study, folder, **settings):
    return reports.write_report(study, ReportSettings(**QUICK | settings), folder)


def form_of(client, team_task, query=""):
    page = html.fromstring(client.get(f"/adjudications/{team_task.pk}/{query}").text)
    return dict(page.forms[0].form_values())


@pytest.fixture
def study(launched):
    """Ana gives 2 throughout. Omar gives 4 to the questions of beta, and otherwise agrees."""
    study = launched(items_table(3), criteria=["fluency", "relevance"], **team_of("Ana", "Omar"))
    Annotator(study, "Ana").start().finish(2)
    omar = Annotator(study, "Omar").start()
    while omar.has_task:
        omar.rate(2, fluency=4 if "way 1" in omar.heading else 2)
    return study


def test_reports_use_final_responses_and_agreement_the_originals(study, owner, tmp_path):
    before = report_on(study, tmp_path / "before")
    assert before.tables["systems"].query("criterion == 'fluency'")["mean"].tolist() == [2, 3]
    first, second, _ = unsettled(owner, study)
    adjudication.record_responses(owner, first, {"fluency": 5})
    adjudication.record_responses(owner, second, {}, like="Omar")

    after = report_on(study, tmp_path / "after", formats=("csv", "html"))
    means = after.tables["systems"].query("criterion == 'fluency'").set_index("system")["mean"]
    assert means.to_dict() == {"alpha": 2, "beta": (5 + 4 + 3) / 3}
    for table in ("agreement", "rater_profiles", "distribution", "left_out"):
        pd.testing.assert_frame_equal(after.tables[table], before.tables[table], check_dtype=False)
    assert "final responses for 2 tasks, and left 1 disagreement open" in after.methods
    assert "use the final responses" in next((tmp_path / "after").rglob("*.md")).read_text()

    original = report_on(study, tmp_path / "original", original_responses=True)
    pd.testing.assert_frame_equal(original.tables["systems"], before.tables["systems"])
    assert "all figures use the raters' original responses" in original.methods
    finals = [row for row in exported(study, tmp_path) if row["rater"] == "final"]
    assert {(row["counts"], row["reason"]) for row in finals} == {("false", "final response")}
    assert [row["value"] for row in finals] == ["5", "2", "4", "2"]
    design = json.loads((tmp_path / "study.json").read_text())["design"]
    assert design["adjudication"] == {"tasks": 2, "unsettled": 1}


def test_a_final_response_can_rule_out_what_annotators_rated(launched, owner, tmp_path):
    criteria = [{"name": "fluency", "pass_mark": 3}, {"name": "relevance", "requires": "fluency"}]
    study = launched(items_table(2, "a"), criteria=criteria, **team_of("Ana", "Omar"))
    Annotator(study, "Ana").start().finish(1)
    Annotator(study, "Omar").start().finish(5)
    failed, passed = unsettled(owner, study)
    adjudication.record_responses(owner, failed, {"fluency": 2})
    adjudication.record_responses(owner, passed, {"fluency": 4, "relevance": 3})
    systems = report_on(study, tmp_path).tables["systems"].set_index("criterion")
    assert systems[["mean", "n"]].to_numpy().tolist() == [[3, 2], [3, 1]]


def test_the_page_asks_only_for_what_is_disputed_and_leads_on(study, owner, signed_in):
    first, second, _ = unsettled(owner, study)
    address, form = f"/adjudications/{first.pk}/", form_of(signed_in, first)
    assert (form.get("fluency"), form["relevance"]) == (None, "2")
    assert form_of(signed_in, first, "?like=r2")["fluency"] == "4"
    assert signed_in.post(address, form).status_code == 400
    given = list(Step.objects.order_by("pk").values_list("responses", "history"))
    assert signed_in.post(address, form | {"fluency": 3}).url == f"/adjudications/{second.pk}/"
    assert list(Step.objects.order_by("pk").values_list("responses", "history")) == given
    stale = signed_in.post(address, form | {"fluency": 1}, follow=True)
    assert "Nothing was saved" in stale.text
    first.refresh_from_db()
    assert first.final == {"fluency": 3, "relevance": 2}
    assert "beta" not in stale.text


def test_a_stale_page_does_not_remove_a_later_decision(study, owner, signed_in):
    first, *_ = unsettled(owner, study)

    def removal():
        page = html.fromstring(signed_in.get(f"/adjudications/{first.pk}/").text)
        return page.forms[1].action, dict(page.forms[1].form_values())

    adjudication.record_responses(owner, first, {"fluency": 3})
    stale = removal()
    adjudication.record_responses(owner, first, {"fluency": 5})
    for sent, final in ((stale, {"fluency": 5, "relevance": 2}), (removal(), None)):
        signed_in.post(*sent)
        first.refresh_from_db()
        assert first.final == final


def test_a_later_change_reopens_a_task_and_agreeing_closes_it(study, owner):
    first, second, _ = unsettled(owner, study)
    adjudication.record_responses(owner, first, {"fluency": 3})
    assert first not in unsettled(owner, study)
    ana = Annotator(study, "Ana")
    for team_task, value in ((first, 1), (second, 4)):
        step = Step.objects.get(team_task=team_task, assignment__rater__panel_id="Ana")
        ana.open(f"{ana.home}{step.number}/").submit(fluency=value)
    assert first in unsettled(owner, study)
    assert second not in unsettled(owner, study)


def test_only_those_who_count_can_disagree(study, owner):
    omar = study.raters.get(panel_id="Omar")
    exclusions.exclude_rater(owner, omar, reason="Careless")
    assert (unsettled(owner, study), team_progress(study)["disagreements"]) == ([], 0)
    exclusions.reinstate_rater(owner, omar)
    assert len(unsettled(owner, study)) == 3
    leaving.withdraw(omar)
    assert unsettled(owner, study) == []


@pytest.mark.parametrize("responses", [{}, {"fluency": 9}, {"fluency": [1]}, {"other": 1}])
def test_the_api_refuses_what_is_no_final_response(study, api, responses):
    disputed = api("get", f"studies/{study.pk}/adjudication/")["results"][0]
    assert [one["responses"]["fluency"] for one in disputed["originals"]] == [2, 4]
    api("put", f"adjudications/{disputed['id']}/", 400, responses=responses)
    assert api("get", f"adjudications/{disputed['id']}/")["final"] is None


def _best_first(task, bot):
    """The same judgement in whichever order the questions are shown: by their way."""
    ways = [int(re.search(r"way (\d)", text)[1]) for text in bot.page.xpath(_QUESTIONS)]
    best, worst = ways.index(min(ways)) + 1, ways.index(max(ways)) + 1
    if task == "ranking":
        return {f"fluency-{at}": way + 1 for at, way in enumerate(ways, 1)}
    return {"fluency": best, "fluency-best": best, "fluency-worst": worst}


_QUESTIONS = "//main//p[contains(@class, 'question')]/text()"


@pytest.mark.parametrize("task", ["pairwise", "best_worst", "ranking"])
def test_judgements_agree_whatever_order_they_were_shown_in(launched, owner, task, tmp_path):
    study = launched(items_table(2, "abcd"), task=task, criteria=["fluency"], **team_of("A", "B"))
    for name in "AB":
        annotator = Annotator(study, name).start()
        while annotator.has_task:
            annotator.submit(**_best_first(task, annotator))
    assert Step.objects.values("task").distinct().count() > study.team_tasks.count()
    assert unsettled(owner, study) == []

    # An editor who finds no difference anywhere overrules them.
    tie = 0 if task == "pairwise" else [1, 1, 1, 1]
    for team_task in study.team_tasks.all():
        adjudication.record_responses(owner, team_task, {"fluency": tie})
    report = report_on(study, tmp_path)
    assert set(report.tables["strengths"]["win_rate"]) == {0.5}
    assert report.tables["judgements"]["raters"].tolist() == [2]
    original = report_on(study, tmp_path, original_responses=True)
    assert original.tables["strengths"].set_index("system")["win_rate"]["a"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in CASES if name != "answer"])
def test_every_kind_is_adjudicated_and_reported_alike_elsewhere(
    name, launched, owner, project, signed_in, tmp_path
):
    case, rng = CASES[name], Random(0)
    items = case.items(3)
    study = launched(items, **case.study(), **team_of("Ana", "Omar"))
    scores = items[["input_id", "system"]].assign(guess=[rng.random() for _ in items.index])
    import_files(owner, project, [scores], {"kind": "scores"})
    for person in ("Ana", "Omar"):
        annotator = Annotator(study, person).start()
        while annotator.has_task:
            is_asked = annotator.page.xpath(f"//main//fieldset[@name='_{NAME}']")
            entries = case.entries(rng.randrange(3), annotator) if is_asked else {}
            assert annotator.submit(**entries, _broken="on").response.status_code == 200
    before = report_on(study, tmp_path / "before")
    assert bool(unsettled(owner, study)) == study.spec.by_name[NAME].has_agreement

    for team_task in adjudication.tasks_to_review(owner, study, "flagged"):
        form = form_of(signed_in, team_task, "?like=r2")
        assert signed_in.post(f"/adjudications/{team_task.pk}/", form).status_code == 302
        team_task.refresh_from_db()
        assert team_task.final == adjudication.review_task(owner, team_task).responses_of("Omar")
    for page in ("", "team/", "raters/", "adjudication/?show=adjudicated", "reports/"):
        assert signed_in.get(f"/studies/{study.pk}/{page}").status_code == 200

    here = report_on(study, tmp_path / "here", formats=("csv", "html", "bundle"))
    assert "An editor recorded final responses" in here.methods
    for table in here.tables:
        if table.endswith("agreement"):
            pd.testing.assert_frame_equal(here.tables[table], before.tables[table])
    if name != "text":
        assert any(not here.tables[table].equals(before.tables[table]) for table in here.tables)
    write_export(study, tmp_path)
    copy = import_export(owner, tmp_path, responses_file(study))
    assert_same(here, report_on(copy, tmp_path / "there"))
    with zipfile.ZipFile(tmp_path / "here/bundle.zip") as bundle:
        bundle.extractall(folder := tmp_path / "bundle")
    tables = {"items": folder / "items.csv", "scores": folder / "scores.csv"}
    assert_same(here, qgeval.analyze(folder / responses_file(study), **tables, **QUICK))


def test_a_locked_guess_does_not_say_whether_it_was_right(launched):
    criteria = [{"name": NAME, "definition": "Answer.", "kind": "answer"}, "fluency"]
    study = launched(CASES["answer"].items(1), criteria=criteria, **team_of("Ana"))
    ana = Annotator(study, "Ana").start()
    while ana.has_task:
        ana.submit(**{NAME: 1, "fluency": 3})
    assert "You cannot change these ratings" in ana.open(f"{ana.home}1/").text
    assert not re.search(r"\((right|wrong)\)", ana.text)
