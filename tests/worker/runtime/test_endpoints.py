"""The refusals are worded as the services' documentation and their users report them."""

import signal
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from worker.runtime import text_store
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import Decoding, Message, PromptError, TooLongError
from worker.runtime.thoughts import split_thoughts

PROMPTS = [f"Ask about {number}." for number in range(9)]
SAMPLING = Decoding(top_p=0.9)


def ask(prompts=PROMPTS, decoding=SAMPLING):
    return load_text_model("endpoint:fake").generate(prompts, decoding)


def signature(decoding=SAMPLING):
    whole = load_text_model("endpoint:fake").signature_for(decoding)
    return whole.removeprefix("model:endpoint:fake|served:big-model")


def error(message, status=400, **fields):
    return status, {"error": {"message": message, **fields}}


def completion(content, finish="stop", usage=None, **choice):
    choice = {"message": {"content": content}, "finish_reason": finish, **choice}
    return 200, {"choices": [choice], "usage": usage}


def openai_reasoning(body):
    if "max_tokens" in body:
        return error("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    refused = [name for name in ("temperature", "top_p") if body.get(name, 1) != 1]
    return refused and error("Unsupported value.", param=refused[0])


def gemini(body):
    message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
    return "seed" in body and (400, [{"error": {"code": 400, "message": message}}])


def claude(body):
    both = "temperature" in body and "top_p" in body
    message = "`temperature` and `top_p` cannot both be specified for this model."
    return both and error(f"{message} Please use only one.", type="invalid_request_error")


def claude_thinking(body):
    if body["max_tokens"] <= 2000:
        return error("`max_tokens` must be greater than `thinking.budget_tokens`.")
    return "temperature" in body and error("temperature is not supported when thinking is enabled")


def mistral(body):
    if "seed" in body:
        detail = {"type": "extra_forbidden", "loc": ["body", "seed"], "input": body["seed"]}
        detail["msg"] = "Extra inputs are not permitted"
        return 422, {"object": "error", "message": {"detail": [detail]}, "param": None}
    refusal = {"object": "error", "message": "top_p must be 1 when using greedy sampling."}
    return body.get("temperature") == 0 and body.get("top_p") != 1 and (400, refusal)


def unspecific(body):
    return "seed" in body and error("Request contains an invalid argument.")


@pytest.mark.parametrize(
    ("refuse", "decoding", "signed"),
    [
        (
            openai_reasoning,
            Decoding(),
            "|renamed:max_tokens>max_completion_tokens|dropped:temperature",
        ),
        (openai_reasoning, SAMPLING, "|renamed:max_tokens>max_completion_tokens|dropped:top_p"),
        (gemini, SAMPLING, "|dropped:seed"),
        (mistral, SAMPLING, "|dropped:seed"),
        (mistral, Decoding(), "|dropped:seed|added:top_p"),
        (claude_thinking, Decoding(), "|dropped:temperature"),
        (unspecific, SAMPLING, "|dropped:seed"),
        (claude, SAMPLING, "|dropped:temperature"),
        (claude, Decoding(top_p=1, temperature=0.7), "|dropped:top_p"),
        (claude, Decoding(), ""),
    ],
)
def test_a_refused_setting_is_given_up_once_and_signed(service, refuse, decoding, signed):
    service.refuse = refuse
    replies = ask(PROMPTS[:5], decoding) + ask(PROMPTS[5:], decoding)
    assert [reply.text for [reply] in replies] == ["Who?"] * 9
    assert signature(decoding) == signed
    assert len(service.refused) == signed.count("|") + (refuse is claude_thinking)
    assert len(service.probes) == 1


def test_a_signature_is_known_before_the_first_prompt(service):
    service.refuse = gemini
    assert [signature(), signature()] == ["|dropped:seed"] * 2
    assert len(service.probes) == 1


def test_a_refusal_that_quotes_the_passage_costs_no_setting(service):
    service.reply = lambda prompt: error(f"Bad input: {prompt}") if "seed" in prompt else "Who?"
    refused, _ = ask(["The seed needs a high temperature.", "Ask."])
    assert isinstance(refused, PromptError)
    assert signature() == ""


def test_a_refused_system_message_joins_the_users(service):
    refusal = error("Developer instruction is not enabled for models/gemma-3-27b-it")
    service.refuse = lambda body: body["messages"][0]["role"] == "system" and refusal
    ask([(Message("system", "Be brief."), Message("user", "Ask."))])
    assert service.prompts == ["Be brief.\n\nAsk."]
    assert signature() == "|renamed:system>user"


def test_structured_output_and_probabilities_are_asked_for_where_they_exist(service):
    texts = ["<think>", "2", "</think>", "4"]
    listed = [{"token": "4", "logprob": -0.1}, {"token": "5", "logprob": -2.4}]
    tokens = [{"token": text, "logprob": -0.1, "top_logprobs": listed} for text in texts]
    service.reply = lambda prompt: completion("".join(texts), logprobs={"content": tokens})
    refusal = error("This response_format type is unavailable now")
    service.refuse = lambda body: "response_format" in body and refusal
    decoding = Decoding(schema={"type": "object"}, top_logprobs=5)
    [[reply]] = ask(["Rate."], decoding)
    assert (reply.text, reply.thoughts) == ("4", "2")
    assert reply.tokens == (("4", -0.1, {"4": -0.1, "5": -2.4}),)
    assert service.requests[0][2]["top_logprobs"] == 5
    assert signature(decoding) == "|dropped:response_format"


def test_the_operator_adds_and_removes_fields(service, monkeypatch):
    monkeypatch.setenv("QGEVAL_ENDPOINT_FAKE_EXTRA", '{"reasoning_effort": "low", "seed": null}')
    ask()
    body = service.requests[0][2]
    assert (body["reasoning_effort"], "seed" in body) == ("low", False)
    assert signature() == '|extra:{"reasoning_effort":"low","seed":null}'
    service.refuse = lambda body: error("Unknown name reasoning_effort")
    with pytest.raises(QgevalError, match=r"fails alike.*reasoning_effort"):
        ask(["Another."])
    monkeypatch.setenv("QGEVAL_ENDPOINT_FAKE_EXTRA", "effort=low")
    with pytest.raises(QgevalError, match="FAKE_EXTRA: Give a JSON object"):
        ask()


@pytest.mark.parametrize(
    "fault",
    [
        error("Provider returned error", 200, code=502),
        error("Rate limited upstream", 200, code=429),
        completion("Wh", "error", error={"code": "server_error"}),
    ],
)
def test_an_error_in_a_successful_answer_is_retried(service, fault):
    replies = iter([fault, "Who?"])
    service.reply = lambda prompt: next(replies)
    assert ask(["Ask."])[0][0].text == "Who?"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (error("Moderated", 403, metadata={"flagged_input": "x"}), "flagged the input"),
        (error("Provider returned error", 200, code=502), "not available"),
        (completion(None, "content_filter"), "declined"),
        ((200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "declined"),
        (completion("When did the gro", "content_filter: RECITATION"), "declined"),
        (completion("When did the gro", "SAFETY"), "declined"),
        ((200, {"choices": [{"finish_reason": "stop", "message": None}]}), "chat completion"),
        ((200, {"choices": []}), "chat completion"),
        ((200, None), "chat completion"),
        (error("This model's maximum context length is 4096 tokens."), "too long"),
    ],
)
def test_one_input_fails_alone(service, fault, reason):
    service.reply = lambda prompt: fault if prompt == PROMPTS[0] else "Who?"
    failed, *others = ask()
    assert reason in str(failed)
    assert [reply.text for [reply] in others] == ["Who?"] * 8


