"""Local models, against transformers' own `generate`."""

import pytest
import torch
import transformers
from scipy.stats import chisquare

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs.formats import fill
from qgeval.tables.inputs import read_inputs
from qgeval.tables.records import Input
from worker.runtime.generator import load_text_model
from worker.runtime.generator_torch import _sampling
from worker.runtime.generator_types import Decoding, PromptError, TooLongError

FLAN = "google/flan-t5-small"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
INPUTS = [
    Input("1", "The Tagus meets the sea at Lisbon.", "Lisbon"),
    Input("2", "Marie Curie discovered radium in 1898, working in a shed in Paris.", "1898"),
    Input("3", "Bees make honey from nectar.", "nectar"),
]


def instruction(source):
    return fill(
        profile("en").prompts.with_answer, {"context": source.context, "answer": source.answer}
    )


def reference(model, kind, prompts, beams=1, count=1, tokens=96):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = getattr(transformers, kind).from_pretrained(model, dtype="float32")
    search = {"num_beams": beams, "num_return_sequences": count, "early_stopping": True}
    texts = []
    for prompt in prompts:
        if tokenizer.chat_template:
            message = [{"role": "user", "content": prompt}]
            encoded = tokenizer.apply_chat_template(message, add_generation_prompt=True)
        else:
            encoded = tokenizer(prompt)
        ids = torch.tensor([encoded["input_ids"]])
        output = network.generate(ids, max_new_tokens=tokens, **(search if beams > 1 else {}))
        start = 0 if network.config.is_encoder_decoder else ids.shape[1]
        texts += tokenizer.batch_decode(output[:, start:], skip_special_tokens=True)
    return [text.strip() for text in texts]


def questions(generator, inputs=INPUTS):
    return [item.question for item in generator.generate(inputs)]


@pytest.mark.parametrize(("beams", "count"), [(1, 1), (5, 3)])
def test_both_engines_write_what_transformers_writes(system, public_data, beams, count):
    inputs = list(read_inputs(public_data / "squad-format" / "xquad.en.json"))[100::250]
    prompts = list(map(instruction, inputs))
    expected = reference(FLAN, "AutoModelForSeq2SeqLM", prompts, beams, count)
    generator = system(beams=beams, questions=count)
    assert "engine:ctranslate2" in generator.signature
    assert questions(generator, inputs) == expected
    on_torch = load_text_model(FLAN, samples=True).generate(prompts, Decoding(96, beams, count))
    assert [reply.text for replies in on_torch for reply in replies] == expected


def test_a_chat_model_writes_what_transformers_writes(system):
    prompts = [instruction(source) + " " + profile("en").prompts.reply_briefly for source in INPUTS]
    expected = reference(CHAT, "AutoModelForCausalLM", prompts, tokens=12)
    assert questions(system(CHAT, max_question_tokens=12)) == expected
    assert questions(system(CHAT, max_question_tokens=12, top_k=1)) == expected
    for settings in ({"beams": 2}, {"top_p": 0.9}):
        styled = system(CHAT, max_question_tokens=4, style="why", **settings)
        assert questions(styled, INPUTS[:1])[0].startswith("Why ")


