import io
import json

import pandas as pd
import pytest

from annotations.domain.accounts.projects import create_project
from annotations.domain.items import item_storage, scores
from annotations.domain.items.importing.imports import import_files, preview_files, with_side_files
from annotations.domain.results import reports
from annotations.domain.results.export import write_export
from annotations.domain.studies import lifecycle
from annotations.domain.studies.simulation import simulate_study
from annotations.models import ImportedResponse, Input, Item, Passage, Score, Study, System
from qgeval.errors import QgevalError
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import Upload
from tests.bot import Bot, items_table
from tests.cli.test_import import assert_expected_figures
from worker.tasks import run_job

QUICK = ReportSettings(formats=("csv",), resamples=200)


@pytest.fixture
def upload(owner, project):
    def send(kind, *texts, **settings):
        files = [Upload(f"file{n}.csv", io.BytesIO(t.encode())) for n, t in enumerate(texts, 1)]
        return import_files(owner, project, files, {"kind": kind, **settings})

    return send


def import_folder(owner, folder):
    project = create_project(owner, {"name": "Imported"})
    for kind in ("items", "scores", "ratings"):
        files = with_side_files([folder / f"{kind}.csv"])
        done = import_files(owner, project, files, {"kind": kind})
    return Study.objects.get(pk=done.study_id)


def test_a_bad_row_in_any_file_imports_nothing_and_is_named(upload):
    header = "input_id,context,system,question\n"
    with pytest.raises(QgevalError, match=r"file2\.csv, row 3: .*system"):
        upload("items", header + "1,Text,a,Why?\n", header + "2,Text,a,Who?\n3,Text,,How?\n")
    assert not any(model.objects.exists() for model in (Passage, Input, System, Item))


def test_the_same_file_twice_adds_nothing_and_a_changed_one_is_refused(upload):
    items = "input_id,context,system,question\n007,Text,a,Why?\n"
    assert upload("items", items).count == 1
    assert str(upload("items", items)) == "Imported 0 items. Items already in the project: 1."
    with pytest.raises(QgevalError, match=r'row 2: .* "007", with another question from "a"'):
        upload("items", items.replace("Why", "Who"))
    with pytest.raises(QgevalError, match='"007", with another passage'):
        upload("items", items.replace("Text,a", "Other,b"))


def test_files_of_one_import_must_agree_with_each_other(add_items, upload):
    items = "input_id,context,system,question\n1,Text,a,Why?\n"
    with pytest.raises(
        QgevalError, match=r"file2\.csv, row 2: an earlier file .* another question"
    ):
        upload("items", items, items.replace("Why", "Who"))
    with pytest.raises(QgevalError, match=r"file2\.csv, row 2: an earlier file .* another passage"):
        upload("inputs", "id,context\n1,Text\n", "id,context\n1,Other\n")
    add_items()
    with pytest.raises(QgevalError, match=r"file2\.csv, row 2: .* already in file1\.csv, row 2"):
        upload("scores", "id,system,m\nin0,beta,1\n", "id,system,m\nin0,beta,2\n")
    assert upload("scores", "id,system,m\nin0,beta,1\n", "id,system,n\nin0,beta,2\n").count == 2


def test_questions_take_the_answer_and_references_of_their_input(upload, project):
    upload("inputs", "input_id,context,answer,reference\n1,Built in 1587.,1587,When?\n")
    upload("items", "input_id,context,system,question\n1,Built in 1587.,a,What year?\n")
    ((_, item),) = item_storage.item_records(item_storage.items_of(project))
    assert (item.input.answer, item.input.answer_start) == ("1587", 9)
    assert item.input.references == ("When?",)