@pytest.mark.parametrize("body", [None, {"choices": []}, {"choices": [{"text": "Who?"}]}])
def test_a_service_that_stops_giving_completions_stops_the_run(service, body):
    ask(["Ask."])
    service.refuse = lambda _: (200, body)
    with pytest.raises(QgevalError, match=r"fails alike.*chat completion"):
        ask()


def test_prompts_that_are_refused_alike_share_one_probe(service):
    signature()
    service.reply = lambda prompt: error("Bad request")
    assert all(isinstance(outcome, PromptError) for outcome in ask())
    assert len(service.probes) == 2


def test_a_prompt_that_the_service_cut_in_silence_is_too_long(service):
    service.reply = lambda prompt: completion("Who?", usage={"prompt_tokens": 2048})
    cut, unspaced, whole = ask(["word " * 3000, "灯台の光" * 2000, "word " * 2000])
    assert isinstance(cut, TooLongError)
    assert isinstance(unspaced, TooLongError)
    assert whole[0].text == "Who?"


def thinker(service, opening, needed=500):
    def reply(prompt):
        body = next(b for *_, b in service.requests[::-1] if b["messages"][0]["content"] == prompt)
        if body["max_tokens"] < needed:
            return completion(f"{opening}Well, is it", "length")
        return completion(f"{opening}Well, is it red?</think>\nWhat is red?")

    service.reply = reply


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_thinking_gets_a_budget_of_its_own(service, opening):
    thinker(service, opening)
    replies = {(reply.thoughts, reply.text) for [reply] in ask()}
    assert replies == {("Well, is it red?", "What is red?")}
    assert [body["max_tokens"] for *_, body in service.requests] == [96] + [96 + 8192] * 9
    [cut_off] = ask(["Ask."], Decoding(thinking_tokens=10))
    assert str(cut_off) == "the model spent all its tokens on reasoning"
    assert "Well, is it" in cut_off.raw


