import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from worker.runtime import conversion
from worker.runtime.batching import even_batches, length_batches, run_batches
from worker.runtime.classifier import Classifier
from worker.runtime.embeddings import embed
from worker.runtime.encoder import load_bare_encoder
from worker.runtime.hub import ModelUnavailableError, fetch
from worker.runtime.loaded import keep_loaded
from worker.runtime.reader import Reader
from worker.runtime.windows import pair_windows, window_spans

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefgh"]
MINI = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def tiny(tmp_path):
    """Saves a random model of 32 positions, whose tokeniser knows no maximum length."""

    def save(class_name="BertForQuestionAnswering", seed=0, **settings):
        torch.manual_seed(seed)
        kind = getattr(transformers, class_name)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 32}
        depth = {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.5}
        config = kind.config_class(vocab_size=len(WORDS), **sizes, **depth, **settings)
        model, folder = kind(config).eval(), tmp_path / "model"
        model.save_pretrained(folder)
        transformers.BertTokenizer({w: n for n, w in enumerate(WORDS)}).save_pretrained(folder)
        return model, fetch(str(folder))

    return save


@given(st.lists(st.integers(0, 50)), st.integers(1, 100))
def test_batches_hold_every_index_once_within_the_budget(lengths, budget):
    batches = list(length_batches(lengths, budget))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= budget for b in batches)


@given(st.lists(st.integers(0, 50)), st.integers(1, 100), st.integers(1, 4))
def test_threads_give_each_index_its_own_result_within_the_budget(lengths, budget, at_once):
    batches = even_batches(lengths, budget, at_once)
    found = run_batches(lambda batch: [lengths[index] for index in batch], batches, at_once)
    assert found == dict(enumerate(lengths))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= budget for b in batches)


def test_batches_are_cut_so_that_no_thread_is_left_with_the_last():
    assert [len(batch) for batch in even_batches([10] * 24, 100, at_once=2)] == [6, 6, 6, 6]
    assert [len(batch) for batch in even_batches([10] * 4, 100, at_once=2)] == [2, 2]


def test_a_bare_encoder_that_lacks_weights_is_refused_and_never_converted(tiny):
    folder = tiny()[1].folder
    config = json.loads((folder / "config.json").read_text()) | {"num_hidden_layers": 3}
    (folder / "config.json").write_text(json.dumps(config))
    for _ in range(2):
        with pytest.raises(QgevalError, match="lacks weights"):
            embed(fetch(str(folder)), ["a"])


def test_int8_is_refused_for_a_model_that_the_engine_lacks(tiny):
    with pytest.raises(QgevalError, match="float32 only"):
        load_bare_encoder(tiny("ElectraModel")[1], precision="int8")


@given(st.integers(1, 3000), st.integers(2, 600))
def test_windows_cover_everything_and_none_is_needless(length, room):
    spans = window_spans(length, room)
    assert {n for span in spans for n in range(span.start, span.stop)} == set(range(length))
    assert all(span.stop - span.start <= room for span in spans)
    assert [span.stop for span in spans].count(length) == 1


def test_each_window_repeats_the_question(tiny):
    tokenizer = load_bare_encoder(tiny()[1]).tokenizer
    windows = pair_windows(tokenizer, "h", "a b c d e f", limit=8)
    assert [" ".join(WORDS[n] for n in window.ids) for window in windows] == [
        "[CLS] h [SEP] a b c d [SEP]",
        "[CLS] h [SEP] c d e f [SEP]",
    ]
    assert windows[1].types == [0, 0, 0, 1, 1, 1, 1, 1]
    assert windows[1].offsets[0] == (4, 5)


@pytest.mark.parametrize("kind", ["Bert", "Electra"])
def test_the_engine_and_torch_both_match_transformers(tiny, kind):
    model, checkpoint = tiny(f"{kind}ForQuestionAnswering")
    short, long = Reader(checkpoint).read([("a", "b c"), ("a b", "c d e " * 40)])
    ids, types = torch.tensor([[2, 5, 3, 6, 7, 3]]), torch.tensor([[0, 0, 0, 1, 1, 1]])
    output = model(ids, token_type_ids=types)
    expected = output.start_logits.log_softmax(1)[0, 3] + output.end_logits.log_softmax(1)[0, 4]
    assert short.log_probability(0, 3) == pytest.approx(expected.item(), abs=1e-4)
    assert long.best.text == long.passage[long.best.start : long.best.end] != ""
    assert (conversion.converted(checkpoint) is None) == (kind == "Electra")


def test_a_classifier_without_a_toxic_label_is_refused(tiny):
    _, checkpoint = tiny("BertForSequenceClassification", id2label={0: "sad", 1: "glad"})
    (found,) = Classifier(checkpoint).probabilities(["a b"])
    assert found["sad"] + found["glad"] == pytest.approx(1)
    with pytest.raises(QgevalError, match="only sad, glad"):
        Classifier(checkpoint).toxicity(["a b"])


def test_embeddings_are_the_normalised_mean_of_the_tokens():
    texts = ["A cat sat on the mat.", "Tax law", "A cat sat on the mat."]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINI)
    model = transformers.AutoModel.from_pretrained(MINI)
    means = [model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0) for text in texts]
    expected = torch.nn.functional.normalize(torch.stack(means)).detach().numpy()
    np.testing.assert_allclose(embed(fetch(MINI), texts), expected, atol=1e-5)


def test_a_folders_revision_follows_its_content_not_its_place(tiny, tmp_path):
    _, first = tiny()
    copy = shutil.copytree(first.folder, tmp_path / "copy")
    assert fetch(str(copy)).revision == first.revision != tiny(seed=1)[1].revision


def test_a_models_own_code_never_runs(tiny, tmp_path):
    folder = tiny()[1].folder
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(QgevalError, match="never runs"):
        embed(fetch(str(folder)), ["a"])
    assert not (tmp_path / "ran").exists()


def test_offline_a_cached_model_works_and_another_is_named():
    code = (
        f"from worker.runtime.hub import fetch; print(fetch({MINI!r}).revision); fetch('no/model')"
    )
    revision = fetch(MINI).revision
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert result.stdout.strip() == revision
    assert "The model no/model could not be downloaded" in result.stderr


def test_a_mistyped_folder_is_named():
    with pytest.raises(ModelUnavailableError, match="models/absent/reader"):
        fetch("models/absent/reader")


def test_rivals_convert_once_and_a_killed_conversion_is_redone(tiny, monkeypatch, tmp_path):
    monkeypatch.setenv("QGEVAL_CACHE", str(tmp_path / "cache"))
    _, checkpoint = tiny(seed=2)
    convert, calls = conversion._convert, []

    def counted(*arguments):
        calls.append(convert(*arguments))
        if len(calls) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(conversion, "_convert", counted)
    with pytest.raises(KeyboardInterrupt):
        conversion.converted(checkpoint)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(conversion.converted, [checkpoint] * 4))
    assert len(calls) == 2
    assert (folder / "model.bin").is_file()


def test_the_least_recently_used_model_makes_room(tiny, monkeypatch):
    _, checkpoint = tiny()
    monkeypatch.setenv("QGEVAL_MODEL_MEMORY_GB", str(2.5 * checkpoint.size / 1e9))
    loads = []
    for variant in "abacab":
        keep_loaded(checkpoint, variant, lambda variant=variant: loads.append(variant))
    assert loads == list("abcb")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="unavailable: there is no CUDA device")
def test_cuda_is_used_when_present(tiny):
    before = torch.cuda.memory_allocated()
    assert Reader(tiny()[1]).read([("a", "b c")])[0].best.text
    assert torch.cuda.memory_allocated() > before
