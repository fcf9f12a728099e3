"""Keeping a function's results with the object that they were worked out from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

_Owner = TypeVar("_Owner")
_Others = TypeVarTuple("_Others")
_Result = TypeVar("_Result")


def remembered(
    function: Callable[[_Owner, *_Others], _Result],
) -> Callable[[_Owner, *_Others], _Result]:
    """Keeps each result for as long as the first argument lives, which must never change."""

    @wraps(function)
    def remembering(owner: _Owner, *others: *_Others) -> Any:
        # As `cached_property` does, so that it works on a frozen dataclass.
        results = vars(owner).setdefault("_remembered", {})
        key = function, others
        if key not in results:
            results[key] = function(owner, *others)
        return results[key]

    return remembering
