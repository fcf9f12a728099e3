"""The rater whom each file stands for, where it has no column of raters."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath

from qgeval.tables.columns import unmarked
from qgeval.tables.names import are_systems, is_like_a_batch, is_like_a_task
from qgeval.tables.source import Source, source_name


def folder_labels(sources: Sequence[Source], systems: Collection[str] = ()) -> list[str]:
    """For each file that shares its name with another, a label from its folder. Else empty.

    Only a name such as `ratings` leaves the rater open. Folders such as `round1`, and those of the
    `systems` that the files name, divide one rater's work, so they give no label.
    """
    paths = list(map(_path, sources))
    folders = [_own_folder(path, paths, systems) for path in paths]
    placed = list(zip(paths, folders, strict=True))
    files_in = Counter(folder for path, folder in placed if not is_like_a_batch(path.stem))
    return [
        # Of a folder's several files, each may be another person's.
        f"{folder}/{path.stem}" if folder and files_in[folder] > 1 else folder
        for path, folder in placed
    ]


def _path(source: Source) -> PurePath:
    if isinstance(source, str | Path):
        return PurePath(os.path.abspath(source))  # noqa: PTH100
    return PurePath(source_name(source))


def _own_folder(path: PurePath, paths: Sequence[PurePath], systems: Collection[str]) -> str:
    """The names in its path that the other files of the same name do not all have."""
    if not is_like_a_task(path.stem):
        return ""
    folders = [set(other.parent.parts) for other in paths if other.stem == path.stem]
    shared = set.intersection(*folders)
    own = [name for name in path.parent.parts if name not in shared]
    if systems:
        own = [name for name in own if unmarked(name) not in systems and not are_systems([name])]
    return "/".join(name for name in own if not is_like_a_batch(name))