THOUGHT_PART = {"type": "thinking", "thinking": [{"type": "text", "text": "Easy."}]}


@pytest.mark.parametrize(
    "probed",
    [
        "Easy.</think>OK",
        completion("OK", usage={"completion_tokens_details": {"reasoning_tokens": 64}}),
        completion([THOUGHT_PART, {"type": "text", "text": "OK"}]),
    ],
)
def test_no_prompt_is_sent_twice_to_learn_that_a_model_thinks(service, probed):
    thinker(service, "")
    service.probed = probed
    assert {reply.text for [reply] in ask()} == {"What is red?"}
    assert sorted(service.prompts) == PROMPTS


@pytest.mark.parametrize(
    ("reply", "times"),
    [
        (completion(None, "content_filter"), 1),
        (completion("", message={"content": "", "reasoning_content": "Who?"}), 1),
        (completion("", usage={"completion_tokens_details": {"reasoning_tokens": 700}}), 1),
        (completion(""), 2),
    ],
)
def test_only_a_reply_without_any_work_in_it_is_asked_for_again(service, reply, times):
    service.reply = lambda prompt: reply
    ask()
    ask()
    assert sorted(service.prompts) == sorted(PROMPTS * times)


@pytest.mark.parametrize("raised", [{"max_tokens": 200}, {"thinking_tokens": 20_000}])
def test_a_higher_limit_pays_only_for_the_replies_that_were_cut_off(service, raised):
    service.reply = lambda prompt: completion("Wh", "length") if prompt == PROMPTS[3] else "Who?"
    ask(decoding=Decoding())
    service.prompts.clear()
    service.reply = lambda prompt: "Why?"
    replies = [reply.text for [reply] in ask(decoding=Decoding(**raised))]
    assert replies == ["Who?"] * 3 + ["Why?"] + ["Who?"] * 5
    assert service.prompts == [PROMPTS[3]]


def test_a_lower_limit_is_asked_anew_and_changes_no_other_runs_reply(service):
    texts = iter(["Who?", "Why?"])
    service.reply = lambda prompt: next(texts)
    replies = [ask(["Ask."], Decoding(limit))[0][0].text for limit in (96, 200, 10, 200)]
    assert replies == ["Who?", "Who?", "Why?", "Who?"]