def test_bart_is_made_to_start_as_it_was_trained_to(system, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained("deepset/roberta-base-squad2")
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    config = transformers.BartConfig(
        d_model=16,
        init_std=1.0,
        forced_eos_token_id=None,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    network = transformers.BartForConditionalGeneration(config)
    network.generation_config.forced_bos_token_id = 0
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    generator = system(tmp_path, max_question_tokens=6)
    assert "engine:ctranslate2" in generator.signature
    expected = reference(tmp_path, "AutoModelForSeq2SeqLM", map(instruction, INPUTS), tokens=6)
    assert questions(generator) == expected


def test_mt5_with_added_highlight_tokens(system, tmp_path):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(FLAN)
    tokenizer.add_tokens(["<hl>"], special_tokens=True)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_decoder_layers": 1}
    config = transformers.MT5Config(vocab_size=len(tokenizer), num_heads=2, **sizes)
    network = transformers.MT5ForConditionalGeneration(config)
    # Left as it starts, the network repeats one token whatever it reads.
    network.decoder.block[0].layer[1].EncDecAttention.o.weight.data *= 50
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    generator = system(tmp_path, format="highlight_plain", beams=3, max_question_tokens=6)
    prompts = [s.context.replace(s.answer, f"<hl> {s.answer} <hl>") for s in INPUTS]
    expected = reference(tmp_path, "AutoModelForSeq2SeqLM", prompts, beams=3, tokens=6)
    assert "engine:ctranslate2" in generator.signature
    assert (questions(generator), len(set(expected))) == (expected, 3)


@pytest.fixture(scope="module")
def bert_to_bert(tmp_path_factory):
    """An untrained model of Lafkiar's kind, whose tokeniser knows one token more than it does."""
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("bert2bert")
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilbert-base-uncased")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    halves = (transformers.BertConfig(initializer_range=1.0, **sizes) for _ in range(2))
    config = transformers.EncoderDecoderConfig.from_encoder_decoder_configs(*halves)
    config.qgeval = {"format": "boa_eoa"}
    network = transformers.EncoderDecoderModel(config)
    network.generation_config.update(decoder_start_token_id=101, eos_token_id=102, pad_token_id=0)
    network.save_pretrained(folder)
    tokenizer.add_tokens(["unembedded"])
    tokenizer.save_pretrained(folder)
    return folder


def test_a_model_that_the_engine_lacks_runs_on_torch(system, bert_to_bert):
    generator = system(bert_to_bert, max_question_tokens=5)
    assert "engine:torch" in generator.signature
    prompts = [s.context.replace(s.answer, f"[BOA] {s.answer} [EOA]") for s in INPUTS]
    assert questions(generator) == reference(
        bert_to_bert, "AutoModelForSeq2SeqLM", prompts, tokens=5
    )
    with pytest.raises(QgevalError, match="float32 only"):
        system(bert_to_bert, precision="int8")


def test_a_prompt_that_breaks_the_network_fails_alone(bert_to_bert):
    model = load_text_model(str(bert_to_bert))
    outcomes = model.generate(["one", "unembedded", "two", "long " * 600], Decoding(max_tokens=3))
    assert [type(outcome) for outcome in outcomes] == [list, PromptError, list, TooLongError]
    assert outcomes[2] == model.generate(["two"], Decoding(max_tokens=3))[0]


@pytest.mark.parametrize("sampling", [{"top_k": 50}, {"top_p": 0.95}])
def test_samples_depend_on_the_seed_and_not_on_chunks_or_order(system, sampling):
    settings = {"questions": 2, "max_question_tokens": 12, **sampling}
    together = system(**settings).generate(INPUTS)
    apart = [system(**settings).generate([source]) for source in reversed(INPUTS)]
    assert together == [item for items in reversed(apart) for item in items]
    assert together[0].question != together[1].question
    assert questions(system(seed=1, **settings)) != [item.question for item in together]


@pytest.mark.parametrize(
    ("decoding", "expected"),
    [
        (Decoding(top_k=3), [5, 3, 1.5]),
        (Decoding(top_p=0.75), [5, 3]),
        (Decoding(top_p=1, temperature=0.5), [25, 9, 2.25, 0.25]),
    ],
)
def test_samples_follow_the_truncated_distribution(decoding, expected):
    scores = torch.tensor([0.5, 0.3, 0.15, 0.05]).log().repeat(4000, 1)
    for processor in _sampling(decoding, list(range(4000))):
        scores = processor(None, scores)
    counts = scores.argmax(dim=1).bincount().tolist()
    assert len(counts) == len(expected)
    assert chisquare(counts, [4000 * share / sum(expected) for share in expected]).pvalue > 0.01


@pytest.mark.parametrize("settings", [{}, {"beams": 3, "questions": 2}, {"top_k": 10}])
def test_a_style_opens_every_question(system, settings):
    found = questions(system(style="how_many", max_question_tokens=10, **settings))
    assert {question[:9] for question in found} == {"How many "}


def test_an_answer_at_the_end_of_a_long_passage_is_asked_about(system):
    context = "The weather stayed mild and dry for weeks. " * 300 + INPUTS[1].context
    [item] = system().generate([Input("1", context, "1898", answer_start=3)])
    assert "Curie" in item.question
    assert (item.input.context, item.input.answer_start) == (context, context.index("1898"))


def test_bad_inputs_fail_alone_with_their_reasons(system):
    bad = {
        "the passage is empty": Input("a", " \n", "x"),
        "the text is not valid Unicode": Input("b", "Half a pair \ud83d.", "pair"),
        "the model's vocabulary does not cover this script": Input(
            "c", "ولد أحمد هنا " * 20, "أحمد"
        ),
        "the answer and the prompt's own words exceed max_input_tokens": (
            Input("d", "word " * 600, "word " * 599)
        ),
    }
    items = system().generate([INPUTS[0], *bad.values(), INPUTS[1]])
    assert [(item.status, item.reason) for item in items[1:-1]] == [("failed", why) for why in bad]
    assert [items[0], items[-1]] == system().generate(INPUTS[:2])


def test_int8_shows_in_the_signature(system):
    generator = system(precision="int8")
    assert "precision:int8" in generator.signature
    assert "radium" in questions(generator)[1]


def test_a_model_that_cannot_generate_is_refused(system, tmp_path):
    with pytest.raises(QgevalError, match="does not write text"):
        system("deepset/roberta-base-squad2")
    with pytest.raises(QgevalError, match="holds no model"):
        system(tmp_path)
