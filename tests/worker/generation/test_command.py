import shutil
from collections import Counter

import pandas as pd
import pytest
from click.testing import CliRunner

import qgeval
from qgeval.cli import generate as command
from qgeval.errors import QgevalError
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.pipeline import PipelineSettings
from qgeval.splits.memory import Memory, passage_digest, write_memory
from qgeval.tables.items import read_items
from worker.generation.reply_items import ENDED_EARLY
from worker.runtime.generator_types import OutOfThinkingError
from worker.runtime.hub import fetch


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(name, text, *options, model="endpoint:fake"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        arguments = [name, "--model", model, "--out", "items.csv", *options]
        return CliRunner().invoke(command.generate, arguments)

    return invoke


def test_every_setting_is_an_option():
    assert set(command.SETTINGS) == set(GenerationSettings.model_fields) - {"model", "pipeline"}
    assert set(command.PIPELINE) == set(PipelineSettings.model_fields)


def test_from_file_to_file(run):
    table = (
        "input_id,context,answer,answer_start,topic\n007,Curie found radium in 1898.,1898,2,science"
    )
    result = run("in.csv", table, "--beams", "5", "--questions", "2", model="google/flan-t5-small")
    assert result.exit_code == 0
    assert "Wrote 2 items for 1 input to items.csv." in result.output
    assert "answer offsets repaired: 1" in result.output
    first, second = read_items("items.csv")
    assert (first.system, first.input.input_id, second.rank) == ("flan-t5-small", "007", 2)
    assert "radium" in first.question
    assert (first.input.answer_start, first.extra["topic"]) == (22, "science")
    assert "|beams:5|" in first.extra["signature"]


def test_a_text_file_is_a_document_and_shows_its_funnel(run, service):
    service.reply = lambda prompt: "Who found radium?" if "Curie" in prompt else "Who won the cup?"
    text = "Curie found radium in 1898.\n\n" + "Rain fell " * 130
    result = run("notes.txt", text, "--no-keyphrases")
    assert "unanswerable: 2 dropped, 1 left\n  dropout rate: 66.7%" in result.output
    assert "documents per 100 questions: 100.0" in result.output
    assert [item.status for item in read_items("items.csv")] == ["kept", "dropped", "dropped"]


def test_a_run_without_any_question_is_an_error(run, service):
    service.reply = lambda prompt: ""
    result = run("in.csv", "context,answer\nRome fell.,Rome")
    assert result.exit_code == 1
    assert "failed, as the model wrote nothing: 1" in result.output


REFUSED = 400, {"error": {"message": "Content Exists Risk"}}
FILTERED = 400, {"error": {"code": "content_filter"}}


def passages(numbers, allowed=()):
    rows = (
        f"{one},{'Allowed' if one in allowed else 'Town'} {one} fell in the war." for one in numbers
    )
    return "\n".join(["input_id,text", *rows])


@pytest.mark.parametrize("options", [[], ["--no-keyphrases", "--no-coreference"]])
def test_a_service_that_refuses_every_prompt_stops_the_run_early(run, service, tmp_path, options):
    service.reply = lambda prompt: REFUSED
    result = run("in.csv", passages(range(300)), *options)
    assert result.exit_code == 1
    assert "refused the request (HTTP 400): Content Exists Risk" in str(result.exception)
    assert (len(service.prompts), (tmp_path / "items.csv").exists()) == (20, False)


@pytest.mark.parametrize(
    ("refusal", "allowed"), [(REFUSED, range(140, 160)), (REFUSED, [0]), (FILTERED, [1])]
)
def test_blocked_passages_do_not_stop_the_run(run, service, refusal, allowed):
    service.reply = lambda prompt: "What fell?" if "Allowed" in prompt else refusal
    assert run("in.csv", passages(range(160), allowed)).exit_code == 0
    kept = [int(one.input.input_id) for one in read_items("items.csv") if one.status == "kept"]
    assert kept == list(allowed)
    assert sum("Allowed" in prompt for prompt in service.prompts) == len(allowed)


def test_a_run_with_a_stored_reply_goes_on(run, service):
    run("in.csv", passages([37]))
    service.reply = lambda prompt: REFUSED
    assert run("in.csv", passages(range(40))).exit_code == 0
    statuses = Counter(item.status for item in read_items("items.csv"))
    assert statuses == {"kept": 1, "failed": 39}


def test_the_summary_counts_kept_replies_without_a_question_mark(run, service):
    service.reply = lambda prompt: "Name the city." if "Rome" in prompt else "Who won?"
    result = run("in.csv", "context,answer\nRome fell.,Rome\nAnn won.,Ann")
    assert "without a question mark, which may be refusals or remarks: 1\n" in result.output


def test_a_failure_at_a_token_limit_names_its_option(capsys):
    reasons = [ENDED_EARLY, str(OutOfThinkingError(raw=""))]
    command.echo_losses(Counter(("failed", reason) for reason in reasons), ("failed",))
    assert capsys.readouterr().out.splitlines() == [
        "  failed, as the reply reached the token limit before any question: 1"
        " (raise --max-question-tokens)",
        "  failed, as the model spent all its tokens on reasoning: 1 (raise --max-thinking-tokens)",
    ]


def test_passages_that_the_model_has_seen_are_counted(run, tmp_path):
    folder = shutil.copytree(fetch("google/flan-t5-small").folder, tmp_path / "trained")
    learned, validated = (frozenset([passage_digest(text)]) for text in ("Rome fell.", "Ann won."))
    write_memory(Memory(learned, validated), folder)
    table = "context,answer\nRome fell.,Rome\nRome fell.,fell\nAnn won.,Ann\nBo ran.,Bo"
    result = run("in.csv", table, model=str(folder))
    assert "inputs whose passage the model was trained on: 2\n" in result.output
    assert "inputs whose passage the model was validated on: 1\n" in result.output


def test_a_faulty_row_is_found_before_any_request(run, service, tmp_path):
    rows = "".join(f"{number},Rome fell.\n" for number in range(300))
    result = run("in.csv", f"input_id,context\n{rows}last,\n")
    assert "row 302" in str(result.exception)
    assert (service.requests, (tmp_path / "items.csv").exists()) == ([], False)


def test_python_returns_a_frame_and_reports_progress(service):
    seen = []
    inputs = pd.DataFrame({"input_id": map(str, range(200)), "context": "Rome fell."})
    run = qgeval.generate(inputs, model="endpoint:fake", progress=lambda *now: seen.append(now))
    assert run.items["input_id"].tolist() == inputs["input_id"].tolist()
    assert (run.counts, seen) == ({("kept", ""): 200}, [(0, 200), (128, 200), (200, 200)])


def test_the_input_is_never_overwritten(tmp_path):
    with pytest.raises(QgevalError, match="is an input"):
        qgeval.generate(tmp_path / "a.csv", model="m", out=tmp_path / "a.csv")


def test_wrong_offsets_in_public_data_are_repaired_and_counted(service, public_data):
    faquad = public_data / "squad-format" / "faquad.pt.json"
    run = qgeval.generate(faquad, model="endpoint:fake", language="pt", format="highlight_plain")
    assert run.notes["answer offsets repaired"] == 28
    lost = "the answer is not in the passage, so this format cannot mark it"
    assert run.counts == {("kept", ""): 899, ("failed", lost): 1}
