"""A judge behind an endpoint, against a stand-in for the service."""

import json
import re
from math import log

import pandas as pd
import pytest
from click.testing import CliRunner
from jsonschema import validate

import qgeval
from qgeval.cli.score import score as score_command
from qgeval.reports.judge_files import read_answers
from qgeval.specs.judge import signed_scale
from qgeval.specs.scoring import ScoringSettings
from tests.worker.metrics.examples import FILLER, PASSAGE, item
from worker.metrics.judge.judge import NOT_ASKED, PASSAGE_CUT
from worker.metrics.judge.remote import CUT_OFF, UNREADABLE
from worker.metrics.results import Score
from worker.metrics.scoring import Scorer


def replies(*queued):
    """The queued replies first, and then "4"."""
    remaining = iter(queued)
    return lambda prompt: next(remaining, "4")


def judge(*criteria, **options):
    settings = {"metrics": "judge", "judge": "endpoint:fake", "criteria": criteria}
    return Scorer(ScoringSettings(**settings, **options))


def table(*questions, **columns):
    systems = list("abcde"[: len(questions)])
    shared = {"input_id": "1", "context": PASSAGE, "answer": "Marta Reis"}
    return pd.DataFrame({**shared, "system": systems, "question": questions, **columns})


def scored(items, **options):
    options.setdefault("criteria", ["fluency"])
    return qgeval.score(items, metrics="judge", judge="endpoint:fake", **options)


def with_probabilities(text, shares):
    """A completion as OpenAI gives it, in which each digit has these alternatives."""
    listed = [{"token": token, "logprob": log(share)} for token, share in shares.items()]
    content = [
        {"token": token, "logprob": 0, "top_logprobs": listed if token.isdigit() else listed[:1]}
        for token in re.findall(r"\d|\D+", text)
    ]
    return 200, {"choices": [{"message": {"content": text}, "logprobs": {"content": content}}]}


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


def test_whatever_changes_the_asking_changes_the_signature(service):
    scorers = [
        judge("fluency", "syntax"),
        judge({"name": "fluency", "definition": "Does it flow?"}),
        judge({"name": "fluency", "hides": "passage"}),
        judge("fluency", judge_rationale=True),
        judge("fluency", judge_prompt="Is {question} fluent?"),
        judge("fluency", judge_instructions="Be strict."),
        judge("fluency", judge_show="bloom"),
        judge("fluency", "syntax", judge_together=True),
        judge("fluency", "clarity", judge_together=True),
    ]
    assert len({scorer.infos["judge_fluency"].signature for scorer in scorers}) == len(scorers)
    assert judge("fluency").infos["judge_fluency"] == scorers[0].infos["judge_fluency"]


def test_an_unusable_reply_is_a_missing_score_and_can_be_read(service):
    broken_off = {"message": {"content": "It reads well.\nScore: 1"}, "finish_reason": "length"}
    by_question = {"A?": "3 or 4", "B?": (400, {}), "C?": (200, {"choices": [broken_off]})}
    service.reply = lambda prompt: by_question[prompt[-2:]]
    answers = scored(table(*by_question)).answers
    assert answers["value"].isna().all()
    assert list(answers["note"][::2]) == [UNREADABLE, CUT_OFF]
    assert "refused the request" in answers["note"][1]
    assert answers["rationale"][0] == "3 or 4"


def about_passages(*contexts):
    ids = [str(number) for number in range(len(contexts))]
    return pd.DataFrame({"input_id": ids, "context": contexts, "system": "a", "question": "Who?"})


@pytest.mark.parametrize("count", [2, 50])
@pytest.mark.parametrize(
    ("reply", "reason"),
    [((400, {}), "endpoint:fake refused the request (HTTP 400)"), ("I can't help.", UNREADABLE)],
)
def test_a_judge_that_never_answers_stops_early_and_fails(service, tmp_path, reply, reason, count):
    service.reply = lambda prompt: reply
    items = about_passages(*(f"{PASSAGE} {number}" for number in range(count)))
    result = scored(items)
    assert result.judge_failure == f"The judge gave no usable answer, as {reason}."
    assert len(service.prompts) == min(count, 20)
    assert result.missing["judge_fluency", NOT_ASKED] == max(0, count - 20)
    assert len(service.probes) <= 2
    items.to_csv(tmp_path / "items.csv", index=False)
    arguments = [str(tmp_path / "items.csv"), "--out", str(tmp_path / "scores.csv")]
    arguments += ["--metrics", "length,judge", "--judge", "endpoint:fake", "--criteria", "fluency"]
    run = CliRunner().invoke(score_command, arguments)
    assert (run.exit_code, run.stderr) == (1, f"Error: {result.judge_failure}\n")
    assert len(pd.read_csv(tmp_path / "scores.csv")) == count


