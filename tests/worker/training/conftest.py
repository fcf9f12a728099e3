import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from qgeval.specs import metrics
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import Splits
from qgeval.tables.records import Input
from worker.training.run import train_model

NAMES = ["Ana", "Omar", "Rui", "Lena", "Sami", "Ines"]
PLACES = ["Porto", "Cairo", "Lima", "Oslo", "Rabat", "Faro"]
WORDS = [*NAMES, *PLACES, "Who", "Where", "does", "live", "lives", "in", "?", ".", "question", ":"]
CHAT = (
    "{% for message in messages %}<s> {{ message.content }} </s> {% endfor %}"
    "{% if add_generation_prompt %}<s>{% endif %}"
)
SPECIAL = ["<pad>", "</s>", "<unk>", "<s>"]


def tiny_tokenizer(single, **tokens):
    vocabulary = {word: index for index, word in enumerate(SPECIAL + WORDS)}
    core = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing(
        single=single, pair=f"{single} $B:1 </s>:1", special_tokens=[("</s>", 1), ("<s>", 3)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="<pad>", unk_token="<unk>", **tokens
    )


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of untrained models that know only the words of `inputs`."""
    size = len(SPECIAL + WORDS)
    torch.manual_seed(0)
    t5 = transformers.T5Config(
        vocab_size=size, d_model=32, d_kv=8, d_ff=64, num_layers=1, num_heads=4,
        decoder_start_token_id=0,
    )  # fmt: skip
    bart = transformers.BartConfig(
        vocab_size=size, d_model=32, encoder_layers=1, decoder_layers=1, encoder_ffn_dim=64,
        decoder_ffn_dim=64, encoder_attention_heads=4, decoder_attention_heads=4, pad_token_id=0,
        eos_token_id=1, bos_token_id=3, decoder_start_token_id=1, forced_eos_token_id=1,
        max_position_embeddings=64, init_std=0.1,
    )  # fmt: skip
    bert = transformers.BertConfig(
        vocab_size=size, hidden_size=32, num_hidden_layers=1, num_attention_heads=4,
        intermediate_size=64, max_position_embeddings=64, initializer_range=0.1,
    )  # fmt: skip
    made = {
        "t5": (transformers.T5ForConditionalGeneration(t5), "$A </s>", {"eos_token": "</s>"}),
        "bart": (
            transformers.BartForConditionalGeneration(bart),
            "<s> $A </s>",
            {"eos_token": "</s>", "bos_token": "<s>"},
        ),
        "bert": (
            transformers.BertForMaskedLM(bert),
            "<s> $A </s>",
            {"sep_token": "</s>", "cls_token": "<s>"},
        ),
    }
    made["reader"] = (transformers.BertForQuestionAnswering(bert), *made["bert"][1:])
    ends = {"bos_token_id": 3, "eos_token_id": 1, "vocab_size": size, "initializer_range": 0.1}
    gpt2 = transformers.GPT2Config(n_embd=32, n_layer=2, n_head=4, n_positions=64, **ends)
    llama = transformers.LlamaConfig(
        hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4,
        num_key_value_heads=2, max_position_embeddings=64, **ends,
    )  # fmt: skip
    made["gpt2"] = (transformers.GPT2LMHeadModel(gpt2), "$A", {"eos_token": "</s>"})
    made["chat"] = (
        transformers.LlamaForCausalLM(llama),
        "$A",
        {"eos_token": "</s>", "bos_token": "<s>", "chat_template": CHAT},
    )
    folders = {}
    for name, (network, single, tokens) in made.items():
        folders[name] = str(tmp_path_factory.mktemp(name))
        network.save_pretrained(folders[name])
        tiny_tokenizer(single, **tokens).save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def inputs():
    """Two inputs for each of six passages of different lengths."""
    found = []
    for number, (name, place) in enumerate(zip(NAMES, PLACES, strict=True)):
        context = f"{name} lives in {place} ." + " ." * number
        asked = {name: f"Who lives in {place} ?", place: f"Where does {name} live ?"}
        found += [
            Input(answer, context, answer, context.index(answer), (question,), name, name)
            for answer, question in asked.items()
        ]
    return found


@pytest.fixture(scope="session")
def seen(inputs):
    """Splits that hold nothing out, to show what a model can memorise."""
    return Splits(inputs, inputs, inputs)


@pytest.fixture(scope="session")
def settings(tiny):
    def build(model="t5", **values):
        small = {"max_input_tokens": 32, "max_question_tokens": 8, "batch_size": 12}
        if values.get("objective") not in ("c_rel", "ca_rel", "caq_rel", "qpp"):
            small["format"] = "boa_eoa"
        return TrainingSettings.parse({"model": tiny.get(model, str(model)), **small, **values})

    return build


@pytest.fixture(scope="session")
def taught(seen, settings, tmp_path_factory):
    """A T5 that has begun to ask questions."""
    folder = tmp_path_factory.mktemp("taught")
    splits = Splits(seen.train * 25, seen.validation, seen.test)
    train_model(splits, settings(max_steps=25, learning_rate=1e-2), folder, language="en")
    return folder


@pytest.fixture
def own_metric(monkeypatch):
    """Registers `score(case)` as the metric `own`, and returns the cases that it is given."""

    def register(score, **spec):
        given = []

        def run(cases, language):
            given.extend(cases)
            return [score(case) for case in cases]

        metric = metrics.CustomMetric("Own", "", score=run, **spec)
        monkeypatch.setitem(metrics.available_metrics(), "own", metric)
        return given

    return register
