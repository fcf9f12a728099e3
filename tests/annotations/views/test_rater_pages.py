import re

import pytest

from annotations.domain.rating.wording import default_wording
from annotations.domain.results import dashboard, reports
from annotations.domain.studies import invitations, lifecycle
from annotations.models import Assignment, Rater, Step
from qgeval.errors import QgevalError
from qgeval.languages import LANGUAGE_TAGS
from qgeval.specs.criteria import presets
from tests.bot import Bot, exported, items_table
from worker.tasks import run_job

QUIZ = [{"question": "Use what?", "options": ["The passage", "Memory"], "correct": "The passage"}]
EXAMPLE = {
    "context": "Rain fell all Monday.",
    "answer": "Monday",
    "question": "When rain fell did?",
    "expected": {"fluency": [1, 2]},
}


def careful(bot):
    if asked := re.search(r"Choose (\d) on every scale", bot.heading):
        return asked[1]
    in_order = re.fullmatch(r"What is asked in way \d about passage (\d)\?", bot.heading)
    return 4 if in_order and f"Passage {in_order[1]}" in bot.text else 1


def test_every_answer_of_every_page_is_exported(launched, tmp_path):
    study = launched(
        criteria=["fluency"],
        comprehension=QUIZ,
        questionnaire=[
            {"question": "First language?", "options": ["English", "Other"], "required": True},
            {"question": "Your job?"},
        ],
        practice=[EXAMPLE | {"feedback": "The words are out of order."}],
    )
    bot = Bot(study).start()
    assert "try once more" in bot.submit(q1=1).text
    assert bot.submit(q1=0).submit(q2="Baker").response.status_code == 400
    assert bot.submit(q1=1).heading == EXAMPLE["question"]
    assert "We would choose: 1, 2." in bot.rate(5).text
    assert "out of order" in bot.text
    bot.submit()
    while bot.criteria:
        bot.rate()
    assert bot.submit(feedback="All clear").code
    answers = [(row["page"], row["answer"]) for row in exported(study, tmp_path, "answers.csv")]
    assert answers == [
        ("consent", "yes"),
        ("comprehension-1", "Memory"),
        ("comprehension-2", "The passage"),
        ("questionnaire", "Other"),
        ("questionnaire", "Baker"),
        ("practice-1", "5"),
        ("feedback", "All clear"),
    ]


def test_two_failed_attempts_end_the_study_and_a_double_click_is_one(launched):
    study = launched(comprehension=QUIZ, ratings_per_item=1)
    bot = Bot(study).start()
    for _ in range(2):
        bot.client.post(bot.home, {"_page": "comprehension-1", "q1": 1})
    assert bot.open(f"{bot.home}1/").heading == "Check your understanding"
    assert bot.submit(q1=1).heading == "The study ends here"
    assert not bot.code
    assert Bot(study).page.forms


def test_checks_and_repeats_measure_the_rater_and_enter_no_result(launched, tmp_path):
    checks = {"attention_checks": 2, "degraded_questions": 2, "repeats": 3, "gold": [EXAMPLE]}
    study = launched(criteria=["fluency"], **checks)
    Bot(study).start().finish(careful)
    Bot(study).start().finish(5)
    careless, good = dashboard.describe_raters(study, list(dashboard.raters_of(study)))
    assert good["checks"] == {"attention": [2, 2], "degraded": [2, 2], "gold": [1, 1]}
    assert careless["checks"] == {"attention": [0, 2], "degraded": [0, 2], "gold": [0, 1]}
    assert (careless["straight_lining"], careless["self_agreement"]) == (1, 1)
    assert careless["agreement"] == 0
    reasons = [row["reason"] for row in exported(study, tmp_path) if row["rater"] == "r1"]
    assert sorted(reasons) == [""] * 10 + ["quality check"] * 5 + ["repeat"] * 3


def test_stopping_frees_the_place_and_keeps_the_ratings(launched, tmp_path):
    study = launched(ratings_per_item=1)
    bot = Bot(study).start().rate()
    assert bot.open(f"{bot.home}leave/").submit(stop="").heading == "You have stopped"
    assert {row["reason"] for row in exported(study, tmp_path)} == {"workload not finished"}
    assert Bot(study).page.forms


