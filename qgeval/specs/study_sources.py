"""The keys of a study file that say where its items come from."""

from collections.abc import Mapping
from typing import Annotated, Any

from qgeval.specs.base import ONE_OR_MANY
from qgeval.specs.reading import ReadSettings


class StudySources(ReadSettings):
    # Paths are relative to the study file.
    items: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    scores: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    # An existing project's id. Without it, the study gets a project of its own.
    project: int | None = None


def split_sources(values: Mapping[str, Any]) -> tuple[StudySources, dict[str, Any]]:
    """A study file's sources, and the keys that are left for its `StudySpec`."""
    own = {key: values[key] for key in StudySources.model_fields if key in values}
    return StudySources.parse(own), {key: values[key] for key in values if key not in own}