@pytest.mark.parametrize("choices", [[], [{"finish_reason": "content_filter: OTHER"}]])
def test_filtered_passages_do_not_keep_the_judge_from_the_others(service, choices):
    service.reply = lambda prompt: (200, {"choices": choices}) if "Banned" in prompt else "4"
    result = scored(about_passages(*(f"Banned {number}" for number in range(60)), PASSAGE))
    assert list(result.scores["judge_fluency"].dropna()) == [4]
    assert not result.judge_failure


def test_a_judge_with_a_stored_answer_goes_on(service):
    contexts = [f"{PASSAGE} {number}" for number in range(40)]
    service.reply = lambda prompt: "4"
    scored(about_passages(contexts[34]))
    service.reply = lambda prompt: (400, {})
    result = scored(about_passages(*contexts))
    assert result.scores["judge_fluency"].dropna().to_dict() == {34: 4}
    assert (result.judge_failure, len(service.prompts)) == ("", 40)


def test_a_talkative_judge_is_given_room_and_soon_asked_only_once(service):
    def talks(body):
        prompt = body["messages"][-1]["content"]
        cut_off = {"message": {"content": "The grammar is"}, "finish_reason": "length"}
        return "Passage" in prompt and body["max_tokens"] < 500 and (200, {"choices": [cut_off]})

    service.refuse = talks
    service.reply = lambda prompt: 'The grammar is right.\n{"score": 4}'
    for _ in range(2):
        assert list(scored(table("A?", "B?", "C?")).scores["judge_fluency"]) == [4] * 3
    assert (len(service.refused), len(service.prompts)) == (1, 3)


def test_the_command_takes_a_prompt_and_writes_the_rationales(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table("Who built {passage}?").to_csv("items.csv", index=False)
    template = 'Text: {passage}\r\nIs "{question}" good? {definition} Like {"a": 1}'
    (tmp_path / "prompt.txt").write_text(template, encoding="utf-8-sig")
    reply = {"reason": "=It is clear, não?", "score": 5}
    service.reply = lambda prompt: json.dumps(reply)
    arguments = "items.csv --metrics judge --judge endpoint:fake --criteria fluency"
    options = " --judge-prompt prompt.txt --judge-rationale"
    result = CliRunner().invoke(score_command, arguments + options)
    assert "answers are in scores.judge.csv" in result.output
    assert service.prompts[0].startswith(f'Text: {PASSAGE}\nIs "Who built {{passage}}?" good? Does')
    schema = service.requests[0][2]["response_format"]["json_schema"]["schema"]
    validate(reply, schema)
    assert schema["required"] == ["reason", "score"]
    assert list(pd.read_csv("scores.csv")["judge_fluency"]) == [5]
    (answer,) = read_answers(tmp_path / "scores.judge.csv").itertuples()
    assert (answer.response, answer.rationale) == ("5", reply["reason"])
    assert ",'=It" in (tmp_path / "scores.judge.csv").read_text().replace('"', "")

    CliRunner().invoke(score_command, "items.csv --metrics length")
    assert not (tmp_path / "scores.judge.csv").exists()


def test_a_service_without_structured_output_is_signed_so(service):
    refusal = {"error": {"message": "response_format is not supported", "param": "response_format"}}
    service.refuse = lambda body: (400, refusal) if "response_format" in body else None
    service.reply = lambda prompt: "It is stiff.\n\nScore: 3"
    result = scored(table("Who?"))
    assert "dropped:response_format" in result.infos["judge_fluency"].signature
    assert list(result.scores["judge_fluency"]) == [3]
    assert result.answers["rationale"][0].startswith("It is stiff.")


def test_scores_are_weighted_by_the_services_probabilities(service):
    text = '{"fluency": {"reason": "4 words", "score": 4}, "syntax": {"score": 5}}'
    service.refuse = lambda body: with_probabilities(text, {"4": 0.6, "5": 0.2, "x": 0.2})
    options = {"judge_weighted": True, "judge_together": True}
    result = scored(table("Who?"), criteria="fluency,syntax", **options)
    assert list(result.answers["value"]) == pytest.approx([4.25, 4.25])
    assert list(result.answers["response"]) == ["4", "5"]
    assert "|weighted|" in result.infos["judge_syntax"].signature
    assert not result.notes


def test_a_service_that_ignores_the_request_for_probabilities_is_noticed(service):
    service.reply = replies()
    result = scored(table("Who?"), judge_weighted=True)
    assert list(result.scores["judge_fluency"]) == [4]
    assert "|greedy|unweighted|" in result.infos["judge_fluency"].signature
    assert signed_scale(result.infos["judge_fluency"].signature) == (1, 5)
    assert "not weighted" in next(iter(result.notes))


def test_the_judge_sees_what_the_studys_raters_see(service, tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text(
        "name: S\nshow: [bloom]\nwording: {instructions: BE STRICT}\n"
        "criteria: [relevance, clarity, {name: fluency, hides: [passage, answer]}]\n"
    )
    service.reply = lambda prompt: '{"relevance": 5, "clarity": 3, "fluency": 2}'
    columns = {"options": '["RED", "BLUE"]', "history": "EARLIER", "bloom": "RECALL", "x": "SECRET"}
    result = scored(table("Who?", **columns), criteria=study, judge_together=True)
    assert list(result.answers["value"]) == [5, 3, 2]
    hidden, whole = sorted(service.prompts, key=len)
    texts = ["BE STRICT", "RED", "BLUE", "EARLIER", "RECALL", PASSAGE, "Answer: Marta", "SECRET"]
    assert [text in whole for text in texts] == [True] * 7 + [False]
    assert [text in hidden for text in texts] == [True] * 3 + [False] * 5


def test_pairs_are_judged_in_both_orders_so_that_a_bias_cancels(service):
    def prefers_the_longer_or_else_the_first(prompt):
        first, second = re.findall(r"Question \d: (.*)", prompt)
        return json.dumps({"choice": 2 if len(second) > len(first) else 1})

    service.reply = prefers_the_longer_or_else_the_first
    items = table("Who built it?", "Who?", "Why?", "Why?", "")
    result = scored(items, judge_pairs=True)
    wins = result.scores["judge_fluency_wins"]
    assert list(wins[:4]) == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3])
    assert result.missing == {("judge_fluency_wins", "the question is empty"): 1}
    assert len(service.prompts) == 6
    responses = result.answers.set_index(["system", "other_system"])["response"]
    assert [responses[pair] for pair in [*map(tuple, ["ab", "ba", "bc", "cb", "cd"])]] == [
        *("first", "second", "first", "first", "tie")
    ]
    fewer = scored(items[:3], judge_pairs=True)
    assert fewer.infos["judge_fluency_wins"] != result.infos["judge_fluency_wins"]


