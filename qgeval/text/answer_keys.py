"""The options of a multiple-choice question, and which of them is the right one."""

import re
from collections.abc import Sequence
from string import ascii_lowercase
from unicodedata import normalize

# The ways in which options are counted off: Latin letters, the Arabic abjad, and digits.
_LETTERINGS = (ascii_lowercase, "أبجدهوز")
_NUMBERINGS = ("123456789", "١٢٣٤٥٦٧٨٩")
_LABELLED = re.compile(r"\(?(\w)(?:\)\s*|[.:]\s+|\s-\s)(\S.*)", re.DOTALL)
# "None of the above", in the built-in languages.
_THE_ABOVE = re.compile(
    r"\b(all|none|both|neither|any) (of )?(the above|these)\b"
    r"|\b(tod[ao]s|nenhuma?|ningun[ao]|ambas|ambos)\b.*\b(anteriores|acima)\b"
    r"|(ما|مما) (سبق|ذكر)|以上(都|皆|均|全|选项|答案)",
    re.IGNORECASE,
)
# "Both A and C", and nothing more.
_JOINING = (
    "both|neither|only|options?|and|n?or|ambas|ambos|apenas|somente|alternativas|s[oó]lo|e|ou|y"
)
_LETTER = "[A-Ha-hأبجده]"
_BY_LETTERS = re.compile(
    rf"(?i:(?:{_JOINING})\s+)*\(?{_LETTER}\)?"
    rf"(?:(?:\s*[,&،、和و]\s*|\s+(?:{_JOINING})\s+)+\(?{_LETTER}\)?)+"
    r"(?:\s+only)?\.?"
)


def comparable(text: str) -> str:
    """Equal for answers that differ only in case, spacing or a closing full stop."""
    words = normalize("NFC", text).casefold().split()
    return " ".join(words).removesuffix(".")


def without_labels(options: Sequence[str]) -> list[str]:
    """`A) Lisbon` and `B) Porto` as `Lisbon` and `Porto`, if all are counted off like that."""
    matches = [match for match in map(_LABELLED.fullmatch, options) if match]
    labels = "".join(match[1] for match in matches).lower()
    is_counted = any(series.startswith(labels) for series in (*_LETTERINGS, *_NUMBERINGS))
    if len(matches) == len(options) > 1 and is_counted:
        return [match[2] for match in matches]
    return list(options)


def refers_to_the_above(option: str) -> bool:
    return _THE_ABOVE.search(option) is not None


def refers_to_letters(option: str) -> bool:
    return _BY_LETTERS.fullmatch(option) is not None


def option_named(answer: str, options: Sequence[str]) -> str | None:
    """The option, without its label, that an answer gives by its text or by its letter.

    A number is never taken as a position, since files count from 0 as often as from 1.
    """
    plain = without_labels(options)
    for written in (plain, list(options)):
        if answer in written:
            return plain[written.index(answer)]
        spellings = [comparable(option) for option in written]
        if comparable(answer) in spellings:
            return plain[spellings.index(comparable(answer))]
    letter = answer.strip("(). ").lower()
    for letters in _LETTERINGS:
        if len(letter) == 1 and letter in letters[: len(plain)]:
            return plain[letters.index(letter)]
    return None
