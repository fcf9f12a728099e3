"""Archives of earlier releases, and the steps that bring them up to date."""

import json
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from django.db.migrations import RunPython, RunSQL

from annotations.domain.archives import upgrades
from annotations.domain.archives.contents import Contents
from annotations.domain.archives.tables import open_tables
from qgeval.errors import QgevalError
from tests.annotations.archives.conftest import Archive

FORMAT_1 = Path(__file__).parents[2] / "stored/project-1.zip"
# An import moves stored folders, and starts no job.
CHANGED_BY_IMPORT = {
    "Report": {"folder"},
    "Job": {"state"},
}


def test_a_migration_that_changes_rows_has_an_upgrade_step():
    for module in upgrades.migrations_after("0003_tally_scores"):
        if any(isinstance(one, RunPython | RunSQL) for one in module.Migration.operations):
            assert hasattr(module, "upgrade_archive"), f"{module.__name__}: see contributing.md"


def test_an_archive_of_format_1_opens_whole(pack, unpack):
    """If a table or column is unknown or lacking here, a migration needs an `upgrade_archive`."""
    stored = Archive(FORMAT_1)
    copy = pack(unpack(stored))
    with ZipFile(FORMAT_1) as archive:
        for name, table in open_tables(archive, Contents(**stored.manifest)).items():
            kept = set(table.columns) - CHANGED_BY_IMPORT.get(name, set())
            for before, after in zip(table, copy.rows(name), strict=True):
                assert {one: before[one] for one in kept} == {one: after[one] for one in kept}, name
    before, after = (
        {Path(name).name: data for name, data in one.files.items() if name.startswith("files/")}
        for one in (stored, copy)
    )
    # It names a trained model by its folder on this instance.
    assert before.pop("calibration.json") != after.pop("calibration.json")
    assert before == after


def rewrite(archive, table, name, reshape):
    """Stores the table under an imagined earlier name and shape."""
    rows = [reshape(row) for row in archive.rows(table)]
    del archive.manifest["tables"][table]
    archive.manifest["tables"][name] = {"columns": list(rows[0]), "rows": len(rows)}
    lines = (json.dumps(list(row.values())) + "\n" for row in rows)
    archive.files[f"tables/{name}.jsonl"] = "".join(lines).encode()


@pytest.fixture
def earlier(project, add_items, pack, monkeypatch):
    """An archive in which systems were `Generator`s, and their scores lay in the items' rows."""
    add_items()
    metric = project.metrics.create(name="any", info={})
    for item in project.systems.first().items.all():
        metric.scores.create(item=item, value=item.rank / 3)
    archive = pack(project)
    scores = {row["item_id"]: row["value"] for row in archive.rows("Score")}
    numbers = iter(range(1, 100))

    def earlier_item(row):
        row["generator_id"] = row.pop("system_id")
        return row | {"rank": row["rank"] - 1, "score": scores.get(next(numbers))}

    rewrite(archive, "System", "Generator", dict)
    rewrite(archive, "Item", "Item", earlier_item)
    del archive.manifest["tables"]["Score"]

    def upgrade_archive(tables):
        items = tables["Item"]

        def score_rows():
            for item in items:
                if item["score"] is not None:
                    yield {"metric_id": 1, "item_id": item["id"], "value": item["score"]}

        tables.set_table("Score", ["metric_id", "item_id", "value"], score_rows)
        tables.remove_column("Item", "score")
        tables.rename_table("Generator", "System")
        tables.rename_column("Item", "generator_id", "system_id")
        tables.set_column("Item", "rank", lambda item: item["rank"] + 1)

    steps = [SimpleNamespace(upgrade_archive=upgrade_archive)]
    monkeypatch.setattr(upgrades, "migrations_after", lambda name: steps)
    return archive


def test_steps_rename_and_reshape(earlier, project, pack, unpack):
    assert pack(unpack(earlier)).files == pack(project).files


def test_rows_that_a_step_cannot_read_are_called_damaged(earlier, unpack):
    earlier.change("Item", rank="first")
    with pytest.raises(QgevalError, match="a row of Item is not valid"):
        unpack(earlier)
    earlier.files["tables/Item.jsonl"] = b"[" * 10_000
    with pytest.raises(QgevalError, match="cannot be brought up to date"):
        unpack(earlier)
