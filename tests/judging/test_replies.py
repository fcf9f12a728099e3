import json
import time
from math import log
from random import Random

import pytest

from qgeval.judging.replies import read_reply
from qgeval.judging.weighting import option_probabilities, weighted_value
from qgeval.responses.pairwise import PairwiseCriterion
from qgeval.specs.criteria import presets

FLUENCY, SYNTAX = presets("en")["fluency"], presets("en")["syntax"]
PAIR = PairwiseCriterion(name="fluency", title="Fluency", definition="")


@pytest.mark.parametrize(
    "reply",
    [
        *("4", " 4.\n", "**4**", "Rating: 4", "4/5", "٤", "4: Mostly natural", "4.0"),
        *('{"score": 4}', '{"Rating": "4"}', '{"fluency": 4}', "{'score': 4}", '{"score": 4.0}'),
        'Sure!\n```json\n{"reason": "It has 2 slips: \\"score\\": 1.", "score": 4}\n```',
        '{"reason": "It says "when" twice.", "score": 4}',
        '{"fluency": {"score": 4}}',
        "4 - It names 2 dates, and reads well.",
        "4. The question reads well.",
        "4\n\nIt is a little stiff, and so not a 5.",
        "4 because it reads well",
        "It asks about 1958 and has 3 clauses.\n\n**Score:** 4",
        "1. It is grammatical.\n2. It is stiff.\n\nFinal rating (1-5): 4",
        "Score: 4\nReason: 2 words are odd.",
        "Fluency: 4 out of 5",
        "It reads well. [[4]]",
        "Feedback: It reads well. [RESULT] 4",
        "It reads well.\n4",
        "I would rate this question a 4 out of 5.",
        "It deserves a score of 4.",
        "Score：4",
        "Score: 4 von 5",
    ],
)
def test_a_rating_is_read_and_found(reply):
    (reading,) = read_reply(reply, [FLUENCY])
    assert reading.number == 4
    assert int(reply[reading.start]) == 4


@pytest.mark.parametrize(
    "reply",
    [
        *("", "6", "0", "-1", "4.5", "3 or 4", "3-4", "4/10", "1. The question is", "Not 5"),
        *("1958", "Score: 3 or 4", "Score: 3\nScore: 4", '{"score": 7}', '{"score": 4.5}'),
        *('{"score": null}', '{"score": [4]}', '{"syntax": 4}', "3 words are odd.", "Score: 4/10"),
        "Score: -1",
        *("2, maybe 3", "Score: 4 von 10", "Score: 3 (out of 10)"),
        "Score: 4 on a scale of 1 to 10",
        "I would not give it a score of 5.",
        "It would get a score of 5, but for the slip. So 3.",
        "A score of 5 needs more, and th…",
        "I rate the 2 clauses as natural.",
        "1 - Grammar: fine\n2 - Wording: fine",
        "2. Weltkrieg ist gemeint. Bewertung: 5",
        "Grammar score: 5\nOverall: 3",
        '{"reason": "It ends in \\"Score: 5\\" and is ba…',
        "1: Unreadable\n2: Very awkward\n3: Somewhat awkward",
    ],
)
def test_any_other_reply_is_kept_and_not_guessed_at(reply):
    (reading,) = read_reply(reply, [FLUENCY])
    assert (reading.number, reading.rationale) == (None, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I rate question 1 lower.",
        "I would give Question 1 a 3 and Question 2 a 5.",
        "Question 1 score: 2\nThe other is far worse.",
        "1 - awkward, 2 - fluent",
    ],
)
def test_a_remark_on_one_question_of_a_pair_is_no_verdict(reply):
    assert read_reply(reply, [PAIR])[0].number is None


def test_a_label_stands_for_its_number():
    assert read_reply("Mostly natural.", [FLUENCY])[0].number == 4
    replies = ["tie", '{"choice": "second"}', "Question 1 is better."]
    assert [read_reply(reply, [PAIR])[0].number for reply in replies] == [0, 2, 1]


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        ('{"syntax": {"score": 2}, "fluency": {"reason": "x", "score": 5}}', [5, 2]),
        ('{"Fluency": 5, "syntax": "2"}', [5, 2]),
        ("- **Fluency**: 5, it flows\n- **Syntax**: 2/5", [5, 2]),
        ('{"fluency": {"score": 5}}', [5, None]),
        ('{"score": 5}', [None, None]),
    ],
)
def test_each_criterion_is_read_from_a_reply_about_several(reply, numbers):
    readings = read_reply(reply, [FLUENCY, SYNTAX])
    assert [reading.number for reading in readings] == numbers
    assert [one.start and int(reply[one.start]) for one in readings] == numbers


def test_no_reason_misleads_the_reading_of_the_score_or_its_probabilities():
    rng = Random(0)
    pieces = ["4", "2", '"', "{", "}", '"score": 1', '"syntax":', "\\", "\n", "é", " ", "Score: 3"]
    for _ in range(300):
        reasons = ["".join(rng.choices(pieces, k=6)).strip() for _ in range(2)]
        scores = rng.choices(range(1, 6), k=2)
        entries = [{"reason": why, "score": n} for why, n in zip(reasons, scores, strict=True)]
        reply = json.dumps(dict(zip(("fluency", "syntax"), entries, strict=True)))
        tokens = [(letter, {"1": -place / 1000}) for place, letter in enumerate(reply)]
        readings = read_reply(reply, [FLUENCY, SYNTAX])
        assert [(one.rationale, one.number) for one in readings] == [*zip(reasons, scores)]  # noqa: B905
        for reading in readings:
            assert reply[: reading.start].endswith('"score": ')
            found = option_probabilities(reply, reading.start, tokens, FLUENCY)
            assert log(found[1]) == pytest.approx(-reading.start / 1000)


def test_a_weighted_score_counts_each_spelling_and_only_the_scale():
    alternatives = {" 4": log(0.4), "4": log(0.1), " 5": log(0.3), " 9": log(0.1), " I": log(0.1)}
    tokens = [("Score:", {}), (" 4", alternatives), ("\\xe4\\xb8", {}), ("\\xad", {})]
    found = option_probabilities("Score: 4中", 7, tokens, FLUENCY)
    assert weighted_value(found, FLUENCY) == pytest.approx((4 * 0.5 + 5 * 0.3) / 0.8)


@pytest.mark.parametrize("piece", ['{"', " ", "*", "score ", "1 ", "\n", '{"a":'])
def test_a_model_that_repeats_itself_is_read_quickly(piece):
    start = time.process_time()
    assert read_reply("x" + piece * 4000, [FLUENCY])[0].number is None
    assert time.process_time() - start < 2
