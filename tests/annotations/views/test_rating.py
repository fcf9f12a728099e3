import re
from collections import Counter

import pytest
from django.test import Client

from annotations.domain.studies import launch, lifecycle
from annotations.models import Assignment, Rater, Study
from annotations.views.templating import direction
from tests.bot import Bot, exported, items_table

FIVE = ["fluency", "relevance", "answerability", "coherence", "syntax"]


def item(question, context="The tower was built in 1874.", answer="1874", **more):
    base = {"input_id": "1", "system": "alpha", "context": context, "answer": answer}
    return base | {"question": question} | more


def values(study, folder, *columns):
    return [tuple(row[name] for name in columns) for row in exported(study, folder)]


def test_three_raters_finish_with_cookies_off_and_get_their_own_codes(launched, tmp_path):
    study = launched()
    codes = {Bot(study).start().finish(value).code for value in (1, 2, 5)}
    assert len(codes - {""}) == 3
    rows = values(study, tmp_path, "rater", "value", "counts")
    assert Counter(rows) == {(f"r{n}", v, "true"): 50 for n, v in ((1, "1"), (2, "2"), (3, "5"))}


def test_opening_the_link_and_declining_create_nothing(launched):
    bot = Bot(launched())
    assert bot.submit(decline="").heading == "You have not joined the study"
    assert not Rater.objects.exists()


def test_consenting_twice_is_one_rater(launched):
    bot = Bot(launched())
    address, form = bot.address, dict(bot.page.forms[0].form_values())
    assert bot.client.post(address, form).url == Client().post(address, form).url
    assert Rater.objects.count() == 1


def test_with_cookies_the_link_leads_back_to_the_work(launched):
    study = launched()
    bot = Bot(study, cookies=True).start().rate()
    reached = bot.address
    assert bot.open(f"/s/{study.slug}/").address == reached


def test_a_forged_token_or_ticket_is_refused(launched):
    study = launched()
    assert Bot(study).submit(ticket="made-up").response.status_code == 403
    bot = Bot(study).start()
    assert bot.client.get(f"/r/{Rater.objects.get().key}.forged/1/").status_code == 404
    assert bot.client.get(f"{bot.home}{10**30}/").status_code == 404


def test_raters_see_no_system_reference_or_id(launched):
    bot = Bot(launched(attention_checks=2)).start().finish()
    assert not re.search(r"alpha|beta|Hidden reference|\bin\d|Study\b", "".join(bot.seen))


def test_a_passage_stays_while_its_questions_come_in_an_order_of_the_raters_own(launched):
    study = launched(items_table(3, "abcdef"))
    orders = []
    for _ in range(3):
        bot, order = Bot(study).start(), []
        while bot.criteria:
            assert bot.page.xpath("//main//mark/text()") == [f"number{bot.heading[-2]}"]
            order.append(bot.heading)
            bot.rate()
        passages = [question[-2] for question in order]
        assert [len(set(passages[at : at + 6])) for at in (0, 6, 12)] == [1, 1, 1]
        orders.append(tuple(order))
    assert len(set(orders)) == 3


def test_identical_questions_are_rated_once_and_shared(launched, tmp_path):
    items = [item("When?"), item("When?", system="beta"), item("Why?", system="gamma")]
    study = launched(items, criteria=["fluency"], ratings_per_item=1)
    Bot(study).start().finish(lambda bot: 5 if bot.heading == "When?" else 1)
    rows = {
        system: rest for system, *rest in values(study, tmp_path, "system", "value", "question_id")
    }
    assert Assignment.objects.get().length == 2
    assert rows["alpha"] == rows["beta"]
    assert (rows["beta"][0], rows["gamma"][0]) == ("5", "1")


def test_a_changed_rating_is_one_value_with_its_history(launched, tmp_path):
    study = launched([item("When?")], criteria=["fluency"], ratings_per_item=1)
    bot = Bot(study).start()
    first = bot.address
    bot.rate(2)
    assert dict(bot.open(first).page.forms[0].form_values())["fluency"] == "2"
    bot.rate(4).open(first).rate(4).finish()
    assert values(study, tmp_path, "value", "earlier_values") == [("4", "2")]


