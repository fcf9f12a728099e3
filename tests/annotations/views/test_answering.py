"""Studies in which raters answer the questions, through the plain forms."""

import json
import re
from collections import Counter

import pytest
from lxml import html

from annotations.domain.results.dashboard import agreement_so_far
from annotations.domain.results.reports import write_report
from annotations.domain.studies import lifecycle
from annotations.domain.team import adjudication
from annotations.models import Assignment
from qgeval.errors import QgevalError
from qgeval.languages import LANGUAGE_TAGS, read_language_file
from qgeval.specs.report import ReportSettings
from tests.annotator import Annotator, team_of
from tests.bot import Bot, exported, items_table

QUICK = ReportSettings(resamples=200, formats=("csv", "html"))


def quiz(passages=2):
    """The right option comes first, and is given by its letter."""
    items = items_table(passages)
    options = {"option_a": "A) " + items["answer"], "option_b": "B) red", "option_c": "C) blue"}
    return items.assign(answer="A", **options)


def options_of(bot):
    return bot.page.xpath("//main//*[contains(@class, 'answers')]//bdi/text()")


def number_of(bot, start):
    return next(at for at, text in enumerate(options_of(bot), 1) if text.startswith(start))


def test_the_protocol_goes_from_guesses_to_the_report(launched, tmp_path):
    def respond(bot):
        is_alpha = "way 0" in bot.heading
        if bot.criteria == ["guess"]:
            assert "says that" not in bot.seen[-1]
            return number_of(bot, "number" if is_alpha else "red")
        if bot.criteria == ["answer"]:
            assert "says that" in bot.text
            assert not bot.page.xpath("//mark | //*[@class='answer'] | //ol")
            return number_of(bot, "number") if is_alpha or "passage 0" in bot.heading else 0
        if bot.criteria:
            assert bot.page.xpath("string(//*[@class='answer'])").startswith("number")
        return 4

    study = launched(quiz(), protocol="multiple_choice", ratings_per_item=2)
    for _ in range(2):
        Bot(study).start().finish(respond)
    live = {row["measure"]: (row["mean"], row["alpha_name"]) for row in agreement_so_far(study)}
    assert (live["guessability"], live["accuracy"]) == ((0.5, "interval"), (0.75, "interval"))
    shares = write_report(study, QUICK, tmp_path).answers.set_index(["measure", "system"])
    assert shares["estimate"].to_dict() == {
        ("guessability", "alpha"): 1,
        ("guessability", "beta"): 0,
        ("accuracy", "alpha"): 1,
        ("accuracy", "beta"): 0.5,
    }
    beta = shares.loc["accuracy", :].loc["beta"]
    assert [beta["chance"], beta["unanswerable"]] == pytest.approx([1 / 3, 0.5])


def test_the_protocol_is_chosen_on_the_design_page(owner, project, signed_in):
    draft = lifecycle.create_study(owner, project, {"name": "Quiz", "language": "pt"})
    page = html.fromstring(signed_in.get(f"/studies/{draft.pk}/design/").text)
    (form,) = page.xpath("//form[select[@name='protocol']]")
    values = {"seen": form.fields["seen"], "protocol": "multiple_choice"}
    page = html.fromstring(signed_in.post(form.action, values, follow=True).text)
    titles = page.xpath("//*[@class='entry']/div/b/text()")
    assert titles == ["Palpite", "Resposta", "Clareza", "Distratores"]


def test_a_pairwise_design_offers_only_what_it_can_use(owner, project, signed_in):
    draft = lifecycle.create_study(owner, project, {"name": "Pairs", "task": "pairwise"})
    page = html.fromstring(signed_in.get(f"/studies/{draft.pk}/design/").text)
    assert "multiple_choice" not in page.xpath("//select[@name='protocol']/option/@value")
    offered = page.xpath("//select[@name='preset']/option/@value")
    assert "quality" in offered
    edited = lifecycle.edit_study(owner, draft, {"criteria": offered})
    assert list(edited.spec.comparing) == offered


def test_each_rater_has_an_order_of_their_own_which_a_reload_keeps(launched):
    study = launched(quiz(1).head(1), criteria=["answer"], ratings_per_item=30)
    places = Counter()
    for _ in range(30):
        bot = Bot(study).start()
        places[number_of(bot, "number")] += 1
    assert set(places) == {1, 2, 3}
    assert options_of(bot) == options_of(bot.open(bot.address))
    assert sorted(options_of(bot)) == ["blue", "number0", "red"]


def test_going_back_shows_the_choice_and_not_whether_it_was_right(launched):
    bot = Bot(launched(quiz(1), criteria=["answer"])).start()
    first, chosen = bot.address, number_of(bot, "red")
    bot.rate(chosen).open(first)
    assert bot.page.xpath("//input[@checked]/@value") == [str(chosen)]
    after_wrong = bot.seen[-1]
    bot.rate(number_of(bot, "number")).open(first)
    differing = r' checked|name="_version" value="\w+"'
    assert re.sub(differing, "", bot.seen[-1]) == re.sub(differing, "", after_wrong)
    assert "not one of the options" in bot.rate(4).text


