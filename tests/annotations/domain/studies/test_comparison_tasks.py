"""Studies that compare questions, from their settings to their exports."""

import json
from collections import Counter
from itertools import combinations

import pytest

from annotations.domain import power_plans
from annotations.domain.archives import moving
from annotations.domain.rating import joining
from annotations.domain.rating.wording import default_wording
from annotations.domain.results import dashboard, datasheets, reports
from annotations.domain.results.export import write_export
from annotations.domain.studies import launch, lifecycle
from qgeval.errors import QgevalError
from qgeval.languages import LANGUAGE_TAGS
from qgeval.specs.criteria import PROTOCOLS
from qgeval.specs.report import ReportSettings
from qgeval.specs.study import StudySpec
from tests.bot import Bot, exported, items_table

PAIRWISE = {"task": "pairwise", "criteria": ["quality"], "feedback": False}
SYSTEMS = ("alpha", "beta", "gamma")
EXAMPLE = {
    "context": "Rain fell.",
    "question": "Fell fell?",
    "other_questions": "What fell?",
    "expected": {"quality": [2]},
}


def questions(bot):
    return bot.page.xpath("//main//p[contains(@class, 'question')]/text()")


def careful(bot):
    """Follows attention checks, and prefers questions that are intact and of an earlier system."""

    def fault(text):
        is_intact = text.startswith("What is asked in way") or text == "What fell?"
        return "attention check" not in text, not is_intact, text

    shown = questions(bot)
    return 1 + shown.index(min(shown, key=fault))


def fill(study, choose=careful):
    free = study.workloads.filter(taken=False).count()
    return [Bot(study).start().finish(choose) for _ in range(free)]


def judged(study, folder):
    return [row for row in exported(study, folder, "comparisons.csv") if row["counts"] == "true"]


def test_every_pair_is_judged_equally_often_in_each_order(launched, owner, tmp_path):
    study = launched(items_table(3, SYSTEMS), **PAIRWISE, ratings_per_item=1)
    bots = fill(study)
    first = Counter((row["system_a"], row["system_b"]) for row in judged(study, tmp_path))
    assert sorted(first.values()) == [1, 1, 1, 2, 2, 2]
    fill(launch.add_ratings(owner, study, count=1))
    rows = judged(study, tmp_path)
    assert set(Counter((row["system_a"], row["system_b"]) for row in rows).values()) == {3}
    for row in rows:
        assert row["winner"] == ("a" if row["system_a"] < row["system_b"] else "b")
    assert len({row["task_id"] for row in rows}) == 9
    for page in bots[0].seen:
        assert not any(secret in page for secret in (*SYSTEMS, "Hidden reference"))
    (agreement,) = dashboard.agreement_so_far(study)
    assert (agreement["raw_agreement"], agreement["questions"]) == (1, 9)


def test_identical_questions_are_ties_that_weigh_like_other_pairs(launched, tmp_path):
    items = items_table(2, SYSTEMS)
    items.loc[1, "question"] = items.loc[0, "question"] + " "
    items.loc[3:, "question"] = "The same for all?"
    study = launched(items, **PAIRWISE, ratings_per_item=2)
    assert judged(study, tmp_path) == []
    for done in (1, 2):
        bot = Bot(study).start()
        assert len(set(questions(bot))) == 2
        assert not bot.rate(0).page.forms
        rows = judged(study, tmp_path)
        met = Counter(
            (row["input_id"], *sorted((row["system_a"], row["system_b"]))) for row in rows
        )
        pairs = list(combinations(SYSTEMS, 2))
        assert met == {(key, *pair): done for key in ("in0", "in1") for pair in pairs}
    automatic = [row for row in rows if row["reason"] == "identical outputs"]
    assert [(row["rater"], row["winner"]) for row in automatic] == [("", "tie")] * 8


def test_checks_tell_a_careful_rater_from_one_who_presses_one_key(launched, tmp_path):
    checks = {"attention_checks": 2, "degraded_questions": 1, "repeats": 1, "gold": [EXAMPLE]}
    study = launched(items_table(2), **PAIRWISE, **checks)
    Bot(study).start().finish(careful)
    Bot(study).start().finish(0)
    Bot(study).start().finish(1)
    one_key, all_ties, good = dashboard.describe_raters(study, list(dashboard.raters_of(study)))
    assert good["checks"] == {"attention": [2, 2], "degraded": [1, 1], "gold": [1, 1]}
    assert all_ties["checks"] == {"attention": [0, 2], "degraded": [0, 1], "gold": [0, 1]}
    assert (one_key["checks"]["attention"], one_key["straight_lining"]) == ([1, 2], 1)
    assert good["self_agreement"] == 1
    reasons = Counter(row["reason"] for row in exported(study, tmp_path, "comparisons.csv"))
    assert reasons == {"": 6, "quality check": 12, "repeat": 3}
    reports.write_report(study, ReportSettings(formats=("csv",)), tmp_path / "report")
    assert "100% of 3 repeated pairs" in (tmp_path / "report/datasheet/heds.md").read_text()


def test_practice_bad_entries_and_corrections(launched, tmp_path):
    study = launched(items_table(2), **PAIRWISE, practice=[EXAMPLE])
    bot = Bot(study).start()
    assert questions(bot) == ["Fell fell?", "What fell?"]
    assert "We would choose: 2." in bot.rate(0).text
    first = bot.submit().address
    assert "not one of the options" in bot.rate(3).text
    bot.rate(0).open(first)
    assert dict(bot.page.forms[0].form_values())["quality"] == "0"
    bot.rate(2).rate("x")
    rows = exported(study, tmp_path, "comparisons.csv")
    assert sorted((row["winner"], row["earlier_values"], row["reason"]) for row in rows) == [
        ("", "", "cannot judge"),
        ("b", "tie", ""),
    ]