def test_a_choice_is_an_answer_and_no_score(service):
    level = {"name": "level", "kind": "choice", "definition": "What does it take?"}
    level |= {"labels": ["Recall", "Inference"], "descriptions": ["LOOK IT UP", "-"]}
    by_question = {"A?": '{"choice": 2}', "B?": "Recall.", "C?": "Both"}
    service.reply = lambda prompt: by_question[prompt[-2:]]
    result = scored(table(*by_question), criteria=[level], judge_weighted=True)
    assert "1: Recall (LOOK IT UP)\n2: Inference\n" in service.prompts[0]
    assert list(result.answers["response"]) == ["Inference", "Recall", ""]
    assert "judge_level" not in result.scores
    assert result.missing == {("judge_level", UNREADABLE): 1}


def test_compared_questions_show_their_own_answers(service):
    service.reply = lambda prompt: "1"
    scored(table("Who?", "When?").assign(answer=["Marta Reis", "LATER"]), judge_pairs=True)
    prompt = min(service.prompts, key=lambda prompt: prompt.index("Who?"))
    assert prompt.endswith("1: Who?\nAnswer: Marta Reis\n\nQuestion 2: When?\nAnswer: LATER")
    assert prompt.count("Answer:") == 2


@pytest.mark.parametrize("answer", ["Marta Reis", ""])
def test_a_passage_is_cut_only_where_the_service_needs_it_and_is_then_marked(service, answer):
    too_long = {"error": {"message": "This model's maximum context length is 20000 tokens."}}
    service.refuse = lambda body: (400, too_long) if len(json.dumps(body)) > 80_000 else None
    service.reply = replies()
    contexts = [FILLER * count + PASSAGE + FILLER * count for count in (400, 4000)]
    items = table("Who built the lighthouse?", "Who built the lighthouse?")
    result = scored(items.assign(input_id=["1", "2"], context=contexts, answer=answer))
    assert list(result.scores["judge_fluency"]) == [4, 4]
    assert list(result.scores["note"]) == ["", f"judge_fluency: {PASSAGE_CUT}"]
    assert list(result.answers["passage_cut"]) == [False, True]
    assert result.notes["answers for which the passage was cut to fit the judge"] == 1
    assert not result.missing
    whole, cut = service.prompts
    assert contexts[0].strip() in whole
    assert PASSAGE in cut
    assert len(cut) > 55_000
