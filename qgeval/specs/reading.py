"""How a user's files are read, where their content does not settle it."""

import codecs
from collections.abc import Mapping
from typing import Any, TypedDict

from pydantic import Field, field_validator

from qgeval.specs.base import Language, Spec

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}


class Reading(TypedDict, total=False):
    """The keywords that every reader takes. None leaves the choice to the reader."""

    columns: Mapping[str, str] | None
    encoding: str | None
    separator: str | None
    header_row: int | None
    language: Language | None
    # The name of the system, for a file with no column of systems.
    system: str | None


class ReadSettings(Spec):
    columns: dict[str, str] = {}
    encoding: str | None = Field(None, title="Encoding")
    separator: str | None = Field(None, title="Separator")
    header_row: int | None = Field(None, ge=1, title="Row of the header")

    @field_validator("columns", mode="before")
    @classmethod
    def _allow_no_columns(cls, columns: Any) -> Any:
        return {} if columns is None else columns

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            # Codecs such as base64 and zip are known to `lookup`, but text cannot be in them.
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError("name an encoding such as utf-8, cp1252 or macintosh") from None
        return codecs.lookup(name).name if name else None

    @field_validator("separator")
    @classmethod
    def _check_separator(cls, given: str | None) -> str | None:
        if not given:
            return None
        separator = SEPARATORS.get(given.lower(), given.replace("\\t", "\t"))
        if len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"give one character, or one of {', '.join(SEPARATORS)}")
        return separator

    def read_settings(self) -> dict[str, Any]:
        """These fields alone, without a subclass's own."""
        return self.model_dump(include=set(ReadSettings.model_fields))

    def reading(self, language: Language | None = None) -> Reading:
        return Reading(
            columns=self.columns,
            encoding=self.encoding,
            separator=self.separator,
            header_row=self.header_row,
            language=language,
        )


class ReadOptions(ReadSettings):
    """A `Reading`, checked."""

    language: Language | None = None
    system: str = ""

    @classmethod
    def of(cls, reading: Reading) -> "ReadOptions":
        return cls.parse({name: value for name, value in reading.items() if value is not None})


def pop_reading(
    settings: dict[str, Any], language: Language | None = None, defaults: ReadSettings | None = None
) -> Reading:
    """Take the reading's keywords out of a function's further ones."""
    values = (defaults or ReadSettings()).read_settings()
    columns = settings.pop("columns", None) or {}
    values["columns"] = {**values["columns"], **columns}
    for name in ReadSettings.model_fields:
        if (given := settings.pop(name, None)) is not None:
            values[name] = given
    return ReadSettings.parse(values).reading(language)
