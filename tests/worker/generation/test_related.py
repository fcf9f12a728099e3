import math
import sys

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qgeval
from qgeval.analysis.funnel import RELATED
from qgeval.errors import QgevalError
from qgeval.tables.items import read_items
from qgeval.tables.records import Input, Item
from worker.generation.related import QuestionGraph
from worker.runtime.entities import named_entities
from worker.runtime.hub import fetch


def asked(document, rank, question, entities, confidence=1.0, **fields):
    extra = {"entities": entities, "answer_probability": str(confidence)}
    return Item(Input(document, f"From {document}."), "s", question, rank, extra=extra, **fields)


def link(items, texts, count=2, language="en"):
    graph = QuestionGraph(count, language)
    for item in items:
        graph.add(item)
    return list(graph.related(Input(name, text) for name, text in texts.items()))


def test_a_document_gets_the_best_questions_on_what_it_names():
    items = [
        asked("a", 1, "Who rules Paris?", "Paris"),
        asked("a", 2, "Why?", "", status="dropped"),
        asked("b", 1, "Where is Paris?", "Paris", 0.5),
        asked("b", 2, "Did Curie love Paris?", "Curie; Paris", 0.5),
        asked("b", 3, "who rules Paris", "Paris"),
        asked("c", 1, "Was Curie a fool?", "Curie", status="dropped"),
        asked("c", 2, "Where is York?", "York"),
        asked("c", 3, "Who leads the US?", "US"),
        asked("c", 4, "How old is New York?", "New York", 0.1),
    ]
    found = link(items, {"a": "Curie left Paris for New York. Curie's son told us."}, count=9)
    assert [(item.rank, item.question) for item in found] == [
        (3, "Did Curie love Paris?"),
        (4, "Where is Paris?"),
        (5, "How old is New York?"),
    ]
    best = found[0]
    assert (best.input.input_id, best.input.context, best.reason) == ("a", "From b.", RELATED)
    assert (best.extra["source_document"], best.extra["source_rank"]) == ("b", "2")
    assert best.extra["shared_entities"] == "Curie; Paris"
    expected = 0.5 * (math.log(1 + 3 / 1) * (1 + math.log(2)) + math.log(1 + 3 / 2))
    assert float(best.extra["relatedness"]) == pytest.approx(expected, abs=1e-3)


def test_arabic_names_match_whatever_their_diacritics():
    items = [asked("a", 1, "أين القاهرة؟", "القَاهِرة"), asked("b", 1, "متى؟", "")]
    (found,) = link(items, {"b": "زار القاهرة أمس."}, language="ar")
    assert found.question == "أين القاهرة؟"


def test_a_document_that_failed_gets_nothing():
    items = [asked("a", 1, "Where is Paris?", "Paris"), asked("b", 1, "", "", status="failed")]
    assert link(items, {"b": "Paris", "never generated": "Paris"}) == []


def test_many_questions_of_its_own_hide_no_others_from_a_document():
    items = [asked("a", rank, f"Paris {rank}?", "Paris") for rank in range(1, 200)]
    (found,) = link([*items, asked("b", 1, "Where?", "Paris", 0.1)], {"a": "Paris"})
    assert found.question == "Where?"


@given(st.permutations(range(12)))
def test_the_order_in_which_workers_finish_changes_nothing(order):
    names = ["Rome", "Oslo; Rome", "Lima"]
    items = [asked(f"d{n % 4}", 1 + n // 4, f"Question {n}?", names[n % 3]) for n in range(12)]
    texts = {f"d{n}": "Rome, Oslo and Lima" for n in range(4)}
    found = link([items[n] for n in order], texts)
    assert found == link(items, texts)
    assert len(found) == 8


def test_the_work_is_linear_even_if_all_documents_share_a_name():
    def calls(documents):
        items = [asked(f"d{n}", 1, f"Rome {n}?", "Rome") for n in range(documents)]
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            assert len(link(items, {f"d{n}": "Rome" for n in range(documents)})) == 2 * documents
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(400) < 4.2 * calls(100)


@pytest.mark.slow
def test_a_real_model_links_documents_from_file_to_file(service, tmp_path):
    script = {
        "radium": "What did Marie Curie discover in Paris?",
        "tower": "Who built the tower?",
        "Tagus": "Where does the Tagus meet the sea?",
    }
    service.reply = lambda prompt: next(text for cue, text in script.items() if cue in prompt)
    texts = [
        "Marie Curie discovered radium in Paris.",
        "Gustave Eiffel built a tower in Paris.",
        "The Tagus meets the sea at Lisbon.",
    ]
    documents = pd.DataFrame({"id": ["curie", "eiffel", "tagus"], "text": texts})
    off = ["coreference", "keyphrases", "reader", "toxicity_filter", "deduplicate"]
    stages = dict.fromkeys(off, False) | {"related_questions": 1}
    out = tmp_path / "items.csv"
    run = qgeval.generate(documents, model="endpoint:fake", pipeline=stages, out=out)
    items = list(read_items(out))
    assert items[0].extra["entities"] == "Marie Curie; Paris"
    assert [(item.input.input_id, item.rank, item.question) for item in items[3:]] == [
        ("curie", 2, script["tower"]),
        ("eiffel", 2, script["radium"]),
    ]
    assert (run.funnel.generated, run.funnel.kept, run.funnel.related) == (3, 3, 2)
    assert "|related:1|entity_model:dslim/bert-base-NER@" in run.signature
    texts = ["Lisbon is old. " + "so " * 600, "Which Spanish envoy met Ban Ki-moon at the U.N.?"]
    found = named_entities(fetch("dslim/bert-base-NER"), texts)
    assert found == [["Lisbon"], ["Ban Ki-moon", "U.N"]]


def test_every_system_gets_the_same_sample(service):
    inputs = pd.DataFrame({"context": [f"Passage {n}." for n in range(30)], "answer": "Passage"})

    def sampled(size, **settings):
        run = qgeval.generate(inputs, model="endpoint:fake", sample_inputs=size, **settings)
        assert run.inputs == len(run.items)
        return list(run.items["context"])

    assert len(set(sampled(5))) == 5
    assert sampled(5) == sampled(5, top_p=0.9, seed=7) != sampled(99)[:5]
    with pytest.raises(QgevalError, match="at least one"):
        sampled(0)
