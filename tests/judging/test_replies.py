import json
import time
from math import log
from random import Random

import pytest

from qgeval.judging.replies import read_reply
from qgeval.judging.weighting import option_probabilities, weighted_value
from qgeval.responses.choice import ChoiceCriterion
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
        *("Nota: 4", "Puntuación: 4", "评分：4", "评分：4分", "الدرجة: 4 من 5", "التقييم: ٤"),
        *('{"pontuação": 4}', '{"评分": 4}', '{"الدرجة": 4}', "**Nota final:** 4 pontos"),
        *("Final answer: 4", "The final answer is 4.", r"So $\boxed{4}$", "<score>4</score>"),
        *('{"score": <4>}', "{score: 4}", '{"evaluation": {"score": 4}}', '{"score": 4,}'),
        "### Score\n4\n\n### Reason\nIt has 2 slips.",
        "Nota: 2 palavras soam mal.\nPontuação: 4",
        "Score: 4\n\nA score of 5 would need better style.",
        "Score: 4\nI would give it a 5 if the typo were fixed.",
        "Overall quality score: 4\n\n1. The grammar is right.",
        'I checked if it flows, and it does {"score": 4}',
        "Score: 4. Overall, 2 words are odd.",
        "Score: 4\nGrammar: 5/5, style: 3/5",
        "Fluency: 1 small typo, otherwise perfect. Score: 4",
        'Grammar score: 5\nStyle score: 3\n{"score": 4}',
        'I would give it a 3, but on reflection:\n{"score": 4}',
        'The form is {"score": <a whole number from 1 to 5>}. So my rating would be {"score": 4}',
        '{"score": 4, "answer": 2}\nConfidence: 5',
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
        "2. Weltkrieg ist gemeint. Urteil: 5",
        "Grammar score: 5\nOverall: 3",
        '{"reason": "It ends in \\"Score: 5\\" and is ba…',
        '{"score": 2}\n\nIf the typo were fixed, it would be {"score": 5}',
        'A perfect question would get {"score": 5}. This one is flawed. Score: 2',
        'A perfect question would get {"score": 5}. This one is flawed.',
        "Grammar score: 5\nThe style is weak, so overall I give it 4 out of 5.",
        "Score: 5\nBut the style is weak, so overall I give it 4 out of 5.",
        '{"score": 2}\n\nWait, on reflection: Score: 4',
        *('{"score": 4} {"score": 2}', '{"score": 4, "score": 2}', '{"score": 2,}\nScore: 4'),
        *("Fluency: 1 small typo.", "Nota: 2 palavras soam mal.", "Nota: 4 em 10", "Nota: 3 ou 4"),
        *("الدرجة: 4 من 10", "الدرجة: ٤٫٥", "评分：4分（满分10分）", "Answer: 4"),
        *("Score: 3 or 4 overall", "Score > 3", "4\nOn reflection:\n3"),
        "Grammar score: 5\nThe style is weak, so it gets four.",
        "Nota: 5\nMas há um erro, então dou 3.",
        "Se fosse fluente, nota: 5. Não é.",
        "الدرجة: 5\nلكن فيه خطأ، لذلك أعطيه 3.",
        "Rating:\n1. The grammar is right.\n2. It is stiff.",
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


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("Step by step. If fluent, score: 5. But here the", None),
        ("First the grammar.\nScore: 5\nBut the style", None),
        ('At first sight {"score": 5}. But', None),
        ('{"reason": "It reads well.", "score": 4', None),
        ("Score: 4", None),
        ("**Score:** 4\n\nIt reads", 4),
        ('```json\n{"score": 4, "reason": "It reads', 4),
    ],
)
def test_a_reply_that_is_cut_off_counts_only_if_it_opens_with_its_answer(reply, number):
    assert read_reply(reply, [FLUENCY], is_cut_off=True)[0].number == number


@pytest.mark.parametrize(
    "reply",
    [
        *('{"choice": 2, "score": 1}', '{"score": 1, "choice": 2,}', '{"choice": "Question 2"}'),
        *("Question 2", "It is clearer.\nChoice: Question 2", "Escolha: Pergunta 2", r"\boxed{2}"),
        'Question 1\nFluency: 1\nQuestion 2\nFluency: 4\n{"choice": 2}',
    ],
)
def test_the_winner_of_a_pair_is_read_and_found(reply):
    (reading,) = read_reply(reply, [PAIR])
    assert reading.number == int(reply[reading.start]) == 2


def test_a_score_beside_a_choice_is_not_the_choice():
    use = ChoiceCriterion(
        name="use", kind="choice", title="Use", definition="", labels=tuple("ABC")
    )
    replies = ['{"choice": 2, "score": 3}', '{"label": 2, "score": 3}']
    assert [read_reply(reply, [use])[0].number for reply in replies] == [2, None]


def test_two_verdicts_count_only_if_they_agree():
    rng = Random(0)
    forms = ['{"score": #}', "Score: #", "Nota: #", "الدرجة: # من 5", r"\boxed{#}", "{'score': #}"]
    for _ in range(300):
        first, second = rng.choices("2345", k=2)
        between = rng.choice(["\n", ". Then again. ", "\n\nIt has 3 clauses.\n"])
        reply = between.join(rng.choice(forms).replace("#", one) for one in (first, second))
        assert read_reply(reply, [FLUENCY])[0].number == (int(first) if first == second else None)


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
        ('{"fluency": {"score": 5}, "syntax": {"score": 2},}', [5, 2]),
        ('{"fluency": {"score": 5}, "syntax": {"score": 2}', [5, 2]),
        ("{'fluency': 5, 'syntax': 2}", [5, 2]),
        ('{"fluency": {"score": 3 or 4}, "syntax": {"score": 2}}', [None, 2]),
        ('{"scores": {"fluency": 5, "syntax": 2}}', [5, 2]),
        ('[{"criterion": "fluency", "score": 5}, {"criterion": "syntax", "score": 2}]', [5, 2]),
        ("Fluency: 1 small typo, otherwise perfect. Score: 4\nSyntax: 5 slips. Score: 2", [4, 2]),
        ("1. **Fluency**: 5\n2. **Syntax**: 2\n\nOverall score: 3", [5, 2]),
        ("### Fluency\nIt flows.\n\nScore: 5\n\n### Syntax\n2", [5, 2]),
        ("Fluency: 5, Syntax: 2", [5, 2]),
        ('{"fluency": 5, "syntax": 2}\nOn reflection,\nSyntax: 3', [5, None]),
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
