import json

import pandas as pd
import pytest

import qgeval
from qgeval.errors import QgevalError
from qgeval.tables.records import CUT_NOTE, Input
from worker.generation import generate
from worker.generation.generator import Generator

INPUTS = pd.DataFrame(
    {"context": ["Rome fell.", "Troy burned."], "answer": ["Rome", "Troy"]}
).assign(**{"Bloom level": ["apply", ""]})


def messages(service):
    return [tuple(message.values()) for message in service.requests[0][2]["messages"]]


def test_a_prompt_takes_a_system_message_examples_and_columns(service):
    examples = INPUTS[:1].assign(context="Ur rose.", answer="Ur", question="What rose?")
    settings = {"system_message": "Level: {bloom_level}", "template": "{Bloom level}|{context}"}
    run = qgeval.generate(INPUTS, model="endpoint:fake", examples=examples, **settings)
    assert messages(service) == [
        ("system", "Level: apply"),
        ("user", "apply|Ur rose."),
        ("assistant", "What rose?"),
        ("user", "apply|Rome fell."),
    ]
    assert run.items["reason"][1] == "the input has no bloom_level, which the prompt needs"
    assert "|system_message:" in run.signature
    assert "|examples:1#" in run.signature


def test_a_second_passage_that_the_prompt_leaves_out_is_marked(service):
    inputs = INPUTS[:1].assign(context_2="Goths came.")
    run = qgeval.generate(inputs, model="endpoint:fake")
    assert run.items["characters_cut"].tolist() == ["11"]
    assert run.notes[CUT_NOTE] == 1
    run = qgeval.generate(inputs, model="endpoint:fake", template="{context} {context_2}")
    assert not run.notes[CUT_NOTE]


def test_a_mistyped_placeholder_is_refused_before_any_request(service):
    with pytest.raises(QgevalError, match=r"no column \{anwser\}. Use .*\{bloom_level\}"):
        qgeval.generate(INPUTS, model="endpoint:fake", template="{context} {anwser}")
    assert not service.requests


def test_an_input_that_is_an_example_is_not_asked_about(service):
    examples = [{"context": "Rome fell.", "answer": "Rome", "question": "What fell?"}]
    run = qgeval.generate(INPUTS, model="endpoint:fake", examples=examples)
    assert run.items["status"].tolist() == ["failed", "kept"]


def test_a_list_takes_one_request(service):
    service.reply = lambda prompt: "1. Who?\n2. Why?\n3. How?"
    run = qgeval.generate(INPUTS[:1], model="endpoint:fake", reply="list", questions=2)
    assert run.items[["rank", "question"]].values.tolist() == [[1, "Who?"], [2, "Why?"]]
    [prompt] = service.prompts
    assert "Write 2 different questions" in prompt


def test_json_is_asked_for_by_its_schema(service):
    entry = {"question": "What fell?", "options": ["Ur", "Rome"], "answer": "Rome"}
    service.reply = lambda prompt: json.dumps({"questions": [entry]})
    run = qgeval.generate(INPUTS[:1], model="endpoint:fake", reply="json")
    assert run.items[["options", "options_2", "answer"]].values.tolist() == [["Ur", "Rome", "Rome"]]
    assert service.requests[0][2]["response_format"]["type"] == "json_schema"


def test_a_passage_is_cut_only_where_the_service_refuses_it(service):
    refusal = 400, {"error": {"code": "context_length_exceeded"}}
    service.refuse = lambda body: len(body["messages"][0]["content"]) > 30_000 and refusal
    passages = ["Filler words. " * count + "Rome fell." for count in (2000, 5000)]
    inputs = pd.DataFrame({"context": passages, "answer": "Rome"})
    run = qgeval.generate(inputs, model="endpoint:fake")
    whole, cut = service.prompts
    assert passages[0] in whole
    read = cut.partition("\n")[0]
    assert passages[1].endswith(read)
    assert len(read) > 22_000
    assert run.items["characters_cut"].tolist() == ["", str(len(passages[1]) - len(read))]
    assert run.notes == {"inputs whose text the model read only in part": 1}
    assert run.items["context"].tolist() == passages


def test_a_question_inside_unfinished_thoughts_is_not_kept(service):
    choice = {"message": {"content": "Maybe ask what fell?\n\nWait, no"}, "finish_reason": "length"}
    service.reply = lambda prompt: (200, {"choices": [choice]})
    run = qgeval.generate(INPUTS, model="endpoint:fake")
    assert run.counts == {("dropped", "cut off at the token limit"): 2}


def test_a_generator_that_cannot_write_the_language_is_refused(system):
    with pytest.raises(QgevalError, match=r"cannot write Portuguese: its vocabulary lacks ã"):
        system(language="pt")


def test_a_question_with_a_gap_or_without_an_end_is_dropped(system):
    source = Input("1", "The city of São Paulo was founded in 1554.", "1554")
    [garbled], [cut_off] = (system(max_question_tokens=n).generate([source]) for n in (32, 4))
    assert "So Paulo" in garbled.question
    assert (garbled.status, garbled.reason) == ("dropped", "letters missing from the vocabulary")
    assert (cut_off.status, cut_off.reason) == ("dropped", "cut off at the token limit")


def test_an_interrupted_local_run_goes_on_where_it_stopped(monkeypatch):
    monkeypatch.setattr(generate, "_CHUNK", 1)
    asked, original = [], Generator.generate
    monkeypatch.setattr(Generator, "generate", lambda *a: asked.extend(a[1]) or original(*a))

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qgeval.generate(INPUTS, model="google/flan-t5-small", progress=interrupt)
    resumed = qgeval.generate(INPUTS, model="google/flan-t5-small")
    assert [source.answer for source in asked] == ["Rome", "Troy"]
    assert resumed.items.equals(qgeval.generate(INPUTS, model="google/flan-t5-small").items)
    assert len(asked) == 4