def test_a_stored_reply_that_was_cut_off_is_finished_where_it_may_think_aloud(service):
    texts = iter(["Who?", completion("Well,", "length"), completion("Well,", "length"), "Well, 4"])
    service.reply = lambda prompt: next(texts)
    ask(["Ask.", "Rate."], Decoding())
    for _ in range(2):
        assert ask(["Rate."], Decoding(may_think_aloud=True))[0][0].text == "Well, 4"


@pytest.mark.slow
@pytest.mark.parametrize("is_patient", [True, False])
def test_ctrl_c_says_why_it_waits_and_a_second_one_ends_the_wait(service, tmp_path, is_patient):
    asked, answered = threading.Event(), threading.Event()

    def reply(prompt):
        asked.set()
        answered.wait(60)
        return "Who?"

    service.reply = reply
    (tmp_path / "in.csv").write_text("context,answer\nThe car is red.,car\n")
    start = "import signal; signal.signal(2, signal.default_int_handler); import qgeval.cli as c"
    arguments = ["generate", tmp_path / "in.csv", "--model", "endpoint:fake"]
    command = [sys.executable, "-c", f"{start}; c.main()", *arguments, "--out", tmp_path / "o.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "Ctrl-C again" in next(line for line in process.stderr if line.strip())
        if is_patient:
            answered.set()
        else:
            process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read().strip()) == (1, "Aborted!")
    if is_patient:
        assert ask(service.prompts[:1], Decoding())[0][0].text == "Who?"
    assert len(service.prompts) == 1


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens.",
        "max_tokens: 8288 > 4000, which is the maximum allowed number of output tokens for claude",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4000]",
        "`max_tokens` must be less than or equal to `4000`",
    ],
)
def test_the_budget_shrinks_to_the_models_limit(service, message):
    thinker(service, "<think>")
    refusal = error(message)
    service.refuse = lambda body: body["max_tokens"] > 4000 and refusal
    assert ask(["Ask."])[0][0].text == "What is red?"


def test_a_run_of_nothing_but_thoughts_stops(service):
    thinker(service, "<think>", needed=10**6)
    with pytest.raises(QgevalError, match="more than 8,192 thinking tokens"):
        ask()


def test_replies_outlive_a_failed_run_and_are_not_readable_on_disk(service, model_cache):
    service.reply = lambda prompt: error("", 401) if prompt == PROMPTS[-1] else "Who is Zebedee?"
    with pytest.raises(QgevalError):
        ask()
    service.reply = lambda prompt: "Who else?"
    ask()
    assert sorted(service.prompts) == [*PROMPTS, PROMPTS[-1]]
    assert b"Zebedee" not in (model_cache / text_store.FILE_NAME).read_bytes()


def test_another_model_under_the_same_name_is_asked_anew(service):
    for name in ("small.gguf", "large.gguf"):
        service.models, service.reply = [name], lambda prompt, name=name: name
        assert ask(["Ask."])[0][0].text == name
        assert signature() == f"|loaded:{name}"


words = st.text("ab \n?", min_size=1).map(str.strip)


@given(words, words, st.sampled_from(["<think>", " <think>\n", ""]))
def test_thoughts_and_reply_come_apart(thoughts, reply, opening):
    assert split_thoughts(f"{opening}{thoughts}</think>{reply}") == (thoughts, reply)
    assert split_thoughts(reply) == ("", reply)


def test_thoughts_that_start_again_are_no_reply():
    assert split_thoughts("<think>Who?</think><think>Why?</think>When?")[1] == "When?"
    assert split_thoughts("<think>Who?</think><think>Why?")[1] == ""
    assert split_thoughts("<|channel>thought\nWho?<channel|>When?") == ("Who?", "When?")
