"""One zip file from which `qgeval analyze` gives the same numbers again."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from qgeval.reports.results import Results
from qgeval.tables import judge_answers, unrated
from qgeval.tables.writing import write_csv

# What the bundle's study.json and ratings already say.
_SETTLED = {
    "key",
    "exclude_raters",
    "scale",
    "lower_is_better",
    "higher_is_better",
    "criteria",
    "categories",
    "missing",
    "labels",
}


def write_bundle(results: Results, responses: dict[str, pd.DataFrame], path: Path) -> None:
    sources = results.sources
    tables = {**responses, "scores": sources.given_scores, "items": sources.items}
    tables[unrated.STEM] = sources.unrated_scores
    files = "".join(f" {name}.csv" for name in responses)
    options = "".join(
        f" --{name} {name}.csv" for name in ("scores", "items") if tables[name] is not None
    )
    answers_name = f"scores{judge_answers.SUFFIX}"
    if sources.judge_answers is not None and sources.given_scores is None:
        options += f" --scores {answers_name}"
    readme = (
        f"Unpack this file, then run in its folder:\n\n"
        f"    qgeval analyze{files}{options} --settings settings.json --out report\n\n"
        f"signature.json says which ratings and versions made the report. {results.warning}"
    )
    with ZipFile(path, "w", ZIP_DEFLATED) as bundle, TemporaryDirectory() as temporary:
        for name, table in tables.items():
            if table is not None:
                file = Path(temporary, f"{name}.csv")
                write_csv(table if name == "items" else table.drop(columns=["file", "row"]), file)
                bundle.write(file, file.name)
        if sources.judge_answers is not None:
            write_csv(sources.judge_answers, Path(temporary, answers_name))
            bundle.write(Path(temporary, answers_name), answers_name)
        if sources.system_figures is not None:
            file = Path(temporary, "scores.systems.csv")
            write_csv(sources.system_figures.reset_index(), file)
            bundle.write(file, file.name)
        # A language that was only assumed must not come back as a known one.
        assumed = {"language"} - results.manifest.model_fields_set
        bundle.writestr("study.json", results.manifest.model_dump_json(indent=2, exclude=assumed))
        bundle.writestr(
            "settings.json", results.settings.model_dump_json(indent=2, exclude=_SETTLED)
        )
        bundle.writestr("signature.json", json.dumps(results.signature, indent=2))
        bundle.writestr("README.txt", f"{readme.rstrip()}\n")