def test_withdrawing_erases_all_but_the_payment_record(launched, owner, tmp_path):
    study = launched(recruiting={"panel": "generic"})
    bot = Bot(study, "?participantId=P1").start().finish()
    Bot(study, "?participantId=P2").start().finish()
    report = reports.start_report(owner, study, {"formats": ["csv", "bundle"], "resamples": 200})
    run_job(report.job_id)
    assert bot.open(f"{bot.home}leave/").submit(withdraw="").heading == "You have withdrawn"
    rater = Rater.objects.get(panel_id="P1")
    assert rater.finished_at
    assert not Step.objects.filter(assignment__rater=rater).exists()
    assert not Assignment.objects.filter(rater=rater).exists()
    assert {row["rater"] for row in exported(study, tmp_path)} == {"r2"}
    report.refresh_from_db()
    assert report.outdated
    assert report.files == []


def test_a_generic_panel_gets_its_id_and_code_back_and_exports_get_neither(launched, tmp_path):
    address = "https://panel.example/done?who={id}&code={code}"
    settings = {"panel": "generic", "id_parameter": "response_id", "return_url": address}
    study = launched(recruiting=settings)
    for query in ("", "?response_id={{id}}", "?participantId=P1"):
        assert Bot(study, query).response.status_code == 403
    started = Bot(study, "?response_id=a%2Bb@c").start().rate()
    bot = Bot(study, "?response_id=a%2Bb@c")
    assert bot.address == started.address
    assert bot.finish().code == study.codes["finished"]
    back = f"https://panel.example/done?who=a%2Bb%40c&code={bot.code}"
    assert bot.page.xpath("//main//a/@href") == [back]
    exported(study, tmp_path)
    assert not any("b@c" in path.read_text() for path in tmp_path.iterdir())


def test_raters_of_earlier_studies_can_be_kept_out(launched):
    Bot(launched(recruiting={"panel": "generic"}), "?participantId=P1").start()
    study = launched(recruiting={"panel": "generic", "keep_out_earlier_raters": True})
    assert Bot(study, "?participantId=P1").heading == "You have already taken part"
    assert Bot(study, "?participantId=P2").start().criteria


def test_an_invitation_admits_one_rater(launched, owner):
    study = launched(recruiting={"panel": "invitations"})
    invitations.invite(owner, study, ["Ana", "Ana ", "سارة"])
    links = invitations.invitation_links(owner, study)
    assert list(links) == ["Ana", "سارة"]
    query = "?" + links["Ana"].partition("?")[2]
    assert Bot(study, "?invitation=guess").response.status_code == 403
    assert Bot(study, query).start().finish().code == Bot(study, query).code
    assert Rater.objects.count() == 1


def test_wording_can_be_edited_until_launch_and_never_after(launched, owner):
    study = launched(wording={"title": "Olá {0} {minutes.__class__}", "consent": "{minutes} min"})
    bot = Bot(study)
    assert bot.heading == "Olá {0} {minutes.__class__}"
    assert f"{study.minutes} min" in bot.text
    assert study.settings["wording"].keys() == default_wording("en").keys()
    with pytest.raises(QgevalError, match="frozen"):
        lifecycle.edit_study(owner, study, {"wording": {}})


@pytest.mark.parametrize("language", LANGUAGE_TAGS)
def test_each_language_has_all_the_wording_and_presets(language):
    def placeholders(wording):
        return {key: sorted(re.findall(r"{\w+}", text)) for key, text in wording.items()}

    def lengths(criteria):
        return {name: len(getattr(criterion, "labels", ())) for name, criterion in criteria.items()}

    assert placeholders(default_wording(language)) == placeholders(default_wording("en"))
    assert lengths(presets(language)) == lengths(presets("en"))


def send_again(bot, page, **entries):
    """From a tab that still shows an earlier page."""
    bot.address, bot.page = bot.home, page
    return bot.submit(**entries)


def test_feedback_from_a_stale_tab_is_kept_and_a_double_click_adds_nothing(launched, tmp_path):
    study = launched(items_table(1), criteria=["fluency"])
    bot = Bot(study).start().rate().rate()
    last_page = bot.page
    bot.submit()
    for text in ("Too long", "Too long", "", "And one typo"):
        assert "out of date" not in send_again(bot, last_page, feedback=text).text
    rows = exported(study, tmp_path, "answers.csv")
    assert [row["answer"] for row in rows[1:]] == ["Too long", "And one typo"]
    for number in range(5):
        send_again(bot, last_page, feedback=f"More {number}")
    assert "out of date" in bot.text
    bot.open(f"{bot.home}leave/").submit(withdraw="")
    assert "out of date" in send_again(bot, last_page, feedback="Late").text


def test_other_answers_from_a_stale_tab_are_refused_with_a_word(launched):
    bot = Bot(launched(questionnaire=[{"question": "Your age?"}])).start()
    questionnaire = bot.page
    bot.submit(q1="30")
    assert "out of date" not in send_again(bot, questionnaire, q1="30").text
    assert "out of date" in send_again(bot, questionnaire, q1="31").text
