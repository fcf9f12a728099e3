import unicodedata

import pandas as pd
import pytest

import qgeval
from tests.worker.calibration.simulated import study
from worker.metrics.learned.passages import fingerprint, fold_of, near_copies
from worker.metrics.learned.saved import load

FIRST = "Inês Varga built the “old” lighthouse of the bay in 1887."
SECOND = "Its keepers burned whale oil, and much later gas."
THIRD = "The lamp went dark for good when the harbour silted up."
PASSAGE = f"{FIRST} {SECOND} {THIRD}"


@pytest.mark.parametrize(
    ("passage", "copy"),
    [
        (PASSAGE, unicodedata.normalize("NFD", PASSAGE)),
        (PASSAGE, "\ufeff" + PASSAGE.replace(" ", "\xa0\r\n")),
        (PASSAGE, PASSAGE.replace("light", "light\xad\u200b")),
        (PASSAGE, PASSAGE.lower().replace(",", " ,").replace("“", "`` ").replace("”", " ''")),
        (PASSAGE, PASSAGE.replace("1887", "<hl> １８８７ <hl>")),
        ("بنت ليلى المنارة.", "\u200fبَنَتْ ليلـــى المنارة"),
    ],
)
def test_copies_have_one_fingerprint(passage, copy):
    assert fingerprint(copy) == fingerprint(passage) != fingerprint(passage + " 1")


def test_an_excerpt_is_a_near_copy_and_a_shared_footer_is_not():
    whole, excerpt = fingerprint(PASSAGE), fingerprint(f"{SECOND} {THIRD}")
    footer = fingerprint(f"A ferry has crossed the bay every hour since 1950. {THIRD}")
    pairs = {pair for pair in near_copies([excerpt, footer, whole]) if pair[0] != pair[1]}
    assert pairs == {(excerpt, whole)}


@pytest.fixture(scope="module")
def folds(tmp_path_factory):
    """Documents of two passages each. The first and the last differ by one word."""
    (items, ratings), out = study(20), tmp_path_factory.mktemp("learned")
    items["document_id"] = "d" + (items.index // 6).astype(str)
    items.loc[:2, "context"] = PASSAGE
    items.loc[57:, "context"] = PASSAGE.replace("whale", "olive")
    result = qgeval.calibrate(ratings, items=items, out=out, metrics="none", folds=3)
    assert "over 9 documents" in result.summary
    return out, load(out).record.folds


@pytest.mark.parametrize(
    ("text", "document"),
    [(PASSAGE.replace("1887", "1888"), ""), (SECOND, ""), (f"Title\n{PASSAGE}", ""), ("New", "d0")],
)
def test_edits_excerpts_and_the_rest_of_a_document_are_held_out_alike(folds, text, document):
    assert fold_of(folds[1], text, document) == fold_of(folds[1], PASSAGE, "") >= 0


def test_scoring_knows_a_rated_document(folds):
    row = {"system": "a", "context": "Marta built it.", "answer": "Marta", "question": "Who did?"}
    names = ["d0", "d9", "unrated", ""]
    items = pd.DataFrame(row | {"input_id": f"x{name}", "document_id": name} for name in names)
    first, joined, other, none = qgeval.score(items, metrics=[folds[0]]).scores["calibrated"]
    assert first == joined != other == none
