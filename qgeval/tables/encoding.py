"""Bytes to lines of text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from typing import BinaryIO, TextIO

import chardet
import regex

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.tables import limits
from qgeval.tables.source import TableError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_BLOCK_BYTES = 1 << 16
# What the letters of Macintosh and DOS files, or of another script, become in a Windows encoding.
_GARBLED = regex.compile(r"[†‡‰‹›‚„ƒˆ˜¢¤¦¨¬¯¸ŽÐÞ]|\p{L}[¡£¥©™Ò]|\bÒ|\p{Ll}[À-ÖØ-Þ\u0621-\u064a]")
_MOST_GARBLED = 0.05
_ENCODING_HINT = (
    "Name its encoding, such as --encoding macintosh, cp850 (DOS), cp1252 (Windows, Western) or "
    "cp1256 (Windows, Arabic). Or save it as CSV UTF-8."
)


@contextmanager
def open_text(
    file: BinaryIO, name: str, encoding: str | None = None, language: Language | None = None
) -> Iterator[TextIO]:
    encoding = encoding or _detect_encoding(file, name, language or "en")
    file.seek(0)
    text = io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    try:
        yield text
    except UnicodeError:
        cause = f"cannot be read as {encoding}. It is in another encoding, or damaged."
        raise TableError(name, cause, hint=_ENCODING_HINT) from None
    finally:
        if not file.closed:
            text.detach()


def _detect_encoding(file: BinaryIO, name: str, language: Language) -> str:
    """No detector tells Macintosh and DOS files from Windows ones, so those are refused."""
    windows = profile(language).windows_encodings
    start = file.read(limits.ENCODING_BYTES)
    found = chardet.detect(
        start,
        include_encodings=[*_UNICODE, *windows],
        no_match_encoding="cp1252" if "cp1252" in windows else "utf-8",
        max_bytes=limits.ENCODING_BYTES,
        prefer_superset=False,
        compat_names=False,
    )
    # Text with control characters passes for binary.
    encoding = found["encoding"] or "utf-8"
    if encoding in windows and start.isascii():
        # Later bytes that are not UTF-8 then raise, where a Windows encoding would garble UTF-8.
        return "utf-8"
    if encoding in windows and _is_garbled(start.decode(encoding, "replace")):
        raise TableError(name, "is in an encoding that is not certain.", hint=_ENCODING_HINT)
    return encoding


def _is_garbled(text: str) -> bool:
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return len(_GARBLED.findall(text)) > _MOST_GARBLED * beyond_ascii


def lines(text: TextIO, name: str) -> Iterator[str]:
    """The lines from the start, none of which can fill the memory."""
    text.seek(0)
    limit = limits.LINE_CHARACTERS
    for number, line in enumerate(iter(partial(text.readline, limit + 1), ""), 1):
        if len(line) > limit:
            raise TableError(name, f"line {number} is longer than {limit:,} characters.")
        if number > limits.ROWS:
            raise _too_many_lines(name)
        yield line


def check_line_count(text: TextIO, name: str) -> None:
    """Refuse at once what `lines` would refuse only when millions of rows are in memory."""
    text.buffer.seek(0)
    blocks = iter(partial(text.buffer.read, _BLOCK_BYTES), b"")
    if any(count > limits.ROWS for count in accumulate(block.count(b"\n") for block in blocks)):
        raise _too_many_lines(name)


def _too_many_lines(name: str) -> TableError:
    return TableError(name, f"has more than {limits.ROWS:,} lines.")
