"""Pydantic's findings about a setting, reworded to say what to do."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from qgeval.responses.criterion import CRITERION_NAME

URL_PARAMETER = r"^[\w.-]{1,60}$"
WEB_ADDRESS_OR_NONE = r"^(https?://\S+)?$"
PROLIFIC_ID_OR_NONE = r"^[A-Za-z0-9]{0,64}$"
NOUN_AND_PLURAL = r"^[^,]*\w[^,]*(,[^,]*\w[^,]*)?$"
# PostgreSQL cannot store a null character.
STORABLE_TEXT = r"^[^\x00]*$"
UNSTORABLE_ADVICE = "type this again: it holds an invisible character that cannot be stored"

PATTERN_ADVICE = {
    CRITERION_NAME: "use up to 40 lower-case letters (a-z), digits and underscores, beginning "
    "with a letter, as in answer_fit",
    URL_PARAMETER: "use up to 60 letters, digits, dots, hyphens and underscores, as in "
    "participantId",
    WEB_ADDRESS_OR_NONE: "give a whole address without spaces, beginning with https://, or leave "
    "this empty",
    PROLIFIC_ID_OR_NONE: "give only the id, which consists of letters and digits, and not the "
    "whole address",
    NOUN_AND_PLURAL: "give one noun, and its plural after a comma if that is irregular",
    STORABLE_TEXT: UNSTORABLE_ADVICE,
}
_A_NUMBER = "give a number, such as 0.5"
_A_WHOLE_NUMBER = "give a whole number, such as 3"
_A_LIST = "give a list, such as [first, second]"
_NAMED_VALUES = "give names with their values, such as {{name: value}}"
_TRUE_OR_FALSE = "give true or false"
_AN_ADDRESS = "give a whole address, beginning with http:// or https://"
# By pydantic's type of error. The words in braces come from the error's context.
_ADVICE = {
    "missing": "fill this in, since it is required",
    "literal_error": "choose {expected}",
    "greater_than": "give a number above {gt}",
    "greater_than_equal": "give a number of at least {ge}",
    "less_than": "give a number below {lt}",
    "less_than_equal": "give a number of at most {le}",
    "string_too_short": "fill this in, since it cannot be empty",
    "string_too_long": "shorten this to at most {max_length} characters",
    "string_type": "give text here. In a file, put quotation marks around it",
    "string_unicode": UNSTORABLE_ADVICE,
    "too_short": "give {min_length} or more entries",
    "too_long": "remove entries until there are at most {max_length}",
    "int_type": _A_WHOLE_NUMBER,
    "int_parsing": _A_WHOLE_NUMBER,
    "int_parsing_size": _A_WHOLE_NUMBER,
    "int_from_float": _A_WHOLE_NUMBER,
    "float_type": _A_NUMBER,
    "float_parsing": _A_NUMBER,
    "finite_number": _A_NUMBER,
    "bool_type": _TRUE_OR_FALSE,
    "bool_parsing": _TRUE_OR_FALSE,
    "list_type": _A_LIST,
    "tuple_type": _A_LIST,
    "dict_type": _NAMED_VALUES,
    "model_type": _NAMED_VALUES,
    "invalid_key": "use text as this setting's name",
    "url_type": _AN_ADDRESS,
    "url_parsing": _AN_ADDRESS,
    "url_scheme": _AN_ADDRESS,
}


def problems_in(error: ValidationError, known_names: Iterable[str]) -> dict[str, str]:
    """What to do about each dotted key. `known_names` are the settings at the top level."""
    problems: dict[str, str] = {}
    for problem in error.errors():
        key = ".".join(str(part) for part in problem["loc"])
        # Pydantic leaves a list's faulty entries out, and then finds the list too short.
        has_faulty_entry = any(other.startswith(f"{key}.") for other in problems)
        if problem["type"] == "extra_forbidden":
            problems[key] = _advice_on_unknown(key, known_names)
        elif not (problem["type"] == "too_short" and has_faulty_entry):
            problems[key] = _advice(problem)
    return problems


def _advice(problem: ErrorDetails) -> str:
    context = {name: _plain(value) for name, value in problem.get("ctx", {}).items()}
    if problem["type"] == "string_pattern_mismatch":
        return PATTERN_ADVICE.get(str(context["pattern"]), problem["msg"])
    if problem["type"] in _ADVICE:
        return _ADVICE[problem["type"]].format_map(context)
    return problem["msg"].removeprefix("Value error, ")


def _advice_on_unknown(key: str, known_names: Iterable[str]) -> str:
    similar = get_close_matches(key, list(known_names), n=1) if "." not in key else []
    if similar:
        return f"is not a known setting. Write {similar[0]} if you meant that, or remove it"
    return "is not a known setting. Correct its spelling, or remove it"


def _plain(value: object) -> object:
    """Pydantic gives a float's bound of 1 as 1.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