def test_a_guess_cannot_be_refused(launched):
    bot = Bot(launched(quiz(1), criteria=["guess"])).start()
    assert "not one of the options" in bot.rate(0).text


def test_without_options_answers_are_typed_and_then_marked(launched, tmp_path):
    study = launched(items_table(1, ["alpha"]), criteria=["guess", "answer"], ratings_per_item=1)
    bot = Bot(study).start()
    assert "number0" not in bot.seen[-1]
    assert "Please type an answer" in bot.submit().text
    bot.submit(**{"guess-text": "Seven"}).submit().submit(**{"answer-1": "is number0"}).submit()
    given = {row["criterion"]: json.loads(row["value"]) for row in exported(study, tmp_path)}
    assert given["guess"] == {"by": "typed", "text": "Seven", "f1": 0, "right": False}
    marked = {"by": "span", "text": "is number0", "start": 31, "end": 41}
    assert given["answer"] == marked | {"f1": 0.6667, "right": True}


def test_questions_without_a_passage_are_not_guessed_and_share_one_lock(launched):
    bot = Bot(launched(quiz(3).drop(columns="context"), protocol="multiple_choice")).start()
    screens = []
    bot.finish(lambda bot: screens.append(bot.criteria) or 1)
    assert screens[:7] == [["answer"]] * 6 + [[]]


@pytest.mark.parametrize(("is_careful", "passed"), [(True, 1), (False, 0)])
def test_attention_checks_gold_and_practice(launched, is_careful, passed):
    example = {"question": "Which is warm?", "options": ["red", "blue"], "answer": "A"}
    example["expected"] = {"answer": ["right"]}
    checks = {"attention_checks": 1, "gold": [example], "practice": [example]}
    bot = Bot(launched(quiz(1), criteria=["answer", "clarity"], **checks)).start()

    def respond(bot):
        if bot.criteria != ["answer"]:
            return 3
        told = bot.heading.partition("your answer: ")[2] or "red"
        return number_of(bot, told) if is_careful else 0

    feedback = "what we expected" if is_careful else "We would choose: red."
    assert feedback in bot.rate(respond(bot)).text
    bot.finish(respond)
    assert Assignment.objects.get().quality["checks"] == {
        "attention": [passed, 1],
        "gold": [passed, 1],
    }


@pytest.mark.parametrize(
    ("items", "settings", "message"),
    [
        (quiz().assign(answer="1"), {}, "4 of the items.* neither one of its options"),
        (quiz().assign(answer=""), {}, "has no answer"),
        (items_table(1), {}, "no item has options"),
        (quiz(), {"gold": [{"question": "Q", "expected": {"answer": ["right"]}}]}, "no answer"),
        (quiz(), {"gold": [{"question": "Q", "expected": {"answer": [2]}}]}, "expect right or"),
        (quiz(), {"task": "pairwise", "criteria": ["answer"]}, "cannot compare"),
    ],
)
def test_what_could_not_be_scored_is_refused(launched, items, settings, message):
    with pytest.raises(QgevalError, match=message):
        launched(items, protocol="multiple_choice", **settings)


def test_adjudication_leaves_accuracy_as_the_annotators_answered(
    launched, owner, signed_in, tmp_path
):
    items = quiz(1).head(2).drop(columns="context")
    study = launched(items, criteria=["answer", "clarity"], **team_of("Ana", "Omar"))
    for name, option, clarity in (("Ana", "number", 1), ("Omar", "red", 5)):
        annotator = Annotator(study, name).start()
        while annotator.has_task:
            if options_of(annotator):
                annotator.rate(number_of(annotator, option))
            elif annotator.page.xpath("//input[@name='clarity']"):
                annotator.rate(clarity if annotator.heading == items["question"][0] else 3)
            else:
                annotator.submit()
    (task,) = adjudication.tasks_to_review(owner, study, "unsettled")
    page = html.fromstring(signed_in.get(f"/adjudications/{task.pk}/").text)
    assert "red (wrong)" in page.text_content()
    assert not page.xpath("//input[@name='answer']")
    adjudication.record_responses(owner, task, {}, like="Ana")
    finals = [row for row in exported(study, tmp_path) if row["rater"] == "final"]
    assert [row["criterion"] for row in finals] == ["clarity"]
    assert set(write_report(study, QUICK, tmp_path / "report").answers["estimate"]) == {0.5}


def test_a_scale_of_ones_own_may_be_named_answer(launched):
    study = launched(criteria=[{"name": "answer", "definition": "Good?", "labels": ["No", "Yes"]}])
    assert (study.spec.by_name["answer"].kind, study.spec.by_name["answer"].hides) == ("scale", ())


@pytest.mark.parametrize("language", LANGUAGE_TAGS)
def test_each_language_has_the_wording(language):
    wording = read_language_file(language, "answering")
    assert wording.keys() == read_language_file("en", "answering").keys()
    assert "{value}" in wording["attention_check"]
