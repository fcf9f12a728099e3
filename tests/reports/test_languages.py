import shutil
import subprocess

import pandas as pd
import pytest

from qgeval.errors import QgevalError
from qgeval.reports import fonts
from qgeval.reports.analyze import analyze

NAMES = ["基线模型", "מערכת ראשונה", "Модель", "प्रणाली"]


def tables(systems, question):
    keys = [{"input_id": f"in{n}", "system": name} for n in range(8) for name in systems]
    items = pd.DataFrame(keys).assign(context=lambda table: table["input_id"], question=question)
    ratings = pd.DataFrame(
        key | {"rater": rater, "fluency": 1 + (number + shift) % 5}
        for number, key in enumerate(keys)
        for shift, rater in enumerate("ab")
    )
    return {"ratings": ratings, "items": items, "resamples": 200}


def test_slices_by_type_say_that_a_language_has_none(tmp_path):
    given = tables(
        "AB", "Wann wurde der alte Leuchtturm an der Küste gebaut, und von wem wurde er bezahlt?"
    )
    with pytest.raises(QgevalError, match="--language de"):
        analyze(**given, slice_by=["question_type"])
    analyze(**given, slice_by=["question_type"], language="de", out=tmp_path)
    assert set(pd.read_csv(tmp_path / "slices.csv")["value"]) == {"(no types for German)"}


def test_letters_that_no_font_has_are_known():
    assert fonts.fallback_for("Zoë مدرسة Модель") == fonts.Fallback([], "")
    # A rare ideograph.
    assert fonts.fallback_for("a\U00031000").missing == "\U00031000"


@pytest.mark.slow
def test_names_in_any_script_reach_the_pdf_and_the_figures(tmp_path):
    if fonts.fallback_for("".join(NAMES)).missing or not shutil.which("pdftotext"):
        pytest.skip("the Noto fonts or pdftotext are not installed")
    analyze(**tables(NAMES, "谁建造了灯塔？"), formats=["pdf", "figures"], out=tmp_path)
    figure = next(tmp_path.rglob("*system*.pdf"))
    for file in (tmp_path / "report.pdf", figure):
        text = subprocess.run(["pdftotext", file, "-"], capture_output=True, text=True).stdout
        assert "基线模型" in text
        assert "show as boxes" not in text
    assert b"LastResort" not in figure.read_bytes()
