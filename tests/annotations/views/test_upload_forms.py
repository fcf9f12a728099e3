"""Files as people bring them give the same project, by page and by command."""

import json

import pytest

from annotations.domain.accounts.users import operator
from annotations.domain.items import item_storage, scores
from annotations.models import ImportedResponse
from tests.annotations.views.test_uploads import Uploading
from tests.cli.test_import import qgeval

PASSAGE, QUESTION = "São 1587 pessoas.", "Qual é a população?"
IDS = ["007", "1587", "NA", "None", "1e5"]
TABLES = {
    "documents": [["Title", "Body"], ["População", PASSAGE]],
    "inputs": [["ID", "Passage", "Answer"], *([key, PASSAGE, "1587"] for key in IDS)],
    "items": [
        ["Input ID", "Model", "Passage", "Prediction"],
        *([key, "t5", PASSAGE, QUESTION] for key in IDS),
    ],
    "scores": [["id", "Model", "precisão"], *([key, "t5", "0.25"] for key in IDS)],
    "ratings": [
        ["id", " model ", "Annotator", "Answer Consistency"],
        *([key, "t5", "João", "2.5"] for key in IDS),
    ],
}


def written(rows, separator, encoding):
    header, *lines = (separator.join(row) for row in rows)
    text = "\r\n".join(["Avaliação de perguntas", "", header, "", *lines, separator * 2])
    if separator == ";":
        text = text.replace("0.25", "0,25").replace("2.5", "2,5")
    return text.encode(encoding)


@pytest.fixture(params=["page", "command"])
def bring(request, signed_in, project, tmp_path):
    def by_page(kind, name, content):
        return Uploading(signed_in, project, kind, {name: content}).finish()

    def by_command(kind, name, content):
        operator()
        (tmp_path / name).write_bytes(content)
        return qgeval("project", "import", project.pk, kind, tmp_path / name).splitlines()[-1]

    return by_page if request.param == "page" else by_command


@pytest.mark.parametrize("form", [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_every_kind_of_table_is_read_from_a_spreadsheets_text(bring, project, form):
    for kind, rows in TABLES.items():
        done = bring(kind, f"{kind}.csv", written(rows, *form))
        assert done.startswith(f"Imported {len(rows) - 1} {kind.removesuffix('s')}")
    assert project.inputs.get(key="População").passage.text == PASSAGE
    items = (
        item_storage.items_of(project)
        .order_by("pk")
        .values_list("input__key", "answer", "question")
    )
    assert list(items) == [(key, "1587", QUESTION) for key in IDS]
    (summary,) = scores.score_summary(project)
    assert (summary["name"], summary["means"]) == ("precisão", {"t5": 0.25})
    ratings = set(ImportedResponse.objects.values_list("rater", "criterion", "value"))
    assert ratings == {("João", "answer_consistency", 2.5)}


def test_squad_2_and_its_flat_layout_are_the_same_inputs(bring, project):
    asked = {"id": "1", "question": QUESTION}
    questions = [
        asked | {"answers": [{"text": "1587", "answer_start": 4}]},
        {"id": "2", "question": "Quem?", "answers": [], "is_impossible": True},
    ]
    nested = {"data": [{"title": "T", "paragraphs": [{"context": PASSAGE, "qas": questions}]}]}
    flat = asked | {"context": PASSAGE, "answers": {"text": ["1587"], "answer_start": [4]}}
    done = bring("inputs", "dev.json", json.dumps(nested).encode())
    assert done == "Imported 1 input. Unanswerable questions left out: 1."
    done = bring("inputs", "dev.jsonl", json.dumps(flat).encode())
    assert done == "Imported 0 inputs. Already in the project: 1."
