"""Language tags (BCP 47), and what Unicode's locale data (CLDR, through Babel) says of them."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from babel import Locale, localedata
from babel.core import get_global

LONGEST_TAG = 35
_TAG = re.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?P<rest>(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*(?:-[a-z0-9](?:-[a-z0-9]{1,8})+)?)"
)
_ADVICE = "Give a tag such as en, de, pt-BR or zh-Hant"


@dataclass(frozen=True)
class Tag:
    language: str
    script: str = ""
    region: str = ""
    # Variants and extensions, such as "valencia".
    rest: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, (self.language, self.script, self.region, self.rest)))

    @property
    def name(self) -> str:
        """In English, such as "Portuguese (Brazil)". A language without one goes by its tag."""
        english = _english()
        details = (
            english.scripts.get(self.script, self.script),
            english.territories.get(self.region, self.region),
            self.rest,
        )
        name: str = english.languages.get(self.language, self.language)
        return f"{name} ({', '.join(filter(None, details))})" if any(details) else name

    @property
    def likely_script(self) -> str:
        """Its code in ISO 15924, such as "Hant" for zh-TW. Empty if it is not known."""
        likely = get_global("likely_subtags")
        full = likely.get(f"{self.language}_{self.region}") or likely.get(self.language)
        return self.script or (full.split("_")[1] if full and self.language != "und" else "")

    @property
    def locale(self) -> Locale | None:
        for name in (f"{self.language}_{self.likely_script}", self.language):
            if localedata.exists(name):
                return Locale.parse(name)
        return None


@lru_cache(maxsize=1024)
def parse_tag(text: str) -> Tag:
    """Whatever its case, and with `_` or `-`. Raises ValueError, as validators do."""
    written = text.strip().lower().replace("_", "-")
    found = _TAG.fullmatch(written) if len(written) <= LONGEST_TAG else None
    if not found:
        raise ValueError(f"{text[:LONGEST_TAG]!r} is not a language tag. {_advice_on(written)}")
    # Such as "por" for "pt".
    language = get_global("language_aliases").get(found["language"], found["language"])
    if "_" in language:
        language = found["language"]
    # All codes of two letters are known, so another is a slip, such as "jp" for "ja".
    if len(language) == 2 and language not in _english().languages:
        raise ValueError(f"no language has the tag {language!r}. {_advice_on(language)}")
    script, region = found["script"] or "", found["region"] or ""
    return Tag(language, script.title(), region.upper(), found["rest"].removeprefix("-"))


def canonical_tag(text: str) -> str:
    return str(parse_tag(text))


@cache
def named_languages() -> dict[str, str]:
    """The tag of each language that has a name in English, by that name."""
    tags = {canonical_tag(code) for code in _english().languages} - {"und", "zxx"}
    return dict(sorted((parse_tag(tag).name, tag) for tag in tags))


def _advice_on(written: str) -> str:
    """A language's name, or a country's code, is often given in the place of a tag."""
    by_name = {name.lower(): code for code, name in _english().languages.items()}
    of_country = get_global("likely_subtags").get(f"und_{written.upper()}", "").partition("_")[0]
    meant = by_name.get(written) or of_country
    if meant not in _english().languages:
        return _ADVICE
    return f"For {_english().languages[meant]}, give {meant.replace('_', '-')}"


@cache
def _english() -> Any:
    return Locale("en")
