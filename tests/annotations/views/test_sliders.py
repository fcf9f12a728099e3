"""A study with a slider, from its design to its report."""

import json
import re

import krippendorff
import pandas as pd
import pytest

from annotations.domain.items.importing.imports import import_files
from annotations.domain.results import dashboard, reports
from annotations.domain.results.export import write_export
from annotations.domain.studies import lifecycle
from annotations.domain.studies.simulation import simulate_study
from annotations.models import Assignment, Study
from qgeval.specs.report import ReportSettings
from tests.annotations.views.test_researcher import errors, submit
from tests.bot import Bot, exported, items_table

SLIDER = {"name": "fluency", "kind": "slider"}
EXAMPLE = {"context": "It rained.", "question": "Did it?", "expected": {"fluency": [70, 100]}}


def test_the_design_page_turns_a_scale_into_a_slider(signed_in, owner, project, add_items):
    add_items()
    draft = lifecycle.create_study(owner, project, {"name": "Draft", "criteria": ["fluency"]})
    design = f"/studies/{draft.pk}/design/"
    submit(signed_in, design + "criteria/0/", kind="slider", labels="Broken\r\nFlawless")
    example = {"context": "It rained.", "question": "Did it?"}
    refused = submit(signed_in, design + "gold/new/", expected_fluency="70", **example)
    assert "the lowest and the highest" in str(errors(refused))
    submit(signed_in, design + "gold/new/", expected_fluency="70, 100", **example)
    spec = Study.objects.get(pk=draft.pk).spec
    assert spec.criteria[0].anchors == [(0, "Broken"), (100, "Flawless")]
    assert spec.gold[0].expected == {"fluency": (70, 100)}
    assert b"<b>100</b> Flawless" in signed_in.get(design).content


def test_the_api_takes_a_slider(api, project):
    study = api("post", f"projects/{project.pk}/studies/", 201, name="S", criteria=[SLIDER])
    assert study["settings"]["criteria"][0]["kind"] == "slider"


@pytest.mark.parametrize(
    ("criteria", "expected"), [([SLIDER, "syntax"], ["slider.css", "slider.js"]), (["syntax"], [])]
)
def test_a_page_loads_the_files_that_are_named_after_its_kinds(launched, criteria, expected):
    page = Bot(launched(items_table(1, "a"), criteria=criteria)).start().response.content.decode()
    assert re.findall(r"/static/qgeval/kinds/([\w.]+)", page) == expected


def test_an_untouched_slider_is_no_rating(launched, tmp_path):
    study = launched(items_table(1, "abc"), criteria=[SLIDER])
    bot = Bot(study).start()
    for entries in ({}, {"fluency": "101"}, {"fluency": "5", "fluency-abstain": "x"}):
        assert bot.open(bot.address).submit(**entries).response.status_code == 400
    bot.open(bot.address).submit(fluency="0").submit(fluency="٧٣")
    bot.submit(**{"fluency-abstain": "x"})
    assert sorted(row["value"] for row in exported(study, tmp_path)) == ["", "0", "73"]


@pytest.mark.parametrize(("miss", "passed"), [(3, 1), (31, 0)])
def test_checks_accept_a_range(launched, miss, passed):
    study = launched(items_table(1, "a"), criteria=[SLIDER], gold=[EXAMPLE], attention_checks=1)

    def rating(bot):
        told = [int(word) for word in bot.heading.split() if word.isdecimal()]
        target = told[0] if "attention" in bot.heading else 100
        return target + miss if target < 50 else target - miss

    Bot(study).start().finish(rating)
    assert Assignment.objects.get().quality["checks"] == {
        "attention": [passed, 1],
        "gold": [passed, 1],
    }


def test_the_report_treats_it_as_interval_data_here_and_after_an_import(
    owner, project, add_items, signed_in, tmp_path
):
    add_items(items_table(8, "ab"))
    settings = {"name": "Mixed", "criteria": [SLIDER, "syntax"], "repeats": 1}
    draft = lifecycle.create_study(owner, project, settings)
    study = simulate_study(owner, draft, lambda task, _: int(task.answer[-1]) / 9)
    write_export(study, tmp_path)
    scales = json.loads((tmp_path / "study.json").read_text())["scales"]
    assert (scales["fluency"]["kind"], "kind" in scales["syntax"]) == ("slider", False)
    files = [tmp_path / "ratings.csv", tmp_path / "study.json"]
    copy = Study.objects.get(pk=import_files(owner, project, files, {"kind": "ratings"}).study_id)

    quick = ReportSettings(resamples=200, formats=("html",))
    here, there = (reports.write_report(one, quick, tmp_path / "out") for one in (study, copy))
    pd.testing.assert_frame_equal(here.tables["agreement"], there.tables["agreement"])
    found = here.tables["agreement"].set_index(["criterion", "statistic"])["estimate"]
    assert ("raw_agreement" in found["fluency"], "raw_agreement" in found["syntax"]) == (
        False,
        True,
    )
    rows = pd.read_csv(tmp_path / "ratings.csv").query("counts and criterion == 'fluency'")
    by_rater = rows.pivot(index="rater", columns="question_id", values="value")
    alpha = krippendorff.alpha(by_rater, level_of_measurement="interval")
    assert found["fluency", "alpha_interval"] == pytest.approx(alpha)
    assert "interval alpha" in (tmp_path / "out/report.html").read_text()

    slider, scale = dashboard.agreement_so_far(study)
    assert slider["alpha_interval"] == pytest.approx(alpha)
    page = signed_in.get(f"/studies/{study.pk}/", follow=True).text
    assert f'{alpha:.2f} <span class="muted">interval' in page
    assert f'{scale["alpha_ordinal"]:.2f} <span class="muted">ordinal' in page