@pytest.mark.parametrize(
    ("kind", "text", "settings", "message"),
    [
        ("scores", "input_id,system,m\nin0,alpha,1\nin9,alpha,1\n", {}, 'row 3: .* "in9"'),
        ("scores", "input_id,system,m\nin0,alpha,1\n", {"lower_is_better": ["x"]}, 'metric "x"'),
        ("ratings", "input_id,system,rater,f\nin0,gamma,r,1\n", {}, 'row 2: .* "gamma"'),
        (
            "ratings",
            "input_id,system,rater,f\nin0,beta,r,9\n",
            {"lowest": 1, "highest": 5},
            "row 2",
        ),
        ("ratings", "input_id,system,rater,f\nin0,beta,r,3\n", {"lowest": 1}, "both ends"),
    ],
)
def test_rows_that_do_not_match_are_refused(add_items, upload, kind, text, settings, message):
    add_items()
    with pytest.raises(QgevalError, match=message):
        upload(kind, text, **settings)
    assert not Score.objects.exists()
    assert not Study.objects.exists()


def test_uploaded_scores_add_up_and_never_pass_for_computed_ones(add_items, upload, owner, project):
    add_items()
    upload("scores", "input_id,system,loss\nin0,alpha,2\n", lower_is_better=["loss"])
    upload("scores", "input_id,system,loss\nin0,beta,4\n")
    (loss,) = scores.score_summary(project)
    assert (loss["means"], loss["lower_is_better"]) == ({"alpha": 2, "beta": 4}, True)
    run_job(scores.start_scoring(owner, project, {"metrics": ["chrf"]}).pk)
    with pytest.raises(QgevalError, match='computes "chrf" itself'):
        upload("scores", "input_id,system,chrf\nin0,beta,4\n")


def test_an_export_imported_elsewhere_gives_the_same_report(owner, project, add_items, tmp_path):
    add_items(
        items_table(12, "abc").assign(
            question=lambda t: "=" + t.question.str[-18:] + t.system.replace("b", "a")
        )
    )
    run_job(scores.start_scoring(owner, project, {"metrics": ["chrf", "rouge_l"]}).pk)
    settings = {"name": "Round trip", "questions_per_rater": 8, "repeats": 1}
    draft = lifecycle.create_study(owner, project, settings)
    study = simulate_study(owner, draft, lambda screen, _: int(screen.answer[-1]) / 9)
    assert Bot(study).heading == "The study is closed"
    write_export(study, tmp_path / "data")
    copy = import_folder(owner, tmp_path / "data")
    assert copy.source == "simulated"
    write_export(copy, tmp_path / "again")
    assert (tmp_path / "again/items.csv").read_text() == (tmp_path / "data/items.csv").read_text()
    first, second = (reports.write_report(one, QUICK, tmp_path / "out") for one in (study, copy))
    for name in ("systems", "agreement", "correlations"):
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name])


@pytest.mark.slow
def test_the_public_benchmark_imported_into_a_project_gives_its_expected_figures(
    owner, public_data, tmp_path
):
    reports.write_report(import_folder(owner, public_data / "qgeval"), QUICK, tmp_path)
    assert_expected_figures(tmp_path, public_data)


def named(name, text):
    return Upload(name, io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [("kept", "dropped", "status"), (",1587,", ",Built,", "answer"), ("When", "How", "reference")],
)
def test_a_corrected_item_is_not_passed_over_as_known(upload, old, new, what):
    items = "id,context,system,question,status,answer,gold\n1,Built 1587.,a,Why?,kept,1587,When?\n"
    changed = items.replace(old, new)
    with pytest.raises(QgevalError, match=f"file2.csv, row 2: an earlier file .* another {what}"):
        upload("items", items, changed)
    assert str(upload("items", items, items)).endswith("too (first: file2.csv, row 2): 1.")
    with pytest.raises(QgevalError, match=f"row 2: the project .* another {what}"):
        upload("items", changed)
    assert upload("items", "id,context,system,question\n1,Built 1587.,a,Why?\n").count == 0


def test_only_study_json_itself_is_a_side_file(owner, project):
    files = [named(name, f'[{{"context": "{name}"}}]') for name in ("a.json", "case_study.json")]
    assert import_files(owner, project, files, {"kind": "inputs"}).count == 2


