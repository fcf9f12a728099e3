import os
import subprocess
import sys

import pytest

from harness.tiny_model import save_tiny_model

_SCRIPT = """
import sys
import pandas as pd
import qgeval

table = pd.DataFrame([{"context": "Ana won the cup.", "answer": "Ana", "reference": "Who won?"}])
print(qgeval.generate(table, model=sys.argv[1], max_question_tokens=5).items.iloc[0].to_dict())
models = {"bertscore": "sentence-transformers/all-MiniLM-L6-v2"}
items = table.assign(system="a", question="Who won the cup?")
print(qgeval.score(items, metrics="bertscore", models=models, cache=False).scores["bertscore"][0])
print("torch" in sys.modules)
"""


@pytest.mark.slow
def test_a_second_run_gives_the_same_without_torch(tmp_path):
    save_tiny_model(tmp_path / "tiny")
    command = [sys.executable, "-c", _SCRIPT, tmp_path / "tiny"]
    environment = os.environ | {"QGEVAL_CACHE": str(tmp_path / "cache"), "QGEVAL_DEVICE": "cpu"}
    first, second = (
        subprocess.check_output(command, env=environment, text=True).splitlines() for _ in range(2)
    )
    assert first[:-1] == second[:-1]
    assert (first[-1], second[-1]) == ("True", "False")