@pytest.mark.parametrize("wrong", ["99", "0", "2.5", "٣", "", ["2", "4"]])
def test_a_value_off_the_scale_is_refused_and_the_other_answers_stay(launched, tmp_path, wrong):
    study = launched()
    bot = Bot(study).start().rate(4, syntax=wrong, _comment="Hmm")
    assert bot.response.status_code == 400
    assert bot.page.xpath("//fieldset[p[@class='error']]/@name") == ["_syntax"]
    kept = dict(bot.page.forms[0].form_values())
    assert kept == dict.fromkeys(FIVE[:4], "4") | {"_comment": "Hmm", "_version": ""}
    assert exported(study, tmp_path) == []


def test_a_stale_tab_writes_only_to_its_own_question(launched, tmp_path):
    study = launched(criteria=["fluency"])
    bot = Bot(study).start()
    stale, question = bot.address, bot.heading
    bot.rate(1).rate(1)
    bot.client.post(stale, {"fluency": 5})
    assert bot.client.post(f"{bot.home}9/", {"fluency": 5}).url == bot.home
    rows = {row[:2]: row[2] for row in values(study, tmp_path, "input_id", "system", "value")}
    own = (f"in{question[-2]}", ["alpha", "beta"][int(question.split()[5])])
    assert rows.pop(own) == "5"
    assert list(rows.values()) == ["1"]


def test_markup_stays_text_also_inside_the_highlight(launched):
    text = "Is </form> a <b>tag & is 2<3? <hl>"
    bot = Bot(launched([item(text, context=f"Before {text} after", answer=text)])).start()
    assert bot.heading == text
    assert bot.page.xpath("//main//mark/text()") == [text]


def test_cannot_judge_comments_and_broken_items_are_exported(launched, tmp_path):
    study = launched([item("When?")], criteria=["fluency", "syntax"], ratings_per_item=1)
    Bot(study).start().rate(3, syntax="x", _comment="=cmd()", _broken="on").finish()
    assert values(study, tmp_path, "value", "reason", "comment", "broken") == [
        ("3", "", "'=cmd()", "true"),
        ("", "cannot judge", "'=cmd()", "true"),
    ]


def test_coherence_is_not_asked_of_an_item_without_an_answer(launched, tmp_path):
    study = launched([item("When?", answer="")], ratings_per_item=1)
    bot = Bot(study).start()
    assert "coherence" not in bot.criteria
    bot.finish()
    assert ("coherence", "not applicable") in values(study, tmp_path, "criterion", "reason")


@pytest.mark.parametrize("points", [2, 7, 11])
def test_scales_of_any_length(launched, tmp_path, points):
    own = {"name": "wit", "definition": "Is it witty?", "labels": ["No", "Yes"], "points": points}
    study = launched([item("When?")], criteria=[own | {"low": 0}], ratings_per_item=1)
    bot = Bot(study).start()
    assert bot.page.xpath("//input[@name='wit']/@value") == [*map(str, range(points)), "x"]
    bot.finish(points - 1)
    assert values(study, tmp_path, "criterion", "value") == [("wit", str(points - 1))]


def test_what_a_criterion_hides_is_not_sent_before_its_pass_is_locked(launched, tmp_path):
    items = [item("When?"), item("What year?", system="beta")]
    study = launched(items, protocol="sankar", ratings_per_item=1)
    bot = Bot(study).start()
    first = bot.address
    assert bot.criteria == ["quality"]
    bot.rate(2)
    ahead = bot.client.post(bot.address, {"quality": 2}, headers={"X-Have-Screen": "2"})
    bot.open(f"{bot.home}4/")
    assert bot.heading == "Ready for the next part?"
    assert not re.search("1874|tower", "".join(bot.seen) + ahead.content.decode())
    assert bot.submit().criteria == ["coherence"]
    assert "The tower was built" in bot.text
    bot.client.post(first, {"quality": 5})
    bot.finish(4)
    assert set(values(study, tmp_path, "criterion", "value")) == {
        ("quality", "2"),
        ("coherence", "4"),
    }


