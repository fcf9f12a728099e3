"""What all settings share: no unknown keys, no changes after validation, readable errors."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    ValidationError,
)

from qgeval.errors import QgevalError
from qgeval.json_types import wrong_types
from qgeval.languages.tags import canonical_tag
from qgeval.specs.problems import UNSTORABLE_ADVICE, problems_in

T = TypeVar("T")
# Any tag, such as "de" or "pt-BR".
Language = Annotated[str, AfterValidator(canonical_tag)]
# PostgreSQL refuses NUL, and half of a surrogate pair is not UTF-8.
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class SpecError(QgevalError):
    """Invalid settings. `problems` maps each dotted key to what is wrong with it."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        self.problems = dict(problems)
        super().__init__(
            "\n".join(f"{key}: {text}" if key else text for key, text in problems.items())
        )


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any) -> Self:
        """Validate what a user wrote."""
        try:
            spec = cls.model_validate(values)
        except ValidationError as error:
            raise SpecError(problems_in(error, cls.model_fields)) from None
        parsed = spec.model_dump()
        if problems := wrong_types(values, parsed):
            raise SpecError(problems)
        if faulty := [name for name, value in parsed.items() if _is_unstorable(value)]:
            raise SpecError(dict.fromkeys(faulty, UNSTORABLE_ADVICE))
        return spec


def _is_unstorable(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return any(map(_is_unstorable, value))
    return isinstance(value, str) and bool(_UNSTORABLE.search(value))


def parse_json(data: bytes, name: str, kind: type[T]) -> T:
    """The contents of the file `name`, validated as `kind`."""
    try:
        return TypeAdapter(kind).validate_json(data)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise QgevalError(": ".join(filter(None, (name, where, problem["msg"])))) from None
