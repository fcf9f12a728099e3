import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgeval.text.scripts import is_right_to_left
from qgeval.text.tokens import ngram_counts, normalise, words


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Who won, in 1958?", "en", ["who", "won", "in", "1958"]),
        ("Qual é a população?", "pt", ["qual", "é", "a", "população"]),
        ("\ufeffمَتى تأسـست NASA؟", "ar", ["متى", "تأسست", "nasa"]),
        ("co\u00adoperate", "en", ["cooperate"]),
        (" ?! ", "en", []),
    ],
)
def test_words(text, language, expected):
    assert words(text, language) == expected


@given(st.text("aáàãâeéêoóôõcçÉÇ أإآامن ?"), st.sampled_from(["en", "pt", "ar"]))
def test_composed_and_decomposed_text_are_alike(text, language):
    decomposed = unicodedata.normalize("NFD", text)
    assert normalise(decomposed, language) == normalise(text, language)
    assert words(decomposed, language) == words(text, language)


def test_ngram_counts():
    assert ngram_counts(["a", "b", "a"]) == [
        {"a": 2, "b": 1},
        {"a b": 1, "b a": 1},
        {"a b a": 1},
        {},
    ]


def test_a_quoted_word_does_not_change_the_script():
    assert is_right_to_left("NASA متى تأسست في 1958؟")
    assert not is_right_to_left("What does كتاب mean?")
