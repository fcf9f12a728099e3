import pandas as pd
import pytest

from annotations.domain.results import reports
from annotations.models import StagedUpload
from qgeval.specs.report import ReportSettings
from tests.annotations.views.test_uploads import Uploading

ITEMS = "id,context,system,question\n" + "".join(
    f"q{n},Text {n},{system},Why {system}?\n" for n in range(1, 7) for system in ("t5", "bart")
)


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("mturk.csv", "MTurk"),
        ("qualtrics.csv", "Qualtrics"),
        ("label-studio.csv", "Label Studio"),
        ("label-studio-min.json", "Label Studio"),
        ("argilla.jsonl", "Argilla"),
    ],
)
def test_an_export_is_previewed_as_a_plain_sheet(
    signed_in, project, public_data, tmp_path, name, tool
):
    Uploading(signed_in, project, "items", {"items.csv": ITEMS.encode()}).finish()
    content = (public_data.parent / "cases" / "ratings" / name).read_bytes()
    upload = Uploading(signed_in, project, "ratings", {name: content}).check()
    assert f"export of {tool}" in upload.text("*[@id='adds']")
    assert upload.select("system").value == "system"
    assert "192.0.2" not in str(list(StagedUpload.objects.values()))
    assert "Imported 72 ratings." in upload.finish()

    reports.write_report(
        project.studies.get(), ReportSettings(formats=("csv",), resamples=200), tmp_path
    )
    means = pd.read_csv(tmp_path / "systems.csv").set_index(["criterion", "system"])["mean"]
    assert means.sort_index().round(3).tolist() == [1.833, 4.556, 2.0, 4.611]


def test_a_nested_files_keys_are_mapped_on_the_preview(signed_in, project):
    Uploading(signed_in, project, "items", {"items.csv": ITEMS.encode()}).finish()
    content = b'{"q1": {"t5": {"w1": {"fluency": 5}}, "bart": {"w1": {"fluency": 2}}}}'
    upload = Uploading(signed_in, project, "ratings", {"ratings.json": content})
    assert 'key_2 (such as "t5")' in upload.text()
    upload.check({"key_1": "input_id", "key_2": "system"})
    assert "Imported 2 ratings." in upload.finish()
