"""The table on Quiz Design in docs/methods/calibration.md.

    OMP_NUM_THREADS=1 python -m benchmarks.calibration_transfer [DATA] [--metrics A,B]

One metric learns from QGEval alone. Others learn from Quiz Design, with each document held out
in turn. All are judged by the teachers' verdicts.
"""

import argparse
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pandas as pd

import qgeval
from harness.quiz_design import read_quiz_design
from qgeval.reports.wording import interval

KEY = ["input_id", "system"]
_SINGLE_METRICS = ["qa_margin", "qa_loss_log", "answer_f1", "cross_encoder"]


def judged_questions(data: Path, answers: int | None) -> pd.DataFrame:
    """A question that several systems wrote was judged once, so it counts once."""
    table = read_quiz_design(data).drop_duplicates(["input_id", "question"])
    asked = [*dict.fromkeys(zip(table["context"], table["answer"], strict=True))]
    Random(0).shuffle(asked)
    sample = pd.DataFrame(asked[:answers], columns=["context", "answer"])
    return table.merge(sample).rename(columns={"title": "document_id"})


def accepted_over_rejected(questions: pd.DataFrame) -> pd.DataFrame:
    accepted = questions.query("accepted == 1")[KEY]
    rejected = questions.query("accepted == 0")[KEY]
    return accepted.merge(rejected, on="input_id", suffixes=("_a", "_b")).assign(winner="a")


def from_qgeval(data: Path, items: pd.DataFrame, metrics: str | None) -> pd.DataFrame:
    folder = data / "qgeval"
    with TemporaryDirectory() as out:
        result = qgeval.calibrate(
            folder / "ratings.csv",
            items=folder / "items.csv",
            out=out,
            scale=(1, 3),
            metrics=metrics,
        )
        print(result.summary, result.findings.tables[0].rows[-1])
        return qgeval.score(items, metrics=[out]).scores.set_index(KEY)


def held_out(
    responses: pd.DataFrame, items: pd.DataFrame, metrics: str | None
) -> "pd.Series[float]":
    with TemporaryDirectory() as out:
        folds = items["document_id"].nunique()
        result = qgeval.calibrate(responses, items=items, out=out, metrics=metrics, folds=folds)
        print(result.summary, result.findings.tables[0].rows[0])
        scores = qgeval.score(items, metrics=[out]).scores
    return scores.set_index(KEY)["calibrated"]


def show(
    scores: pd.DataFrame, items: pd.DataFrame, verdicts: pd.DataFrame, pairs: pd.DataFrame
) -> None:
    table = scores.reset_index()
    by_pairs = qgeval.analyze(pairs, items=items, scores=table).tables["metric_accuracy"]
    by_verdicts = qgeval.analyze(verdicts, items=items, scores=table).tables["correlations"]
    by_verdicts = by_verdicts.query("level == 'item' and coefficient == 'spearman'")
    print("| | Spearman | Accuracy |")
    for name in scores:
        cells = [
            interval(*found.set_index("metric").loc[name, ["estimate", "low", "high"]])
            for found in (by_verdicts, by_pairs)
        ]
        print(f"| {name} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--metrics", help="to learn from, in place of the defaults")
    parser.add_argument("--answers", type=int, help="use a sample of so many answers' questions")
    options = parser.parse_args()
    questions = judged_questions(options.data, options.answers)
    items = questions.drop(columns=["accepted", "verdict"])
    verdicts = questions[[*KEY, "accepted"]].assign(rater="teachers")
    pairs = accepted_over_rejected(questions)
    print(f"{len(items):,} questions, {len(pairs):,} pairs.")

    scores = qgeval.score(items, metrics=_SINGLE_METRICS).scores.set_index(KEY)[_SINGLE_METRICS]
    scores["qgeval"] = from_qgeval(options.data, items, options.metrics)["calibrated"]
    scores["qgeval_text"] = from_qgeval(options.data, items, "none")["calibrated"]
    scores["verdicts"] = held_out(verdicts, items, options.metrics)
    scores["verdicts_text"] = held_out(verdicts, items, "none")
    scores["pairs"] = held_out(pairs, items, options.metrics)
    show(scores, items, verdicts, pairs)


if __name__ == "__main__":
    main()