def test_own_answers_and_fields_stand_by_their_questions_unless_hidden(launched):
    items = items_table(1).assign(answer=["number0", "Passage"], hint=["Hint A", "Hint B"])
    criteria = [{"name": "quality", "hides": ["passage", "answer"]}, "coherence"]
    bot = Bot(launched(items, task="pairwise", criteria=criteria, show=["hint"])).start()
    assert not any(hidden in bot.seen[-1] for hidden in ("number0", "Hint"))
    bot.rate(1).submit()
    cards = [card.text_content() for card in bot.page.xpath("//main//*[@class='candidate']")]
    assert sorted(("way 0" in card, "number0" in card, "Hint A" in card) for card in cards) == [
        (False, False, False),
        (True, True, True),
    ]
    assert not bot.page.xpath("//mark")


def test_one_browser_is_not_given_the_same_pair_in_the_other_order(launched):
    study = launched(items_table(1), **PAIRWISE, ratings_per_item=2)
    Bot(study).start().finish(1)
    with pytest.raises(joining.TurnedAway):
        joining.consent(study, joining.Entrant(), earlier_raters=[1])


def test_pages_datasheet_and_archive(launched, owner, project, signed_in, api, tmp_path):
    study = launched(items_table(2), **PAIRWISE, ratings_per_item=2)
    fill(study)
    for page in ("", "design/", "raters/", "reports/"):
        assert signed_in.get(f"/studies/{study.pk}/{page}").status_code == 200
    first = project.inputs.order_by("pk").first()
    shown = signed_in.get(f"/inputs/{first.pk}/").content.decode()
    assert (shown.count("beat <bdi>beta"), shown.count("lost to <bdi>alpha")) == (2, 2)
    assert api("get", f"studies/{study.pk}/")["settings"]["task"] == "pairwise"
    datasheets.write_datasheet(owner, study, tmp_path)
    assert "side by side.** (2) Relative." in (tmp_path / "heds.md").read_text()

    moving.export_project(owner, project, tmp_path / "project.zip", lambda *_: None)
    with (tmp_path / "project.zip").open("rb") as file:
        copy = moving.import_project(owner, file, lambda *_: None).studies.get()
    assert judged(copy, tmp_path / "copy") == judged(study, tmp_path / "original")


def test_a_rating_study_writes_no_key_of_comparisons(launched, tmp_path):
    write_export(launched(), tmp_path)
    design = json.loads((tmp_path / "study.json").read_text())["design"]
    assert not {"task", "comparisons_per_input"} & design.keys()
    assert "prompt" not in design["wording"]


def test_a_draft_changes_its_task_and_keeps_its_criteria(owner, project):
    own = {"name": "depth", "definition": "Is it deep?", "kind": "slider"}
    own["labels"] = ["No", "Yes"]
    study = lifecycle.create_study(owner, project, {"name": "S", "criteria": ["fluency", own]})
    for task, kind in (("pairwise", "pairwise"), ("rating", "scale")):
        study = lifecycle.edit_study(owner, study, {"task": task})
        assert [one.kind for one in study.spec.criteria] == [kind, kind]
        assert study.spec.by_name["depth"].definition == "Is it deep?"


@pytest.mark.parametrize("task", ["pairwise", "best_worst", "ranking"])
@pytest.mark.parametrize("language", LANGUAGE_TAGS)
def test_every_protocol_of_scales_works_in_every_language(language, task):
    assert default_wording(language, task).keys() == default_wording("en", task).keys()
    for protocol in PROTOCOLS.keys() - {"multiple_choice"}:
        values = {"name": "S", "language": language, "protocol": protocol}
        spec = StudySpec.parse(values | {"task": task})
        assert list(spec.comparing) == list(StudySpec.parse(values).numeric)
        assert StudySpec.parse(spec.model_dump(mode="json")).criteria == spec.criteria


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"goal": "best", "margin": 0.5}, "search for the best system works only with ratings"),
        ({"criteria": [], "protocol": "multiple_choice"}, "asks guess and answer about one"),
        ({"include_dropped": True}, "cannot be compared"),
        ({"criteria": [{"name": "fluency", "points": 3}]}, "has no scales"),
        ({"criteria": ["syntax", {"name": "fluency", "requires": "syntax"}]}, "no pass mark"),
        ({"gold": [EXAMPLE | {"other_questions": []}]}, "other_questions"),
        ({"gold": [EXAMPLE | {"expected": {"quality": [3]}}]}, "0 for a tie"),
        ({"task": "rating", "gold": [EXAMPLE]}, "other_questions"),
        ({"task": "rating", "criteria": [{"name": "syntax", "kind": "pairwise"}]}, "`task`"),
    ],
)
def test_settings_that_do_not_apply_are_refused(changes, message):
    with pytest.raises(QgevalError, match=message):
        StudySpec.parse({"name": "S", **PAIRWISE, **changes})


def test_what_needs_ratings_is_refused(launched, owner, project):
    study = launched(items_table(1), **PAIRWISE, ratings_per_item=1)
    fill(study)
    with pytest.raises(QgevalError, match="is for ratings"):
        reports.start_report(owner, study, {"mixed_model": True})
    with pytest.raises(QgevalError, match="Other goals need ratings"):
        power_plans.start_plan(owner, lifecycle.clone_study(owner, study), {"goal": "best"})
    assert not power_plans.pilots_for(lifecycle.create_study(owner, project, {"name": "Next"}))