def test_every_scores_file_keeps_its_own_signatures(add_items, owner, project):
    def scored(name, metric):
        info = {metric: {"signature": name, "lower_is_better": True}}
        table = named(f"{name}.csv", f"id,system,{metric}\nin0,alpha,1\n")
        return table, named(f"{name}.metrics.json", json.dumps(info))

    add_items()
    with pytest.raises(QgevalError, match="differ in signature"):
        import_files(owner, project, [*scored("a", "m"), *scored("b", "m")], {"kind": "scores"})
    import_files(owner, project, [*scored("a", "m"), *scored("b", "n")], {"kind": "scores"})
    infos = map(scores.info_of, scores.current_metrics(project).values())
    assert [(one.signature, one.lower_is_better) for one in infos] == [("a", True), ("b", True)]


def test_simulated_ratings_never_pass_for_human_ones(add_items, upload, owner, project):
    add_items()
    rows = "input_id,system,rater,criterion,value,source\nin0,alpha,r,f,1,simulated\n"
    with pytest.raises(QgevalError, match="row 2: these are simulated ratings"):
        upload("ratings", rows)
    sides = [named("study.json", json.dumps({"source": one})) for one in ("human", "simulated")]
    with pytest.raises(QgevalError, match="several studies"):
        import_files(owner, project, [named("r.csv", rows), *sides], {"kind": "ratings"})
    assert upload("ratings", rows.replace("simulated", "SQuAD")).count == 1


def test_files_that_share_a_name_are_said_to_share_a_rater(add_items, owner, project):
    add_items()
    files = [named("notas.csv", f"id,system,f\nin{n},alpha,1\n") for n in (0, 1)]
    done = import_files(owner, project, files, {"kind": "ratings"})
    assert done.notes == {"further files or sheets taken as the rater notas": 1}


@pytest.mark.parametrize(
    "header",
    [
        "Texto;Resposta;Pergunta gerada;Pergunta de referência",
        "PARAGRAFO;resposta;questao_gerada;Referencia",
        "النص;الاجابة;السؤال المُولَّد;السؤال المرجعي",
    ],
)
def test_portuguese_and_arabic_headers_are_known_with_or_without_marks(owner, project, header):
    files = [named("t5.csv", f"{header}\nEm 1587.;1587;Quando?;Em que ano?\n")]
    (sheet,) = preview_files(owner, project, files, {"kind": "items"}).sheets
    assert [one.read_as for one in sheet.columns] == ["context", "answer", "question", "reference"]
    assert [text.split()[2] for text in sheet.stand_ins] == ["input_id", "system"]


def test_imported_categories_are_exported_by_name(upload, project, tmp_path):
    upload("items", "input_id,context,system,question\n1,Text,a,Why?\n2,Text,a,Who?\n")
    upload("ratings", "input_id,system,type\n1,a,vague\n2,a,7\n", categories=["type"])
    write_export(project.studies.get(), tmp_path)
    assert pd.read_csv(tmp_path / "ratings.csv")["value"].tolist() == ["vague", "7"]


RATED = (
    "Texto;Pergunta;Modelo;Avaliador;Fluência;BLEU\n"
    "Um texto.;Qual?;t5;Ana;4;0,4\nUm texto.;Qual?;t5;Rui;5;0,4\n"
    "Um texto.;Quem?;bart;Ana;2;0,1\nUm texto.;Quem?;bart;Rui;1;0,1\n"
)


def test_ratings_bring_their_questions_to_an_empty_project(owner, project):
    def send(text):
        files = [Upload("notas.csv", io.BytesIO(text.encode()))]
        return import_files(owner, project, files, {"kind": "ratings", "metrics": ["BLEU"]})

    with pytest.raises(QgevalError, match="ratings do not hold them"):
        send(RATED.replace("Pergunta", "Observações"))
    first = send(RATED)
    assert first.notes["questions taken from these ratings"] == 2
    rated = ImportedResponse.objects.filter(study=first.study_id).order_by("value")
    assert list(rated.values_list("item__question", "item__system__name", "value")) == [
        ("Quem?", "bart", 1),
        ("Quem?", "bart", 2),
        ("Qual?", "t5", 4),
        ("Qual?", "t5", 5),
    ]
    assert Score.objects.count() == 2
    again = send(RATED)
    assert (again.count, again.study_id) == (0, first.study_id)
