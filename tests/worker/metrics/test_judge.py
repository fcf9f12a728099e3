import pytest
import torch

from harness import plain_metrics
from qgeval.judging import REPLY_TOKENS, judge_prompt, read_rating
from qgeval.specs.criteria import presets
from qgeval.specs.scoring import ScoringSettings
from tests.worker.metrics.examples import FILLER, PASSAGE, item
from worker.metrics.results import Score
from worker.metrics.scoring import Scorer

UNUSABLE = "the judge's reply was not a point of the scale"


def replies(*queued):
    """The queued replies first, and then "4"."""
    remaining = iter(queued)
    return lambda prompt: next(remaining, "4")


def judge(*criteria):
    return Scorer(ScoringSettings(metrics="judge", judge="endpoint:fake", criteria=criteria))


def test_each_criterion_is_a_model_labelled_column(service):
    service.reply = replies()
    scorer = judge("fluency", "coherence")
    items = [item("Who?", "SECRET", system="SECRET"), item("Who?", answer=""), item("")]
    empty = Score(None, "the question is empty")
    assert scorer.score(items) == {
        "judge_fluency": [Score(4), Score(4), empty],
        "judge_coherence": [Score(4), Score(None, "no answer"), empty],
    }
    assert [info.model_labelled for info in scorer.infos.values()] == [True, True]
    assert len(service.prompts) == 3
    assert "SECRET" not in "".join(service.prompts)


def test_a_busy_service_is_asked_again_and_a_rating_only_once(service):
    service.reply = replies((429, {}), (503, {}), "2")
    for _ in range(2):
        assert judge("fluency").score([item("Who?")] * 2) == {"judge_fluency": [Score(2)] * 2}
    assert len(service.prompts) == 3


def test_new_wording_is_a_new_signature_and_a_new_request(service):
    scorers = [judge("fluency"), judge({"name": "fluency", "definition": "Does it flow?"})]
    for scorer in scorers:
        scorer.score([item("Who?")])
    assert len({scorer.infos["judge_fluency"].signature for scorer in scorers}) == 2
    assert "Does it flow?" in service.prompts[1]


@pytest.mark.parametrize(("reply", "note"), [("", UNUSABLE), ((400, {}), "refused the request")])
def test_an_unusable_reply_is_a_missing_score_until_the_next_run(service, reply, note):
    service.reply = replies(reply)
    (found,) = judge("fluency").score([item("Who?")])["judge_fluency"]
    assert found.value is None
    assert note in found.note
    assert judge("fluency").score([item("Who?")]) == {"judge_fluency": [Score(4)]}


def test_a_local_judge_says_what_transformers_says(score):
    name, criterion = "google/flan-t5-base", presets("en")["relevance"]
    tokenizer, model = plain_metrics.load(name, "AutoModelForSeq2SeqLM")
    question = "Who built the lighthouse?"
    inputs = tokenizer(
        judge_prompt(criterion, question, PASSAGE, "Marta Reis"), return_tensors="pt"
    )
    with torch.inference_mode():
        output = model.generate(**inputs, max_new_tokens=REPLY_TOKENS)[0]
    expected = read_rating(tokenizer.decode(output, skip_special_tokens=True), criterion)
    assert expected is not None
    found = score("judge", [item(question)], judge=name, criteria=[criterion])
    assert found == {"judge_relevance": [expected]}


@pytest.mark.parametrize("answer", ["Marta Reis", ""])
def test_a_long_passage_is_windowed_around_the_answer_or_the_question(service, answer):
    context = FILLER * 400 + PASSAGE + FILLER * 400
    judge("relevance").score([item("Who built the lighthouse?", context=context, answer=answer)])
    (prompt,) = service.prompts
    assert PASSAGE in prompt
    assert 15_000 < len(prompt) < 17_000
