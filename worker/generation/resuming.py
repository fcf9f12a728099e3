"""Keeping a run's finished parts until its file is written, so that it can be interrupted."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from qgeval.tables.records import Input, Item
from worker.generation.generator import Generator
from worker.runtime import text_store


class ResumingGenerator:
    """For local models. An endpoint keeps each of its replies by itself."""

    def __init__(self, generator: Generator, system: str) -> None:
        self._generator, self._system = generator, system
        self._keys: list[str] = []

    def generate(self, inputs: Sequence[Input]) -> list[Item]:
        part = [self._generator.signature, self._system, [asdict(source) for source in inputs]]
        key = hashlib.sha256(json.dumps(part).encode()).hexdigest()
        self._keys.append(key)
        if (stored := text_store.load(key)) is not None:
            return [_item(**fields) for fields in stored]
        items = self._generator.generate(inputs)
        text_store.save(key, [asdict(item) for item in items])
        return items

    def forget(self) -> None:
        text_store.remove(self._keys)


def _item(input: dict[str, Any], **fields: Any) -> Item:
    input["references"] = tuple(input["references"])
    return Item(Input(**input), **fields)
