"""The profile of a language that has no folder: from its tag, `other.yaml`, and English."""

from dataclasses import replace
from typing import Any

import snowballstemmer

from qgeval.languages.profiles import Profile, Prompts, Samples, TextRules
from qgeval.languages.tags import Tag

# Multilingual vocabularies spend fewer, and English ones more. In Latin script the two overlap.
_MOST_TOKENS_PER_BYTE = 0.4


def other_profile(tag: Tag, settings: dict[str, Any], english: Profile) -> Profile:
    script = tag.likely_script
    encodings = settings["windows_encodings"]
    by_script = [name for name, users in encodings.items() if script in users]
    by_language = [name for name, users in encodings.items() if tag.language in users]
    rules = _text_rules(tag, settings)
    is_named = script and not tag.name.startswith(tag.language)
    write_in = settings["write_in" if is_named else "write_in_unnamed"]
    return Profile(
        name=tag.name,
        script=script,
        right_to_left=script in settings["right_to_left"],
        reading_effort=settings["reading_efforts"].get(script, 1),
        windows_encodings=by_script or by_language,
        models=settings["models"],
        text=rules,
        prompts=_prompts(english.prompts, write_in.format(language=tag.name)),
        samples=_samples(tag, rules, english.samples),
    )


def _text_rules(tag: Tag, settings: dict[str, Any]) -> TextRules:
    # Snowball's algorithms are named after their languages: "norwegian" serves Norwegian Bokmål.
    stemmer = Tag(tag.language).name.lower().removesuffix(" bokmål")
    return TextRules(
        stemmer=stemmer if stemmer in snowballstemmer.algorithms() else "",
        bleu_tokenizer=settings["bleu_tokenizers"].get(tag.likely_script, "intl"),
        splits_unspaced_scripts=True,
        question_mark=settings["question_marks"].get(tag.likely_script, "?"),
        articles="",
        and_word="",
        or_word="",
        stop_words="",
        question_phrases={},
        question_openers={},
    )


def _prompts(english: Prompts, write_in: str) -> Prompts:
    return replace(
        english,
        with_answer=f"{english.with_answer} {write_in}",
        without_answer=f"{english.without_answer} {write_in}",
        summarize=f"{write_in} {english.summarize}",
        question_words={},
    )


def _samples(tag: Tag, rules: TextRules, english: Samples) -> Samples:
    """The names of the months and days stand in for everyday text."""
    locale = tag.locale
    if locale is None or tag.likely_script == "Latn":
        return english
    names = [*locale.months["format"]["wide"].values(), *locale.days["format"]["wide"].values()]
    text = " ".join(name for name in names if not any(map(str.isascii, name.replace(" ", ""))))
    counts_characters = rules.bleu_tokenizer in ("zh", "char")
    word_count = sum(map(str.isalpha, text)) if counts_characters else len(text.split())
    most_tokens = _MOST_TOKENS_PER_BYTE * len(text.encode())
    return replace(
        english,
        everyday_text=text,
        most_tokens_per_word=most_tokens / max(1, word_count),
    )
