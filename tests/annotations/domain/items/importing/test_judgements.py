import io

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from annotations.domain.accounts.projects import create_project
from annotations.domain.items.importing.imports import import_files, with_side_files
from annotations.domain.rating import places
from annotations.domain.results import reports
from annotations.domain.results.export import responses_file, write_export
from annotations.domain.results.item_details import item_details
from annotations.domain.results.item_lists import criteria_of
from annotations.domain.results.live_agreement import agreement_rows
from annotations.domain.studies import lifecycle
from annotations.domain.studies.simulation import simulate_study
from annotations.models import Study
from harness.simulated_judgements import JudgedStudy
from qgeval import analyze
from qgeval.errors import QgevalError
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import Upload
from tests.annotations.views.test_uploads import Uploading
from tests.bot import items_table

ITEMS = pd.DataFrame(
    [
        (f"p{at}", f"Text {at}.", f"s{system}", f"Q{system}?")
        for at in range(12)
        for system in range(4)
    ],
    columns=["input_id", "context", "system", "question"],
)
QUICK = ReportSettings(formats=("csv",), resamples=200)
COMPARED = "prompt,left,right,winner\np0,s0,s1,left\np0,s1,s0,tie\np0,s2,s0,left\n"


@pytest.fixture
def upload(owner, project):
    def send(text, kind="ratings", **settings):
        files = [Upload("judged.csv", io.BytesIO(text.encode()))]
        return import_files(owner, project, files, {"kind": kind, **settings})

    send(ITEMS.to_csv(index=False), "items")
    return send


def with_uncounted_rows(table):
    check = table[:4].assign(input_id="check", counts=False, reason="quality check")
    repeat = table[:4].assign(counts=False, reason="repeat")
    return pd.concat([table, check, repeat])


@pytest.mark.parametrize(
    ("task", "design"),
    [("pairwise", {}), ("ranking", {"shown": 4}), ("best_worst", {"shown": 4, "best_worst": True})],
)
def test_an_upload_and_its_export_give_the_files_own_report(upload, tmp_path, task, design):
    table = JudgedStudy(passages=12, tasks=2, **design).table(np.random.default_rng(0))
    table = with_uncounted_rows(table)
    study = Study.objects.get(pk=upload(table.to_csv(index=False)).study_id)
    assert (study.task, criteria_of(study)) == (task, [])
    uploaded = reports.write_report(study, QUICK, tmp_path / "report")
    direct = analyze(table, items=ITEMS, resamples=200)
    assert (uploaded.findings, uploaded.notes) == (direct.findings, direct.notes)
    pd.testing.assert_frame_equal(uploaded.strengths, direct.strengths)
    assert write_export(study, tmp_path / "export").counting == 72


@pytest.mark.parametrize("task", ["pairwise", "best_worst", "ranking"])
def test_a_hosted_study_imported_elsewhere_gives_the_same_report(
    owner, project, add_items, tmp_path, task
):
    items = items_table(4)
    items.loc[1, "question"] = items.loc[0, "question"]
    for system, question in (("gamma", "Why?"), ("delta", "How so?")):
        items = pd.concat([items, items[:8:2].assign(system=system, question=question)])
    add_items(items)
    draft = lifecycle.create_study(
        owner, project, {"name": "S", "task": task, "attention_checks": 0}
    )
    hosted = simulate_study(owner, draft, lambda shown, _: len(shown.question) / 20)
    counting = write_export(hosted, tmp_path).counting
    elsewhere = create_project(owner, {"name": "Elsewhere"})
    for kind, name in (("items", "items.csv"), ("ratings", responses_file(hosted))):
        import_files(owner, elsewhere, with_side_files([tmp_path / name]), {"kind": kind})
    first, second = (
        reports.write_report(study, QUICK, tmp_path / str(study.pk))
        for study in (hosted, elsewhere.studies.get())
    )
    assert (first.findings, first.methods) == (second.findings, second.methods)
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name])

    live = agreement_rows(hosted, list(places.counting(hosted.pk).values_list("pk", flat=True)))
    alphas = first.agreement.query("statistic == 'alpha_nominal'")["estimate"]
    assert [row["alpha"] for row in live] == pytest.approx(list(alphas))
    assert first.position_bias["estimate"].notna().sum() == len(live)
    assert write_export(elsewhere.studies.get(), tmp_path / "again").counting == counting
    assert first.overview.startswith(f"{counting} judgements")


def test_the_same_judgements_are_imported_once(upload, tmp_path):
    first = upload(COMPARED)
    assert str(first) == "Imported 3 judgements."
    write_export(Study.objects.get(pk=first.study_id), tmp_path)
    for text in (COMPARED, (tmp_path / "comparisons.csv").read_text("utf-8-sig")):
        again = upload(text)
        assert (again.count, again.study_id) == (0, first.study_id)


def test_an_item_shows_its_wins_and_losses(upload, project):
    upload(COMPARED)
    judged = item_details(project.inputs.get(key="p0"))[0].studies[0]
    outcomes = sorted((one.against, one.value) for one in judged.ratings["preference"])
    assert outcomes == [("s1", 0.5), ("s1", 1), ("s2", 0)]


def test_unknown_items_and_settings_for_scales_import_nothing(upload):
    with pytest.raises(QgevalError, match=r'row 5: the project has no item .* system "s9"'):
        upload(COMPARED + "p1,s0,s9,left\n")
    with pytest.raises(QgevalError, match='"labels" is for ratings'):
        upload(COMPARED, labels=["bad", "good"])
    assert not Study.objects.exists()


def test_the_pages_take_comparisons_in_place_of_ratings(upload, signed_in, project):
    uploading = Uploading(signed_in, project, "ratings", {"judged.csv": COMPARED.encode()})
    assert uploading.text("h2") == "New judgements: 3"
    assert uploading.select("left").value == "system_a"
    assert uploading.finish() == "Imported 3 judgements."
    study, row = Study.objects.get(), project.inputs.get(key="p0")
    for name, pk in (("reports", study.pk), ("studies", project.pk), ("input", row.pk)):
        assert signed_in.get(reverse(name, args=[pk])).status_code == 200


def test_unknown_headers_of_comparisons_are_mapped_on_the_preview(upload, signed_in, project):
    content = COMPARED.replace("prompt,left,right,winner", "Item,Primeiro,Segundo,Escolha")
    page = Uploading(signed_in, project, "ratings", {"judged.csv": content.encode()})
    page.check({"Item": "input_id", "Primeiro": "system_a"})
    assert 'no "system_b" column' in page.text()
    page.check({"Segundo": "system_b", "Escolha": "winner"})
    assert page.finish() == "Imported 3 judgements."
