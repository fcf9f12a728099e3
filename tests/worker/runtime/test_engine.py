import ctranslate2
import pytest
import torch

from qgeval.errors import QgevalError
from worker.runtime import engine, generator, replies
from worker.runtime.devices import device, engine_device
from worker.runtime.generator_torch import TorchModel
from worker.runtime.hub import fetch

MODEL = "google/flan-t5-small"


@pytest.fixture
def without_cublas(monkeypatch):
    """As with torch for CUDA 13: the engine loads, and fails when it first runs."""
    started = []

    class Translator:
        def __init__(self, folder, *_, **__):
            started.append(folder)

        def score_batch(self, *_, **__):
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

        translate_batch = score_batch

    def install():
        monkeypatch.setattr(ctranslate2, "Translator", Translator)
        return started

    monkeypatch.setattr(engine, "_unusable_devices", set())
    return install


@pytest.mark.slow
def test_torch_gives_the_same_scores_where_the_engine_cannot_run(without_cublas):
    checkpoint = fetch(MODEL)
    on_engine = replies._load(checkpoint)
    texts = [("Who won? Ana won the cup in 1990.", "Ana"), ("Why?", "it is unanswerable")]
    pairs = [(on_engine.tokenizer.encode(prompt), reply) for prompt, reply in texts]
    expected = on_engine.log_probabilities(pairs)

    started = without_cublas()
    found = replies._load(checkpoint).log_probabilities(pairs)
    assert found == [pytest.approx(row, abs=1e-4) for row in expected]
    assert isinstance(generator._load(checkpoint, "float32", samples=False), TorchModel)
    assert len(started) == 1


def test_apples_gpu_is_left_to_torch(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (device(), engine_device()) == ("mps", "cpu")
    assert engine.on_engine(None, pytest.fail, pytest.fail) is None
    monkeypatch.setenv("QGEVAL_DEVICE", "cpu")
    assert device() == "cpu"
    monkeypatch.setenv("QGEVAL_DEVICE", "gpu")
    with pytest.raises(QgevalError, match="Set it to cpu"):
        device()
