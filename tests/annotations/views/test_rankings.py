"""Best-worst and ranking studies on the raters' pages, with no script."""

from collections import Counter, defaultdict
from itertools import combinations

import pytest

import qgeval
from annotations.domain.results import dashboard, export
from annotations.domain.studies import launch, lifecycle
from annotations.domain.studies.simulation import simulate_study
from tests.annotations.domain.studies.test_comparison_tasks import EXAMPLE, questions
from tests.bot import Bot, exported, items_table

SETTINGS = {"criteria": ["quality"], "feedback": False}
TASKS = ["best_worst", "ranking"]


def answer(bot, *choices):
    return bot.submit(**dict(zip(bot.criteria, choices, strict=True)))


def answer_carefully(bot, task):
    def fault(text):
        is_intact = text.startswith("What is asked in way") or text == "What fell?"
        return "attention check" not in text, not is_intact, text

    shown = questions(bot)
    best_first = sorted(shown, key=fault)
    if task == "ranking":
        return answer(bot, *(1 + best_first.index(text) for text in shown))
    return answer(bot, 1 + shown.index(best_first[0]), 1 + shown.index(best_first[-1]))


def rankings(study, folder):
    """For each judgement that counts, the systems in the order shown, with their places."""
    found = defaultdict(dict)
    for row in exported(study, folder, "rankings.csv"):
        if row["counts"] == "true":
            found[row["task_id"], row["rater"]][row["system"]] = row["place"]
    return list(found.values())


@pytest.mark.parametrize("task", TASKS)
def test_places_orders_checks_and_agreement(launched, owner, task, tmp_path):
    checks = {"attention_checks": 1, "degraded_questions": 1, "repeats": 1, "gold": [EXAMPLE]}
    study = launched(items_table(2, "abcd"), task=task, ratings_per_item=1, **SETTINGS, **checks)
    study = launch.add_ratings(owner, study, count=1)
    for _ in range(2):
        bot = Bot(study).start()
        while bot.page.forms:
            answer_carefully(bot, task)
    middle = {"b": "2", "c": "3"} if task == "ranking" else {"b": "", "c": ""}
    found = rankings(study, tmp_path)
    assert found == [{"a": "1", "d": "4", **middle}] * 4
    came_first = Counter(pair for shown in found for pair in combinations(shown, 2))
    assert set(came_first.values()) == {2}
    for row in dashboard.describe_raters(study, list(dashboard.raters_of(study))):
        assert row["checks"] == {"attention": [1, 1], "degraded": [1, 1], "gold": [1, 1]}
        assert (row["agreement"], row["self_agreement"]) == (1, 1)


@pytest.mark.parametrize(("task", "tie"), [("best_worst", (0, 0)), ("ranking", (2, 2))])
def test_identical_questions_share_a_place(launched, task, tie, tmp_path):
    items = items_table(2, "abc")
    items["question"] = ["Same?", "Same?", "Other?", "All?", "All?", "All?"]
    study = launched(items, task=task, ratings_per_item=1, **SETTINGS)
    bot = Bot(study).start()
    assert sorted(questions(bot)) == ["Other?", "Same?"]
    assert "not one of the options" in answer(bot, 1, 3).text
    answer(bot, *tie)
    assert rankings(study, tmp_path) == [dict.fromkeys("abc", "1")] * 2


def test_the_best_cannot_be_the_worst_and_choices_come_back(launched):
    example = EXAMPLE | {"other_questions": ["What fell?", "Why?"]}
    study = launched(items_table(2, "abc"), task="best_worst", practice=[example], **SETTINGS)
    bot = Bot(study).start()
    assert "3 > 2 > 1" in answer(bot, 3, 1).text
    assert "We would choose as the best: 2." in bot.text
    first = bot.submit().address
    for choices in ((2, 2), (0, 1), (1, 0)):
        assert "Choose two different questions" in answer(bot, *choices).text
    for choices in (("3", "1"), ("0", "0"), ("x", "x")):
        answer(bot, *choices).open(first)
        assert tuple(bot.page.xpath("//main//input[@checked]/@value")) == choices


@pytest.mark.parametrize("task", ["pairwise", *TASKS])
def test_simulated_raters_prefer_the_better_question(owner, project, add_items, task):
    add_items(items_table(2, "abc"))
    draft = lifecycle.create_study(owner, project, {"name": "S", "task": task, **SETTINGS})
    draft = lifecycle.edit_study(owner, draft, {"attention_checks": 0, "feedback": True})
    study = simulate_study(owner, draft, lambda shown, _: -9 * int(shown.question.split()[5]))
    assert dashboard.agreement_so_far(study)[0]["raw_agreement"] == 1


@pytest.mark.parametrize("task", ["pairwise", "best_worst", "ranking"])
@pytest.mark.parametrize("has_twins", [False, True])
def test_the_dashboard_shows_the_agreement_that_the_report_does(
    owner, project, add_items, task, has_twins, tmp_path
):
    items = items_table(3, "abcdef" if has_twins else "abcd")
    if has_twins:
        questions = items.groupby("system")["question"]
        items.loc[items["system"] == "f", "question"] = questions.get_group("a").to_numpy()
    add_items(items)
    settings = {"name": "S", "task": task, "criteria": ["quality"], "attention_checks": 0}
    draft = lifecycle.create_study(owner, project, settings)
    study = simulate_study(owner, draft, lambda shown, _: int(shown.question.split()[5]) / 20)
    export.export_study(owner, study, tmp_path)
    report = qgeval.analyze(tmp_path / export.responses_file(study), resamples=200)
    expected = report.tables["agreement"].set_index("statistic")
    (row,) = dashboard.agreement_so_far(study)
    assert row["alpha_name"] == "nominal"
    assert row["alpha"] == pytest.approx(expected["estimate"]["alpha_nominal"])
    assert row["raw_agreement"] == pytest.approx(expected["estimate"]["raw_agreement"])
    assert row["questions"] == expected["n"]["alpha_nominal"]
    assert 0 < row["raw_agreement"] < 1
