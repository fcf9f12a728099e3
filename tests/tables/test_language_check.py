import random
from dataclasses import replace

import pytest

from qgeval.errors import QgevalError
from qgeval.tables.inputs import read_inputs
from qgeval.tables.language_check import check_text_language
from qgeval.tables.records import Input, Item

FILES = {"en": "xquad.en.json", "ar": "xquad.ar.json", "pt": "faquad.pt.json"}


@pytest.fixture(scope="module")
def items(public_data):
    def read(file):
        inputs = read_inputs(public_data / "squad-format" / file)
        return [Item(one, "system", one.references[0]) for one in inputs]

    return {tag: random.Random(0).sample(read(file), 60) for tag, file in FILES.items()}


def questions(*texts):
    return [Item(Input(str(number), ""), "system", text) for number, text in enumerate(texts)]


@pytest.mark.parametrize("written", FILES)
@pytest.mark.parametrize("stated", ["en", "ar", "pt", "pt-BR", "es", "fa", "zh"])
def test_only_another_language_is_refused(items, written, stated):
    if stated.startswith(written):
        check_text_language(items[written], stated)
        for item in items[written]:
            check_text_language([item], stated)
    else:
        with pytest.raises(QgevalError, match=f"Give --language {written} "):
            check_text_language(items[written], stated)


def test_chinese_questions_are_refused_as_english():
    asked = questions("谁建造了灯塔？", "看守人什么时候离开的？", "灯塔是哪一年建成的？")
    with pytest.raises(QgevalError, match="in Chinese, but the language is English"):
        check_text_language(asked, "en")


@pytest.mark.parametrize("stated", ["en", "pt", "ar"])
def test_a_language_that_looks_like_its_relatives_is_refused_as_any_other(stated):
    forms = ["{} ने किस वर्ष विद्यालय की स्थापना की?", "{} ने विद्यालय की स्थापना कब की?"]
    forms.append("{} का विद्यालय क्या है?")
    asked = questions(*(form.format(name) for form in forms for name in ("अमित", "आशा", "गीता")))
    with pytest.raises(QgevalError, match="in Hindi"):
        check_text_language(asked, stated)
    check_text_language(asked, "hi")


@pytest.mark.parametrize(
    "texts",
    [
        ["Who?", "Why not?", "", "???", "1887", "\ud800"],
        ["Who is João Gonçalves da Câmara?", "Where is São José dos Campos?"],
        ["What is Cien años de soledad?"],
        ["the the the the the the the the", "<extra_id_0> <extra_id_1>", "xq zzv kkw qqj vvx"] * 3,
        ["Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor."],
    ],
)
def test_short_texts_names_and_broken_outputs_pass(texts):
    check_text_language(questions(*texts), "en")


def test_some_foreign_items_pass(items):
    check_text_language(items["en"] + items["pt"][:20] + items["ar"][:20], "en")


def test_a_system_that_writes_another_language_passes(items):
    pairs = zip(items["pt"], items["en"], strict=True)
    in_english = [replace(item, question=other.question) for item, other in pairs]
    check_text_language(in_english, "pt")
    with pytest.raises(QgevalError, match="passages seem to be in Portuguese"):
        check_text_language(in_english, "en")


@pytest.mark.parametrize(
    ("written", "stated"), [("ar", "arz"), ("pt", "kea"), ("pt", "mul"), ("en", "hi-Latn")]
)
def test_close_and_unknown_languages_pass(items, written, stated):
    check_text_language(items[written], stated)
