"""Every folder holds what the English one does."""

import re
from pathlib import Path

import pytest

from qgeval import languages
from qgeval.allocation.timing import workload_seconds
from qgeval.languages import LANGUAGE_TAGS, profile, read_language_file
from qgeval.specs.study import StudySpec
from qgeval.text.detection import written_in
from qgeval.text.question_types import QUESTION_TYPES, question_type
from worker.generation.postprocess import tidy

FOLDER = Path(languages.__file__).parent
OTHERS = [tag for tag in LANGUAGE_TAGS if tag != "en"]
# Their keys differ with the language's needs, and `profile` checks them.
RULES = {"language", "text", "samples", "scale_words"}
UNTRANSLATED = {"kind", "target", "hides"}


def files(tag):
    return sorted(path.stem for path in (FOLDER / tag).glob("*.yaml"))


def outline(value):
    """The keys, the lengths of lists, and the names in braces."""
    if isinstance(value, dict):
        return {key: one if key in UNTRANSLATED else outline(one) for key, one in value.items()}
    if isinstance(value, list):
        return [outline(one) for one in value]
    return sorted(re.findall(r"{[a-z_]+}", value)) if isinstance(value, str) else value


@pytest.mark.parametrize("tag", OTHERS)
def test_a_folder_has_the_same_files_keys_and_placeholders(tag):
    assert files(tag) == files("en")
    for name in sorted(set(files("en")) - RULES):
        own, english = (read_language_file(one, name) for one in (tag, "en"))
        assert outline(own) == outline(english), f"{tag}/{name}.yaml"


@pytest.mark.parametrize("tag", LANGUAGE_TAGS)
def test_a_folder_is_in_its_language_and_knows_every_type(tag):
    rules = profile(tag).text
    assert {*rules.question_phrases, *rules.question_openers, "other"} == set(QUESTION_TYPES)
    assert written_in(read_language_file(tag, "wording").values(), "de") == tag
    for style, opening in profile(tag).prompts.question_words.items():
        assert question_type(opening, tag) == style.replace("_", " ")


@pytest.mark.parametrize(
    ("tag", "question", "kind"),
    [
        ("es", "¿En qué año se construyó el faro?", "when"),
        ("es-MX", "¿Quién escribió el libro que ganó?", "who"),
        ("es", "¿Es cierto que el faro sigue en pie?", "yes/no"),
        ("zh", "这座灯塔是什么时候建成的？", "when"),
        ("zh-CN", "看守人为什么离开？", "why"),
        ("zh", "灯塔用的是什么燃料？", "what"),
        ("zh", "几乎所有人都离开了吗？", "yes/no"),
    ],
)
def test_spanish_and_chinese_question_types(tag, question, kind):
    assert question_type(question, tag) == kind


def test_a_chinese_question_ends_at_its_own_question_mark():
    assert tidy("谁写了《为什么？》？答案：林雅文", "zh") == "谁写了《为什么？》？"
    assert tidy("谁建造了灯塔。", "zh") == "谁建造了灯塔？"


def test_chinese_characters_take_longer_to_read():
    def reading(tag):
        spec = StudySpec(name="Study", language=tag)
        return workload_seconds(1800, 1, spec) - workload_seconds(0, 1, spec)

    assert [reading(tag) for tag in ("en", "zh", "zh-TW")] == pytest.approx([100, 390, 390])
