import logging
import threading

import pytest

from qgeval.errors import QgevalError
from qgeval.tables.records import Input
from worker.runtime import endpoint

INPUTS = [Input(word, f"The {word} is red.", word) for word in ("car", "door", "apple")]


def test_requests_and_signature(service, system, caplog):
    caplog.set_level(logging.DEBUG)
    service.reply = lambda prompt: f"Is the {prompt.split()[1]} red?"
    generator = system("endpoint:fake", style="what")
    questions = [item.question for item in generator.generate(INPUTS)]
    assert questions == ["Is the car red?", "Is the door red?", "Is the apple red?"]
    path, authorization, body = service.requests[0]
    assert (path, authorization) == ("/v1/chat/completions", "Bearer sk-secret")
    assert (body["model"], body["temperature"], body["max_tokens"]) == ("big-model", 0, 96)
    assert service.prompts[0].endswith('question only.\nStart your reply with "What".')
    assert generator.signature.startswith("model:endpoint:fake|served:big-model|")
    assert "secret" not in generator.signature + caplog.text


def test_each_sample_has_its_own_seed_and_is_bought_once(service, system):
    for _ in range(2):
        items = system("endpoint:fake", top_p=0.9, questions=2).generate(INPUTS[:1])
    first, second = [body["seed"] for *_, body in service.requests]
    assert [item.rank for item in items] == [1, 2]
    assert first != second
    assert service.requests[0][2]["top_p"] == 0.9


def test_a_busy_service_is_asked_again(service, system):
    replies = iter([(429, {}), (503, {}), "What is red?"])
    service.reply = lambda prompt: next(replies)
    assert system("endpoint:fake").generate(INPUTS[:1])[0].question == "What is red?"


def test_a_refused_prompt_fails_alone(service, system):
    refusal = 400, {"error": {"message": "Too long for sk-secret"}}
    service.reply = lambda prompt: refusal if "door" in prompt else "What is red?"
    items = system("endpoint:fake").generate(INPUTS)
    assert [item.status for item in items] == ["kept", "failed", "kept"]
    assert items[1].reason == "endpoint:fake refused the request (HTTP 400): Too long for [key]"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": {"message": "Wrong key sk-sec***"}}), "HTTP 401"),
        ((400, {"error": "Incorrect API key provided: sk-sec***"}), "model and key"),
        ((400, [{"error": {"message": "API key not valid"}}]), "model and key"),
        ((500, {}), "not available"),
        ((200, {"choices": []}), "chat completion"),
        ((200, {"choices": [{"finish_reason": "content_filter"}]}), "chat completion"),
        ((200, {"error": {"code": 402, "message": "Add funds"}}), "out of credit"),
        ((429, {"error": {"code": "insufficient_quota"}}), "out of credit"),
        ((400, {"error": {"message": "No such model"}}), "fails alike.*No such model"),
        ((403, {"error": {"message": "Input was flagged"}}), "fails alike"),
    ],
)
def test_an_unusable_service_stops_the_run(service, system, reply, message):
    service.refuse = lambda body: reply
    with pytest.raises(QgevalError, match=message) as raised:
        system("endpoint:fake").generate(INPUTS)
    assert "sk-sec" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "finish", "question"),
    [
        ("<think>\nIs it a car?\n</think>\n\nWhat is red?", "stop", "What is red?"),
        (
            [{"type": "thinking", "thinking": []}, {"type": "text", "text": "What is red?"}],
            "stop",
            "What is red?",
        ),
        ("<think>\nIs it a car? The user wants", "length", ""),
        (None, "length", ""),
    ],
)
def test_reasoning_is_never_taken_for_the_question(service, system, content, finish, question):
    choice = {"message": {"content": content}, "finish_reason": finish}
    service.reply = lambda prompt: (200, {"choices": [choice]})
    [item] = system("endpoint:fake").generate(INPUTS[:1])
    assert item.question == question
    assert item.reason == ("" if question else "the model spent all its tokens on reasoning")


def test_a_run_that_stops_does_not_go_on_retrying(service, system, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRY_WAITS", (20,))
    system("endpoint:fake").generate([Input("0", "It is known.", "It")])
    service.requests.clear()
    together = threading.Barrier(len(INPUTS), timeout=20)

    def reply(prompt):
        together.wait()
        return 401 if "car" in prompt else 503, {}

    service.reply = reply
    with pytest.raises(QgevalError, match="HTTP 401"):
        system("endpoint:fake").generate(INPUTS)
    assert len(service.requests) == len(INPUTS)
