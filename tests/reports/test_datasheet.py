import json
import re

from qgeval.reports.analyze import analyze
from qgeval.reports.datasheet.form import parts
from qgeval.specs.study import StudySpec

ELICITATION = "heds-criteria-criterion-response_elicitation"


def sheet(files, out):
    analyze(**files, out=out, formats=["csv"], resamples=200)
    text = (out / "datasheet" / "heds.md").read_text("utf-8")
    answers = dict(re.findall(r"^\*\*([\d.]+) .*?\*\* (.*)$", text, re.MULTILINE))
    return answers, json.loads((out / "datasheet" / "heds.json").read_text("utf-8"))


def test_bare_files_fill_in_what_they_tell_and_mark_the_rest(study, tmp_path):
    answers, fields = sheet(study, tmp_path)
    assert list(answers) == [number for part in parts() for number in part.questions]
    assert (answers["3.1.1"], answers["3.2.1"]) == ("24 for each system.", "4")
    assert answers["4.3.11.2"].startswith("ordinal alpha 0.9")
    for number in ("2.4", "3.2.3", "3.3.2", "4.3.2", "4.3.3", "5.1"):
        assert "TO COMPLETE" in answers[number]
    assert not re.search(r"\b(ana|ben|cyd|dov)\b", json.dumps([answers, fields]))
    assert not any("languages" in name for name in fields)


def test_a_studys_design_fills_the_forms_fields(study, export, tmp_path):
    spec = StudySpec.parse({"name": "Piloto", "language": "pt", "criteria": ["fluency"]})
    scales = {"fluency": spec.criteria[0].described()}
    manifest = {"language": "pt", "scales": scales, "design": spec.model_dump(mode="json")}
    exclusions = [{"rater": "dov", "reason": "panel id 5f3a"}]
    files = export(tmp_path, study, exclusions=exclusions, **manifest)
    answers, fields = sheet(files, tmp_path / "out")
    assert answers["2.5"] == "(129) Portuguese."
    assert answers["4.3.2"] == spec.criteria[0].definition
    assert "2 attention checks" in answers["3.3.3.2"]
    assert "5f3a" not in json.dumps([answers, fields])
    # These names and shapes are those that the HEDS 3.0 form saves.
    assert fields["heds-system-output_languages-130"]["data"] == {"": True}
    assert fields["heds-criteria-criterion"]["control"] == {"fluency": True}
    assert fields[f"{ELICITATION}-size_of_scale"]["data"] == {"fluency": "5"}
    assert fields[f"{ELICITATION}-form_of_response-2"]["data"] == {"fluency": True}


def test_simulated_raters_are_not_described_as_people(study, export, tmp_path):
    answers, _ = sheet(export(tmp_path, study, source="simulated"), tmp_path / "out")
    for number in ("1.1.2", "3.2.2.2", "3.2.3"):
        assert "Simulated ratings, not people's." in answers[number]


def test_what_the_design_does_not_settle_is_left_to_the_researcher(study, export, tmp_path):
    own = {"name": "fluency", "hides": ["passage", "answer"]}
    settings = {"name": "S", "criteria": [own], "attention_checks": 0}
    for panel, left_open, absent in (
        ("link", ["3.1.2", "3.3.3.1"], "are kept out"),
        ("generic", ["3.3.5"], "locked before"),
    ):
        recruiting = {"panel": panel, "keep_out_earlier_raters": True}
        spec = StudySpec.parse(settings | {"recruiting": recruiting})
        files = export(tmp_path, study, design=spec.model_dump(mode="json"))
        answers, _ = sheet(files, tmp_path / panel)
        assert all("TO COMPLETE" in answers[number] for number in left_open)
        assert absent not in json.dumps(answers)
    assert answers["3.3.3.1"].startswith("**[TO COMPLETE]**")
    assert "raters judge fluency without the passage or answer." in answers["3.3.4.2"]


def test_the_tests_named_are_those_that_the_report_made(study, tmp_path):
    ratings = study["ratings"].query("rater == 'ana'")
    answers, _ = sheet({"ratings": ratings}, tmp_path / "one rater")
    assert "clustered by input, and the step-down" in answers["4.3.10"]
    answers, _ = sheet({"ratings": ratings.query("system == 'good'")}, tmp_path / "one system")
    assert answers["4.3.10"] == "None: there is only one system."
