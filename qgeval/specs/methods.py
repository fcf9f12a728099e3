"""The three published systems that Galhoz (2022, section 3.1) reviews, each named by its preset."""

from typing import Literal

Method = Literal["lopez", "liu", "yue"]
Delimiter = Literal["artificial", "natural_question", "natural_number"]

# The settings of generation that only one method's models take.
OWN_SETTINGS: dict[Method, tuple[str, ...]] = {
    "liu": ("triples", "min_entailment", "min_answer_f1", "entailment_model", "answer_model"),
    "yue": ("phrases",),
}

DELIMITERS: dict[Delimiter, str] = {
    "artificial": "[SEP]",
    "natural_question": "Question:",
    "natural_number": "1., 2., 3.",
}


def delimiter_before(number: int, delimiter: Delimiter) -> str:
    """What precedes a line's question of this number, counted from 1."""
    return f"{number}." if delimiter == "natural_number" else DELIMITERS[delimiter]
