"""Imported raters who are named by e-mail address get codes, and editors keep the addresses."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from secrets import token_hex
from typing import Any

from django.db import migrations
from django.db.models import Q

from annotations.domain.archives.upgrades import Row, Tables

# Gives a table's rows in one project, by the name of their model.
RowsOf = Callable[[str], Iterable[Row]]

# These are copies, since a migration must do the same in every later release.
_ADDRESS = re.compile(r"[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,}")
_ADDRESSES = "rater_addresses"
# After an address, it looks like one more part of the domain.
_FILE_ENDING = re.compile(r"(\.(csv|tsv|txt|xlsx|jsonl?))?$", re.IGNORECASE)
_IDS_AT_ONCE = 10_000


class _Recoding:
    """What changes in the rows of one project."""

    def __init__(self, rows_of: RowsOf) -> None:
        studies = [row for row in rows_of("Study") if row["state"] == "imported"]
        # For each study, the addresses by their codes.
        self._kept: dict[int | None, dict[str, str]] = defaultdict(dict)
        self._codes: dict[str, str] = {}
        for study in studies:
            for code, address in study["settings"].get(_ADDRESSES, {}).items():
                self._kept[study["id"]][code] = address
                self._codes[address] = code
        self._two_raters = _addresses_of_two_raters(rows_of)
        # By study, rater and criterion: the new names of the last two.
        self._names = {
            key: {"rater": self._name(key[0], key[1]), "criterion": self._name(key[0], key[2])}
            for key in set(map(_names_in, rows_of("ImportedResponse")))
        }
        self._changes = {("Study", row["id"]): self._study(row) for row in studies}
        self._changes |= self._jobs(rows_of, {row["id"] for row in studies})
        for row in rows_of("Calibration"):
            self._changes["Calibration", row["id"]] = {"name": self._text(None, row["name"])}

    def changes(self, table: str, row: Row) -> Row:
        if table == "ImportedResponse":
            new = self._names[_names_in(row)]
        else:
            new = self._changes.get((table, row["id"]), {})
        return {column: value for column, value in new.items() if value != row[column]}

    def _study(self, study: Row) -> Row:
        name, text = partial(self._name, study["id"]), partial(self._text, study["id"])
        manifest = dict(study["manifest"])
        manifest["name"] = text(manifest["name"])
        manifest["scales"] = {name(key): scale for key, scale in manifest["scales"].items()}
        manifest["exclusions"] = [
            {"rater": name(one["rater"]), "reason": text(one["reason"])}
            for one in manifest["exclusions"]
        ]
        changes: Row = {"name": text(study["name"])[:200], "manifest": manifest}
        if addresses := self._kept[study["id"]]:
            changes["settings"] = study["settings"] | {_ADDRESSES: dict(addresses)}
        return changes

    def _jobs(self, rows_of: RowsOf, imported: set[int]) -> dict[tuple[str, int], Row]:
        """Their titles quote a study's name or a file's, and a report's settings name raters."""
        studies = {row["job_id"]: row["study_id"] for row in rows_of("Report")}
        changes = {}
        for job in rows_of("Job"):
            if job["kind"] not in ("report", "calibrate", "import"):
                continue
            new: Row = {column: self._text(None, job[column]) for column in ("title", "error")}
            study_id = studies.get(job["id"])
            if study_id in imported and (raters := job["settings"].get("exclude_raters")):
                codes = [self._name(study_id, rater) for rater in raters]
                new["settings"] = job["settings"] | {"exclude_raters": codes}
            changes["Job", job["id"]] = new
        return changes

    def _name(self, study_id: int | None, name: str) -> str:
        if not _ADDRESS.search(name):
            return name
        address = name if (study_id, name.lower()) in self._two_raters else name.lower()
        while address not in self._codes:
            code = f"rater-{token_hex(3)}"
            if code not in self._codes.values():
                self._codes[address] = code
        self._kept[study_id][self._codes[address]] = address
        return self._codes[address]

    def _text(self, study_id: int | None, text: str) -> str:
        def coded(match: re.Match[str]) -> str:
            address = _FILE_ENDING.sub("", match[0])
            return self._name(study_id, address) + match[0].removeprefix(address)

        return _ADDRESS.sub(coded, text)


def _names_in(response: Row) -> tuple[int, str, str]:
    """A column that was headed by an address was stored as a criterion."""
    return response["study_id"], response["rater"], response["criterion"]


def _addresses_of_two_raters(rows_of: RowsOf) -> set[tuple[int, str]]:
    """With their studies: those that rated a question twice, in spellings that differ in case.

    As one rater, they would leave a study on which no report can be made.
    """
    raters = {(row["study_id"], row["rater"]) for row in rows_of("ImportedResponse")}
    spellings = Counter((study_id, name.lower()) for study_id, name in raters)
    given: Counter[tuple[tuple[int, str], int, str]] = Counter()
    for row in rows_of("ImportedResponse"):
        person = (row["study_id"], row["rater"].lower())
        if row["counts"] and spellings[person] > 1:
            given[person, row["item_id"], row["criterion"]] += 1
    return {person for (person, _, _), count in given.items() if count > 1}


def recode_projects(apps: Any, schema_editor: Any) -> None:
    for project in apps.get_model("annotations", "Project").objects.all():
        _recode_project(partial(apps.get_model, "annotations"), project.pk)


def _recode_project(model: Callable[[str], Any], project_id: int) -> None:
    with_address = Q(rater__contains="@") | Q(criterion__contains="@")
    of_project, of_its_studies = Q(project=project_id), Q(study__project=project_id)
    filters = {
        **dict.fromkeys(("Study", "Job", "Calibration"), of_project),
        "Report": of_its_studies,
        "ImportedResponse": of_its_studies & with_address,
    }

    def rows_of(table: str) -> Any:
        return model(table).objects.filter(filters[table]).values().iterator()

    recoding = _Recoding(rows_of)
    for table in ("Study", "Job", "Calibration"):
        for row in list(rows_of(table)):
            if changes := recoding.changes(table, row):
                model(table).objects.filter(pk=row["id"]).update(**changes)
    # Responses are many, so those that change alike are updated together.
    alike = defaultdict(list)
    for row in rows_of("ImportedResponse"):
        alike[tuple(recoding.changes("ImportedResponse", row).items())].append(row["id"])
    for new_names, ids in alike.items():
        for start in range(0, len(ids), _IDS_AT_ONCE):
            some = ids[start : start + _IDS_AT_ONCE]
            model("ImportedResponse").objects.filter(pk__in=some).update(**dict(new_names))


def upgrade_archive(tables: Tables) -> None:
    recoding = _Recoding(tables.__getitem__)

    def recoded(table: str, rows: Iterable[Row]) -> Iterable[Row]:
        return (row | recoding.changes(table, row) for row in rows)

    for table in ("Study", "Job", "Calibration", "ImportedResponse"):
        tables.set_table(table, tables[table].columns, partial(recoded, table, tables[table]))


class Migration(migrations.Migration):
    dependencies = [("annotations", "0016_training_from_study")]

    operations = [migrations.RunPython(recode_projects)]
