import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import main
from qgeval.tables.scores import metric_columns, read_scores
from worker.metrics import score

ITEMS = """input_id,system,context,answer,question,reference
007,a,Ana won the cup.,Ana,Who won the cup?,Who won the cup?
007,b,Ana won the cup.,Ana,What did Ana win?,Who won the cup?
8,a,It rained.,,Did it rain?,
"""
WITHOUT_MODELS = """
from importlib.machinery import PathFinder
absent = {"torch", "transformers", "ctranslate2", "huggingface_hub", "safetensors", "tokenizers"}
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
from qgeval.cli import main
main()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.csv").write_text(ITEMS)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["score", *arguments])


def test_the_default_file_is_replaced_only_if_it_is_an_earlier_runs(folder):
    (folder / "scores.csv").write_text("mine")
    assert "qgeval did not write it" in run("items.csv", "--metrics", "length").output
    assert (folder / "scores.csv").read_text() == "mine"
    assert run("items.csv", "--metrics", "length", "--out", "scores.csv").exit_code == 0
    assert run("items.csv", "--metrics", "bleu4").exit_code == 0


def test_writes_scores_signatures_and_system_figures(folder):
    result = run("items.csv", "--metrics", "bleu4,rouge_l,length", "--out", "out/s.csv", "--types")

    assert "rouge_l left empty (no reference): 1" in result.output
    rows = pd.read_csv("out/s.csv", dtype=str, keep_default_na=False)
    assert list(rows) == [
        *("input_id", "system", "rank", "passage_id", "document_id"),
        *("bleu4", "rouge_l", "length", "question_type", "note"),
    ]
    assert list(rows["input_id"]) == ["007", "007", "8"]
    assert list(rows["question_type"]) == ["who", "what", "yes/no"]
    assert list(rows["note"]) == ["", "", "bleu4, rouge_l: no reference"]
    scores = read_scores(folder / "out/s.csv")
    assert metric_columns(scores) == ["bleu4", "rouge_l", "length"]
    assert list(scores["rouge_l"].fillna(-1)) == [1, 0, -1]
    assert (
        "tok:13a" in json.loads((folder / "out/s.metrics.json").read_text())["bleu4"]["signature"]
    )
    systems = pd.read_csv("out/s.systems.csv", index_col="system")
    assert list(systems.loc["a", ["items", "with_reference", "corpus_bleu4"]]) == [2, 1, 1]


def test_the_python_function_takes_and_gives_frames_in_chunks(monkeypatch):
    monkeypatch.setattr(score, "_CHUNK", 2)
    calls = []
    result = qgeval.score(
        pd.read_csv("items.csv", dtype=str),
        metrics=["length"],
        progress=lambda *counts: calls.append(counts),
    )
    assert list(result.scores["length"]) == [4, 4, 3]
    assert calls == sorted(calls)
    assert calls[-1] == (3, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "--metrics", "chrf"], "cannot be opened"),
        (["items.csv", "--metrics", "blue4"], "Did you mean bleu4"),
        (["items.csv", "--metrics", "chrf", "--out", "items.csv"], "would overwrite"),
        (["items.csv", "--metrics", "qa_loss", "--model", "roberta"], "should look like"),
        (["items.csv", "--metrics", "qa_loss", "--model", "reader=."], "holds no model"),
        (["items.csv", "--metrics", "judge", "--judge", "endpoint:none"], "has not set up"),
        (["items.csv", "--metrics", "judge", "--criteria", "absent.yaml"], "not a readable study"),
    ],
)
def test_a_mistake_gives_a_message_and_no_file(folder, arguments, message):
    result = run(*arguments)
    assert result.exit_code != 0
    assert message in result.output
    assert [path.name for path in folder.iterdir()] == ["items.csv"]


def test_estimates_the_judge_for_a_studys_criteria(folder):
    (folder / "study.yaml").write_text("name: Pilot\ncriteria: [fluency, coherence]\n")
    judge = ["--metrics", "judge", "--judge", "any", "--criteria", "study.yaml"]
    assert "up to 5 prompts" in run("items.csv", *judge, "--estimate").output
    assert not (folder / "scores.csv").exists()


def test_lists_the_metrics():
    assert "qa_loss_log" in run("--list").output


@pytest.mark.parametrize(
    ("metrics", "message"),
    [("bleu4,chrf,rouge_l,meteor,cider,q_bleu1,qss", "3 items"), ("qa_loss", '".[models]"')],
)
def test_without_the_model_libraries(metrics, message):
    command = [sys.executable, "-c", WITHOUT_MODELS, "score", "items.csv", "--metrics", metrics]
    result = subprocess.run(command, capture_output=True, text=True)
    assert message in result.stdout + result.stderr
