"""Installed fonts for the letters that the reports' own font lacks, such as Chinese ones."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

# It comes with Matplotlib, and covers Latin, Greek, Cyrillic, Arabic and Hebrew among others.
FONT = "DejaVu Sans"


@dataclass(frozen=True)
class Fallback:
    families: list[str]
    # The letters that no installed font has.
    missing: str


def fallback_for(text: str) -> Fallback:
    own = _own_letters()
    lacking = {letter for letter in set(text) if letter.isalpha() and ord(letter) not in own}
    return _covering(frozenset(lacking))


@lru_cache(maxsize=64)
def _covering(letters: frozenset[str]) -> Fallback:
    families, missing = [], set(letters)
    for entry in _installed() if letters else ():
        font = FT2Font(entry.fname)
        if covered := {letter for letter in missing if font.get_char_index(ord(letter))}:
            families.append(entry.name)
            missing -= covered
        if not missing:
            break
    return Fallback(families, "".join(sorted(missing)))


@cache
def _own_letters() -> set[int]:
    return set(FT2Font(font_manager.findfont(FONT)).get_charmap())


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Noto Sans first. Matplotlib's saved list would not know of a font installed since."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        # Matplotlib cannot draw some fonts, such as those of emoji.
        with suppress(OSError, RuntimeError, NotImplementedError):
            font_manager.fontManager.addfont(path)
    usable = [
        entry
        for entry in font_manager.fontManager.ttflist
        # That one has a box for every letter.
        if "lastresort" not in entry.name.replace(" ", "").lower() and Path(entry.fname).is_file()
    ]
    return sorted(usable, key=_preference)


def _preference(entry: font_manager.FontEntry) -> tuple[bool, bool, str]:
    """Of the regional forms of Chinese characters, those of Simplified Chinese."""
    return not entry.name.startswith("Noto Sans"), not entry.name.endswith(" SC"), entry.name
