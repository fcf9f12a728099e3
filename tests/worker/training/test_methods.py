"""The presets lopez, liu and yue, from training a tiny model to its items."""

import random
from collections import Counter
from dataclasses import replace
from typing import get_args

import pytest
import torch
import transformers
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer, models, pre_tokenizers

from qgeval.errors import QgevalError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.methods import Delimiter
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Input, Item
from tests.worker.training.conftest import NAMES, PLACES, SPECIAL, WORDS, tiny_tokenizer
from worker.generation.generator import Generator
from worker.generation.methods.chunks import Chunk
from worker.generation.methods.clue_sampler import ClueSampler, Triple
from worker.generation.methods.lines import Lines
from worker.generation.methods.pair_filter import PairFilter
from worker.generation.methods.phrase_predictor import features_of, learn_phrases, opening_phrase
from worker.runtime.generator_torch import TorchModel
from worker.runtime.generator_types import Decoding
from worker.runtime.hub import fetch
from worker.training.clue_extraction import TripleExtractor
from worker.training.clue_task import ClueTask
from worker.training.line_task import LineTask
from worker.training.run import train_model

MARKS = "1. 2. [SEP] Question: context: clue: answer: style: question: who where yes/no - Q: Does"
UNFILTERED = {"min_entailment": 0, "min_answer_f1": 0}


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    """An untrained GPT-2 that also knows the delimiters and the words of the prompts."""
    known = [*SPECIAL, *WORDS, *MARKS.split()]
    core = Tokenizer(models.WordLevel({word: i for i, word in enumerate(known)}, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokens = {"unk_token": "<unk>", "eos_token": "</s>"}
    config = transformers.GPT2Config(
        vocab_size=len(known), n_embd=32, n_layer=2, n_head=4, n_positions=64, bos_token_id=3,
        eos_token_id=1, resid_pdrop=0, embd_pdrop=0, attn_pdrop=0, initializer_range=0.1,
    )  # fmt: skip
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("gpt2")
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, **tokens).save_pretrained(folder)
    return folder


def spec(model, **values):
    small = {"max_input_tokens": 32, "max_question_tokens": 16, "batch_size": 24}
    return TrainingSettings.parse({"model": str(model), "learning_rate": 1e-2, **small, **values})


def trained(folder, inputs, model, steps, **values):
    """Validation comes only at the end, as the data are repeated to last for all the steps."""
    splits = Splits(inputs * (1 + 24 * steps // len(inputs)), inputs[:2], inputs[:2])
    train_model(splits, spec(model, max_steps=steps, **values), folder, language="en")
    return folder


def generate(model, inputs, **values):
    settings = GenerationSettings.parse({"model": str(model), "max_question_tokens": 16, **values})
    return Generator(settings, system="s", language="en").generate(inputs)


def with_yes_no(inputs):
    """Each place is asked about in two ways."""
    extended = []
    for one in inputs:
        second = (f"Does {one.passage_id} live in {one.answer} ?",) if one.answer in PLACES else ()
        extended.append(replace(one, references=one.references + second))
    return extended


@pytest.mark.parametrize(
    ("delimiter", "line"),
    [
        ("artificial", "[SEP] Who lives in Porto ? [SEP] Where does Ana live ?"),
        ("natural_question", "Question: Who lives in Porto ? Question: Where does Ana live ?"),
        ("natural_number", "1. Who lives in Porto ? 2. Where does Ana live ?"),
    ],
)
def test_a_line_holds_the_passage_and_all_its_questions(gpt2, seen, delimiter, line):
    settings = spec(gpt2, preset="lopez", questions_per_line="all", delimiter=delimiter)
    task = LineTask(seen, settings, "en")
    first = task.examples[0][0]
    text = task.writer.tokenizer.decode([*first.prompt, *first.target])
    assert text == f"Ana lives in Porto . {line} </s>"
    assert len(task.examples[0]) == len(NAMES)


def test_questions_that_do_not_fit_start_another_line(gpt2, seen):
    settings = spec(gpt2, preset="lopez", questions_per_line="all", max_question_tokens=8)
    task = LineTask(seen, settings, "en")
    lines = [task.texts.question(example.target) for example in task.examples[0]]
    assert lines == [source.references[0] for source in seen.train]


@pytest.mark.parametrize("delimiter", get_args(Delimiter))
def test_splitting_a_line_undoes_joining_it(delimiter):
    lines, draws = Lines(delimiter, 96), random.Random(0)
    pool = ["Who won Bowl 50. in 2016?", "Is 2.5 large?", "Name the river", "متى بني؟", "Why 2?"]
    for _ in range(100):
        questions = draws.choices(pool, k=draws.randint(1, 12))
        assert lines.split(lines.join(questions)) == questions


def test_a_miscounted_question_is_still_found():
    assert Lines("natural_number", 96).split("Who? 4. Why? 4.") == ["Who?", "Why?", ""]


@pytest.mark.slow
def test_lopez_asks_without_an_answer_and_gives_an_item_for_each_question(gpt2, inputs, tmp_path):
    passage = [replace(inputs[0], answer="", answer_start=None)]
    asked = ["Who lives in Porto ?", "Where does Ana live ?"]
    one = trained(tmp_path / "one", inputs[:2], gpt2, 20, preset="lopez")
    assert [item.question for item in generate(one, passage)] in (asked[:1], asked[1:])
    every = trained(
        tmp_path / "all", inputs[:2], gpt2, 20, preset="lopez", questions_per_line="all"
    )
    assert [(item.rank, item.question) for item in generate(every, passage)] == [
        *enumerate(asked, 1)
    ]
    cut = generate(every, passage, max_question_tokens=8)
    assert [item.status for item in cut] == ["kept", "dropped"]
    with pytest.raises(QgevalError, match="trained further only in the same way"):
        trained(tmp_path / "more", inputs, every, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "clue", "style"),
    [
        ("When did the Danish fleet arrive?", "Danish fleet", "when"),
        ("How many monasteries were there?", "monastery", "how"),
        # Neither a word nor a stem is shared.
        ("Was there a hurricane?", "storm", "yes/no"),
        ("Who sang?", None, "who"),
    ],
)
def test_the_clue_is_the_chunk_most_like_the_question(question, clue, style):
    passage = "Monks sang. After a storm, the Danish fleet was at the monastery in 793."
    source = Input("1", passage, "793", passage.index("793"))
    extractor = TripleExtractor(fetch("sentence-transformers/all-MiniLM-L6-v2"), "en")
    triple = extractor.triple(source, question)
    assert (triple.clue and triple.clue.text, triple.style) == (clue, style)


def test_the_sampler_draws_what_it_was_taught():
    sampler, passage = ClueSampler(), "It was built by Ana of the stones in 1850."
    year, name, stones = (Chunk(passage.index(text), text) for text in ("1850", "Ana", "stones"))
    for triple in 75 * [Triple(year, name, "when")] + 25 * [Triple(name, stones, "who")]:
        sampler.learn(passage, triple, "en")
    source = Input("1", "It was sold by Omar to the farmers in 1920.")
    drawn = [sampler.sample(source, 1, seed, "en")[0] for seed in range(400)]
    counts = Counter((one.answer.text, one.clue.text, one.style) for one in drawn)
    # Far names were always the clue, and near words in 25 of 125 cases.
    assert counts["1920", "Omar", "when"] / 400 == pytest.approx(0.75 * 1 / 1.2, abs=0.05)
    assert counts["Omar", "farmers", "who"] / 400 > 0.08
    given = sampler.sample(replace(source, answer="Omar", answer_start=15), 5, 0, "en")
    assert {(one.answer.text, one.style) for one in given} == {("Omar", "who")}
    assert len(set(given)) == len(given)


@pytest.fixture(scope="module")
def liu(gpt2, tiny, inputs, tmp_path_factory):
    values = {"preset": "liu", "clue_model": tiny["bert"]}
    return trained(tmp_path_factory.mktemp("liu"), with_yes_no(inputs[:2]), gpt2, 40, **values)


@pytest.mark.slow
def test_liu_asks_in_each_sampled_style(liu, inputs):
    items = generate(liu, inputs[1:2], triples=20, **UNFILTERED)
    asked = {(item.extra["question_style"], item.question) for item in items}
    assert {("where", "Where does Ana live ?"), ("yes/no", "Does Ana live in Porto ?")} <= asked
    kept = [item.question for item in items if item.status == "kept"]
    assert kept == list(dict.fromkeys(item.question for item in items[: len(kept)]))
    assert [item.rank for item in items] == list(range(1, len(items) + 1))
    assert all(item.input == inputs[1] for item in items)


@pytest.mark.slow
def test_liu_samples_an_answer_where_there_is_none(liu, inputs):
    sources = [Input("1", inputs[0].context), Input("2", "in in ."), Input("3", "Ana .", "Rui")]
    items = generate(liu, sources, **UNFILTERED)
    own = [item for item in items if item.input.input_id == "1"]
    assert {item.input.answer for item in own} == {"Ana", "Porto"}
    assert [item.status for item in items[len(own) :]] == ["failed", "failed"]
    assert generate(liu, sources[:1], **UNFILTERED) == own


def test_held_out_questions_do_not_get_the_references_clue(gpt2, tiny, inputs, monkeypatch):
    held_out = [replace(inputs[1], references=("Does Ana live ?",))]
    settings = spec(gpt2, preset="liu", clue_model=tiny["bert"])
    task = ClueTask(Splits(inputs, held_out, held_out), settings, "en")
    prompts = []
    monkeypatch.setattr(task, "_greedy", lambda states: prompts.extend(states) or ["?"])
    task.evaluate(task.examples[1], lambda: None)
    task.sample_questions()
    decode = task.writer.tokenizer.decode
    assert "yes/no" in decode(list(task.examples[1][0].prompt))
    assert ["yes/no" in decode(list(prompt)) for prompt in prompts] == [False, False]


@pytest.mark.slow
def test_the_filter_follows_its_two_models(tiny, inputs, tmp_path):
    labels = {0: "contradiction", 1: "ENTAILMENT", 2: "neutral"}
    config = transformers.AutoConfig.from_pretrained(tiny["bert"], id2label=labels)
    torch.manual_seed(0)
    config.initializer_range = 0.5
    network = transformers.BertForSequenceClassification(config).eval()
    tokenizer = tiny_tokenizer("<s> $A </s>", sep_token="</s>", cls_token="<s>")
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    sources = [replace(one, context=one.context.rstrip(" .") + " .") for one in inputs]
    # Where the answer is the whole passage, any span that the reader finds is a part of it.
    sources += [Input(name, name, name, 0, ("Who lives ?",)) for name in NAMES]
    items = [Item(one, "s", one.references[0]) for one in sources]
    expected = []
    for one in sources:
        pair = one.context, f"{one.references[0]} {one.answer}"
        encoded = tokenizer(*pair, return_tensors="pt", return_token_type_ids=True)
        expected.append(network(**encoded).logits.softmax(1)[0, 1].item())
    least = sum(sorted(expected)[3:5]) / 2
    chosen = {"entailment_model": str(tmp_path), "answer_model": tiny["reader"]}
    limits = {"min_entailment": least, "min_answer_f1": 0.3}
    checked = PairFilter(GenerationSettings(model="m", **chosen, **limits), "en").apply(items)
    assert [float(item.extra["entailment"]) for item in checked] == pytest.approx(
        expected, abs=1e-3
    )
    assert [item.reason == "not entailed" for item in checked] == [p < least for p in expected]
    read = [item for item in checked if "reader_f1" in item.extra]
    assert {(float(item.extra["reader_f1"]) >= 0.3, item.status) for item in read} == {
        (True, "kept"),
        (False, "dropped"),
    }


@pytest.mark.parametrize(
    ("question", "language", "phrase"),
    [
        ("how  many ships sank?", "en", "How many"),
        ("O que é isso?", "pt", "O que"),
        ("مَن كتب الرسالة؟", "ar", "مَن كتب"),
        ("什么时候建成的？", "zh", "什么"),
        ("Why not?", "en", ""),
    ],
)
def test_an_opening_phrase_is_the_first_two_words(question, language, phrase):
    assert opening_phrase(question, language) == phrase


@pytest.mark.parametrize("extend", [list, with_yes_no], ids=["two phrases", "three"])
def test_the_stored_predictor_equals_scikit_learn(inputs, extend):
    data = extend(inputs)
    predictor = learn_phrases(data, "en")
    asked = [(one, text) for one in data for text in one.references]
    rows = [dict.fromkeys(features_of(one, "en"), 1) for one, _ in asked]
    table = DictVectorizer(sparse=False).fit_transform(rows)
    labels = [" ".join(text.split()[:2]) for _, text in asked]
    common = [index for index, label in enumerate(labels) if labels.count(label) > 1]
    reference = LogisticRegression().fit(table[common], [labels[index] for index in common])
    expected = dict(zip(reference.classes_, reference.predict_proba(table)[0], strict=True))
    assert predictor.probabilities(data[0], "en") == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_yue_asks_a_question_for_each_predicted_phrase(family, gpt2, tiny, inputs, tmp_path):
    model = gpt2 if family == "gpt2" else tiny["t5"]
    place = replace(inputs[1], references=("Where does Ana live ?", "Who does Ana live in ?"))
    values = {"preset": "yue", "template": "{context} {answer} ?"}
    folder = trained(tmp_path, [inputs[0], place], model, 40, **values)
    items = generate(folder, [inputs[0], place, Input("3", "Ana .")])
    asked = [
        (item.input.input_id, item.extra["opening_phrase"], item.question) for item in items[:3]
    ]
    assert asked[0] == ("Ana", "Who lives", "Who lives in Porto ?")
    assert {(name, phrase) for name, phrase, _ in asked[1:]} == {
        ("Porto", "Where does"),
        ("Porto", "Who does"),
    }
    assert all(question.startswith(f"{phrase} Ana live") for _, phrase, question in asked[1:])
    assert [item.status for item in items[3:]] == ["failed"]
    assert len(generate(folder, [place], phrases=1)) == 1
    no_room = Decoding(max_tokens=1, prefix="Where does")
    (refusal,) = TorchModel(fetch(str(folder))).generate(["Ana lives ."], no_room)
    assert "raise max_question_tokens" in str(refusal)
    beams = generate(folder, [place], phrases=0, beams=3, questions=3)
    assert [item.extra for item in beams] == [{}, {}, {}]
    with pytest.raises(QgevalError, match="style: A model that was trained with the preset yue"):
        generate(folder, [place], style="who")


def test_too_few_phrases_are_refused(inputs):
    with pytest.raises(QgevalError, match="two opening phrases"):
        learn_phrases(inputs[:3], "en")


def test_another_model_refuses_the_methods_settings(gpt2, inputs):
    with pytest.raises(QgevalError, match=r"triples: .* the preset liu"):
        generate(gpt2, inputs, triples=3)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"delimiter": "artificial"}, "for the preset lopez"),
        ({"clue_model": "m"}, "for the preset liu"),
        ({"preset": "liu", "format": "tokens"}, "its own prompt"),
        ({"preset": "yue", "objective": "dpo"}, "for teacher forcing"),
    ],
)
def test_settings_that_cannot_work_are_refused(values, message):
    with pytest.raises(QgevalError, match=message):
        spec("m", **values)