def test_criteria_after_a_failed_one_are_recorded_as_not_asked(launched, tmp_path):
    study = launched([item("When?")], protocol="cascade", ratings_per_item=1)
    bot = Bot(study).start()
    assert bot.submit(well_formed=3).response.status_code == 400
    bot.submit(well_formed=3, relevant=1, answer_valid=3).finish()
    assert values(study, tmp_path, "value", "reason") == [("3", ""), ("1", ""), ("", "not asked")]


def test_a_question_that_fails_the_hidden_pass_does_not_come_again(launched, tmp_path):
    gate = {"name": "well_formed", "hides": ["passage", "answer"], "pass_mark": 3}
    criteria = [gate, {"name": "relevant", "requires": "well_formed"}]
    items = [item(text, system=text) for text in ("Bad one", "Good one?", "Bad two")]
    study = launched(items, criteria=criteria, ratings_per_item=1)
    Bot(study).start().finish(
        lambda bot: (
            1 if "Bad" in bot.heading else 1 + len(bot.criteria) + (bot.criteria == ["well_formed"])
        )
    )
    rows = values(study, tmp_path, "system", "criterion", "reason")
    assert {system for system, _, reason in rows if reason == "not asked"} == {"Bad one", "Bad two"}
    assert ("Good one?", "relevant", "") in rows
    assert Assignment.objects.get().length == 5


def test_a_preview_is_the_raters_own_pages_and_leaves_no_trace(owner, project, add_items):
    add_items()
    draft = lifecycle.create_study(owner, project, {"name": "Draft", "ratings_per_item": 1})
    previewed = Bot(launch.preview_study(owner, draft))
    assert "Nothing that you enter here counts" in previewed.seen[0]
    previewed.start().finish()
    study = launch.launch_study(owner, draft)
    assert list(Study.objects.all()) == [study]
    assert not Rater.objects.exists()
    assert len(Bot(study).start().finish().seen) == len(previewed.seen)


def test_an_arabic_study_is_right_to_left_and_stores_the_same_numbers(launched, tmp_path):
    question = "NASA متى تأسست في 1958؟"
    study = launched([item(question)], language="ar", criteria=["fluency"], ratings_per_item=1)
    bot = Bot(study).start()
    assert bot.page.xpath("/html/@dir | //main//h1/@dir") == ["rtl", "rtl"]
    assert bot.page.xpath("//label[span='طبيعي تمامًا']/input/@value") == ["5"]
    assert direction(question) == "rtl"
    assert direction("מה בירת צרפת?") == "rtl"
    assert direction("What does the word سلام mean in English?") == "ltr"


def test_an_unknown_is_not_recorded_as_a_failure(launched, tmp_path):
    study = launched([item("When?", answer="")], protocol="cascade", ratings_per_item=2)
    Bot(study).start().submit(well_formed="x").finish()
    Bot(study).start().submit(well_formed=1).finish()
    assert [reason for (reason,) in values(study, tmp_path, "reason")] == [
        *("cannot judge", "not applicable", "not applicable"),
        *("", "not asked", "not applicable"),
    ]


def test_no_single_key_passes_the_attention_checks(launched):
    study = launched(protocol="cascade", attention_checks=2, ratings_per_item=2)
    for value in (1, 2):
        Bot(study).start().finish(value)
    assert [one.quality["checks"]["attention"] for one in Assignment.objects.all()] == [[1, 2]] * 2


def test_questions_that_differ_only_invisibly_are_one(launched):
    texts = ("Quando é?", "Quando e\u0301? ")
    assert launched([item(text, system=str(n)) for n, text in enumerate(texts)]).tasks.count() == 1


def test_a_shared_browser_lets_the_next_person_start(launched):
    study = launched(questions_per_rater=6)
    bot = Bot(study, cookies=True).start().finish()
    first = bot.code
    assert bot.open(f"/s/{study.slug}/").heading == "You have already taken part"
    assert bot.open(f"/s/{study.slug}/?new").start().finish().code not in ("", first)


def test_a_launched_studys_preview_shows_what_was_frozen(launched, owner, add_items):
    study = launched()
    add_items(items_table(systems=["gamma"]).assign(question="Added later?"))
    assert "Added later" not in "".join(
        Bot(launch.preview_study(owner, study)).start().finish().seen
    )
