"""Keeping what a model learned from out of what it is judged on."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from django.core.files.storage import default_storage

from annotations.domain.items import item_storage
from annotations.models import Training
from qgeval.splits.inputs import Unit, overlapping
from qgeval.splits.memory import Memory, digests_of, read_memory
from qgeval.tables.records import Input


def seen_inputs(training: Training) -> Iterator[Input]:
    seen = set(training.seen)
    records = item_storage.input_records(training.project.inputs.all())
    return (record for pk, record in records if pk in seen)


def unfit_inputs(training: Training) -> set[int]:
    """The inputs that the model has seen, and later uploads on the same passages or articles."""
    later = dict(
        item_storage.input_records(training.project.inputs.filter(pk__gt=training.last_input))
    )
    known = overlapping(later.values(), seen_inputs(training), cast(Unit, training.unit))
    # It may also have learned from files, or before it came to this project.
    memory = read_memory(Path(default_storage.path(training.folder)))
    if training.pairing is not None:
        # Its raters saw more passages than it did.
        memory |= Memory(validated=digests_of(seen_inputs(training)))
    known += filter(memory.has_seen, later.values())
    keys = {record.input_id for record in known}
    return {*training.seen, *(pk for pk, record in later.items() if record.input_id in keys)}
