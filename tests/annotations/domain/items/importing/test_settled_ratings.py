"""What an upload settles stays settled, and its raters' addresses stay with the editors."""

import io
import json
from itertools import product

import pytest

from annotations.domain.descriptions import describe_study_fully
from annotations.domain.items.importing.imports import import_files, preview_files
from annotations.domain.items.importing.staging import stage_files
from annotations.domain.results import reports
from annotations.domain.results.export import manifest_of, write_export
from annotations.domain.studies import lifecycle
from annotations.domain.studies.simulation import simulate_study
from annotations.domain.training.study_pairs import pairs_of
from annotations.models import Role, Study
from qgeval.specs.report import ReportSettings
from qgeval.tables.source import Upload

PEOPLE = ["ana@uni.example", "omar@uni.example"]
RATED = [
    f"in{n},{system},{rater},{1 + n % 2 + 3 * (system == 'alpha')}"
    for n, system, rater in product(range(4), ("alpha", "beta"), PEOPLE)
]
COMPARED = [f"in{n},alpha,beta,{rater},a" for n, rater in product(range(4), PEOPLE)]


def files(header, rows=RATED):
    return [Upload("r.csv", io.BytesIO("\n".join([header, *rows]).encode()))]


@pytest.fixture
def upload(owner, project, add_items):
    add_items()

    def send(header, rows=RATED, **settings):
        done = import_files(owner, project, files(header, rows), {"kind": "ratings", **settings})
        return Study.objects.get(pk=done.study_id)

    return send


def ranking(study, folder, **settings):
    chosen = ReportSettings(formats=("csv",), resamples=200, **settings)
    return reports.write_report(study, chosen, folder).main_table["System"].tolist()


def test_a_direction_is_asked_for_once(upload, owner, project, tmp_path):
    header = "input_id,system,rater,toxicity"
    preview = preview_files(owner, project, files(header), {"kind": "ratings"})
    assert "toxicity may measure a fault" in preview.cause
    lower = upload(header, lower_is_better=["toxicity"])
    higher = upload(header, higher_is_better=["toxicity"])
    assert ranking(lower, tmp_path) == ["beta", "alpha"]
    assert ranking(higher, tmp_path) == ["alpha", "beta"]
    assert ranking(lower, tmp_path, higher_is_better=("toxicity",)) == ["alpha", "beta"]


def test_a_hosted_study_is_never_asked(owner, project, add_items, tmp_path):
    add_items()
    criterion = {"name": "errors_made", "title": "Errors", "definition": "Is it free of errors?"}
    criterion["labels"] = ["Poor", "Fair", "Good", "Very good"]
    draft = lifecycle.create_study(owner, project, {"name": "Hosted", "criteria": [criterion]})
    study = simulate_study(owner, draft, lambda *_: 0.5)
    report = reports.write_report(study, ReportSettings(formats=("csv",), resamples=200), tmp_path)
    assert "Values of errors_made: 1 to 4, higher is better." in report.understood


def test_ratings_that_were_stored_without_a_question_still_serve(upload, owner, tmp_path):
    study = upload("input_id,system,rater,fluency")
    study.imported_responses.update(criterion="toxicity")
    study.imported_responses.filter(pk=study.imported_responses.first().pk).update(value=6)
    assert ranking(study, tmp_path) == ["alpha", "beta"]
    assert ranking(study, tmp_path, lower_is_better=("toxicity",)) == ["beta", "alpha"]
    assert len(pairs_of(owner, study, {})) == 4


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("input_id,system,rater,fluency", RATED),
        ("input_id,system_a,system_b,rater,winner", COMPARED),
    ],
)
def test_only_editors_learn_the_addresses(
    upload, owner, project, client, django_user_model, tmp_path, header, rows
):
    study = upload(header, rows)
    addresses = describe_study_fully(owner, study)["rater_addresses"]
    assert list(addresses.values()) == PEOPLE
    assert upload(header, rows[::-1]) == study
    assert describe_study_fully(owner, upload(header, rows[2:]))["rater_addresses"] == addresses
    write_export(study, tmp_path)
    assert not any("uni.example" in path.read_text() for path in tmp_path.iterdir())

    viewer = django_user_model.objects.create_user("viewer")
    project.memberships.create(user=viewer, role=Role.VIEWER)
    assert "uni.example" not in str(describe_study_fully(viewer, study))
    for user in (owner, viewer):
        client.force_login(user)
        page = client.get(f"/studies/{study.pk}/reports/").text
        assert "New report" in page
        assert (PEOPLE[0] in page) == (user == owner)


def test_a_study_json_keeps_no_address(owner, project, add_items):
    add_items()
    excluded = {"rater": PEOPLE[0], "reason": f"{PEOPLE[0]} rushed"}
    manifest = json.dumps({"name": f"By {PEOPLE[1]}", "exclusions": [excluded]}).encode()
    sent = [*files("input_id,system,rater,fluency"), Upload("study.json", io.BytesIO(manifest))]
    import_files(owner, project, sent, {"kind": "ratings"})
    assert "uni.example" not in manifest_of(Study.objects.get()).model_dump_json()


def test_a_study_is_not_named_after_a_raters_address(owner, project, add_items):
    add_items()
    rows = b"input_id,system,fluency\nin0,alpha,4\nin0,beta,2\n"
    files = [Upload(f"{person}.csv", io.BytesIO(rows)) for person in PEOPLE]
    import_files(owner, project, files, {"kind": "ratings"})
    assert Study.objects.get().name == "Imported ratings"


def test_the_job_of_a_large_upload_is_not_named_after_one(owner, project, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    file = Upload(f"{PEOPLE[0]}.csv", io.BytesIO(b"input_id,fluency\n" + b"in0,4\n" * 10_000))
    upload = stage_files(owner, project, [file], {"kind": "ratings"})
    assert upload.job.title.endswith(" [e-mail address]")
