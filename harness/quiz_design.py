"""Quiz Design (Laban et al., 2022): teachers' verdicts on seven question generators, as a table."""

import json
from pathlib import Path

import pandas as pd


def read_quiz_design(data: Path) -> pd.DataFrame:
    """A row for each input and system. The data does not say which teacher judged what."""
    lines = (data / "quiz-design" / "quiz_design_groups.jsonl").read_text("utf-8").splitlines()
    rows = [
        {
            "input_id": str(group["group_id"]),
            "system": system,
            "title": str(group["doc_id"]),
            "context": group["context"],
            "answer": group["answer_span"],
            "question": question["question"],
            "accepted": question["label"],
            "verdict": question["reason"],
        }
        for group in map(json.loads, lines)
        for question in group["questions"]
        for system in question["model_name"].split("|")
    ]
    return pd.DataFrame(rows)
