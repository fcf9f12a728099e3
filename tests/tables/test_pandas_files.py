"""Files as pandas saves them by default."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.tables.cells import to_texts
from qgeval.tables.items import read_items

REFERENCES = [["Quando?", "Qual é a 'data', então?"], ["ما هذا؟"], []]


@pytest.mark.parametrize(
    ("suffix", "save", "cell"),
    [
        ("csv", "to_csv", list),
        ("csv", "to_csv", np.array),
        ("xlsx", "to_excel", list),
        ("json", "to_json", list),
    ],
)
def test_a_column_of_lists_gives_several_references(tmp_path, suffix, save, cell):
    references = [cell(one) for one in REFERENCES]
    frame = pd.DataFrame({"context": [*"abc"], "prediction": "['Q?']", "references": references})
    getattr(frame, save)(path := tmp_path / f"run.{suffix}")
    items = list(read_items(path))
    assert [list(item.input.references) for item in items] == REFERENCES
    assert {item.question for item in items} == {"['Q?']"}


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1))))
def test_any_printed_list_is_read_back(texts):
    assert to_texts(repr(texts)) == texts
    assert to_texts(f"{texts!r}?") == [f"{texts!r}?"]
