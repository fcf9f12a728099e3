"""Refusing official splits that overlap with each other, or with what the model has seen."""

from collections.abc import Callable, Sequence

from qgeval.errors import QgevalError
from qgeval.splits.memory import Memory, digests_of
from qgeval.tables.records import Input
from qgeval.tables.source import quoted

_REMOVE = "Remove those passages from one of the two."
_EARLIER = "Give other passages, or start from another model."


def check_official(
    train: Sequence[Input],
    validation: Sequence[Input] | None,
    test: Sequence[Input] | None,
    earlier: Memory,
) -> None:
    """A split that is None was not given."""
    in_training = Memory(digests_of(train)).has_learned
    for name, inputs in (("validation", validation), ("test", test)):
        if inputs is not None and not inputs:
            raise QgevalError(f"The {name} file has no input that can be used.")
        _refuse(name, inputs, in_training, "the training data also have", _REMOVE)
    if validation:
        in_validation = Memory(digests_of(validation)).has_learned
        advice = "Give the file only as the test; validation then takes a tenth of the data."
        _refuse("test", test, in_validation, "the validation file also has", advice)
    _refuse("validation", validation, earlier.has_learned, "the model has learned from", _EARLIER)
    _refuse("test", test, earlier.has_seen, "the model was trained or validated on", _EARLIER)


def _refuse(
    name: str,
    inputs: Sequence[Input] | None,
    overlaps: Callable[[Input], bool],
    where: str,
    advice: str,
) -> None:
    if found := list(filter(overlaps, inputs or ())):
        raise QgevalError(
            f"The {name} file has passages that {where}, in {len(found):,} of its inputs. The "
            f"first is {quoted(found[0].input_id)}: {quoted(found[0].context)}. {advice}"
        )
