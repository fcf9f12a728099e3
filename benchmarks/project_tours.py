"""Corrects a project, and reads other tools' exports. `benchmarks.everywhere` runs them."""

import gc
import json

import pandas as pd

from annotations.domain.items import inputs, systems
from annotations.domain.items.importing.imports import import_files, preview_files
from annotations.domain.results import comparisons
from annotations.domain.studies.system_renaming import rename_system
from benchmarks.cpu_tour import CpuTour
from harness.crowd import CRITERIA


class CorrectionsTour(CpuTour):
    def run(self):
        user, project = self.user, self.new_project(self.items)
        address, row = f"/projects/{project.pk}/", project.inputs.last()
        comparisons.start_comparison(user, project)
        self.finish_jobs("compare the systems")
        gc.freeze()
        self.visit("scores, with the comparison", f"{address}scores/")
        self.visit("questions", f"{address}questions/")
        self.visit("questions, searched", f"{address}questions/?contains=number+77")
        self.visit("questions, by a score", f"{address}questions/?sort=metric:first")
        self.visit("API: items", f"/api{address}items/")
        self.visit("an input", f"/inputs/{row.pk}/")
        self.visit("API: an input", f"/api/inputs/{row.pk}/")
        self.visit("the form that corrects it", f"/inputs/{row.pk}/correct/")
        changes = {"context": "Ships brought grain.", "answer": "Ships", "references": ["Who?"]}
        for name, value in changes.items():
            self.timed(f"correct its {name}", inputs.correct_input, user, row, {name: value})
        self.timed("delete it", inputs.delete_input, user, row)
        system = project.systems.first()
        self.timed("rename a system", lambda: rename_system(user, system, name="renamed"))
        self.timed("delete a system", systems.delete_system, user, system)
        self.timed("delete all inputs", inputs.delete_all_inputs, user, project)


class OtherToolsTour(CpuTour):
    """Each export has one simulated rating of every item on five criteria."""

    def run(self):
        project = self.new_project(self.items)
        items = self.items[["input_id", "system", "question"]].to_dict("records")
        for name, make_record in _EXPORTS.items():
            records = []
            for number, item in enumerate(items):
                ratings = {criterion: self.rng.randint(1, 5) for criterion in CRITERIA}
                records.append(make_record(number, item, f"simulated{number // 60}", ratings))
            path = self.folder / name
            if path.suffix == ".csv":
                pd.DataFrame(records).to_csv(path, index=False)
            elif path.suffix == ".jsonl":
                path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
            else:
                path.write_text(json.dumps(records))
            arguments = self.user, project, [path], {"kind": "ratings"}
            preview = self.timed(f"preview {name}", preview_files, *arguments)
            assert not preview.problem, preview.problem
            self.timed(f"import {name}", import_files, *arguments)


def _label_studio(number, item, rater, ratings):
    result = [
        {"from_name": name, "type": "rating", "value": {"rating": rating}}
        for name, rating in ratings.items()
    ]
    return {"id": number, "data": item, "annotations": [{"completed_by": rater, "result": result}]}


def _argilla(number, item, rater, ratings):
    responses = {name: [{"value": rating, "user_id": rater}] for name, rating in ratings.items()}
    return {"id": number, "fields": item, "responses": responses, "status": "completed"}


def _pearmut(number, item, rater, ratings):
    shown = {"item_id": item["input_id"], "src": "", "tgt": {item["system"]: item["question"]}}
    annotation = {item["system"]: {"score": None, "sliders": ratings}}
    return {"user_id": rater, "item_i": number, "item": [shown], "annotation": [annotation]}


def _mturk(number, item, rater, ratings):
    return {
        "HITId": number,
        "AssignmentId": number,
        "WorkerId": rater,
        "AssignmentStatus": "Approved",
        **{f"Input.{name}": value for name, value in item.items()},
        **{f"Answer.{name}": rating for name, rating in ratings.items()},
    }


_EXPORTS = {
    "label-studio.json": _label_studio,
    "argilla.jsonl": _argilla,
    "pearmut.jsonl": _pearmut,
    "mturk.csv": _mturk,
}
