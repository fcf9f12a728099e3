import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qgeval.errors import QgevalError
from qgeval.languages import check_language, folder_of, profile
from qgeval.languages.tags import named_languages
from qgeval.text.scripts import language_by_script
from qgeval.text.sentences import sentence_spans
from qgeval.text.tokens import stemmer, words


@pytest.mark.parametrize(
    ("written", "tag", "name", "folder", "right_to_left"),
    [
        ("EN", "en", "English", "en", False),
        ("pt_br", "pt-BR", "Portuguese (Brazil)", "pt", False),
        ("por", "pt", "Portuguese", "pt", False),
        ("ar-EG", "ar-EG", "Arabic (Egypt)", "ar", True),
        ("ar-Latn", "ar-Latn", "Arabic (Latin)", "", False),
        ("zh-tw", "zh-TW", "Chinese (Taiwan)", "", False),
        ("iw", "he", "Hebrew", "", True),
        ("ckb", "ckb", "Central Kurdish", "", True),
        ("pa", "pa", "Punjabi", "", False),
        ("pa-PK", "pa-PK", "Punjabi (Pakistan)", "", True),
        ("ca-ES-valencia", "ca-ES-valencia", "Catalan (Spain, valencia)", "", False),
        ("qaa", "qaa", "qaa", "", False),
    ],
)
def test_a_tag_gives_the_name_the_folder_and_the_direction(
    written, tag, name, folder, right_to_left
):
    assert check_language(written) == tag
    assert (profile(tag).name, folder_of(tag)) == (name, folder)
    assert profile(tag).right_to_left is right_to_left


@pytest.mark.parametrize(
    ("written", "advice"),
    [("German", "give de"), ("jp", "give ja"), ("../en", "such as en"), ("", "such as en")],
)
def test_what_is_no_tag_is_refused_with_advice(written, advice):
    with pytest.raises(QgevalError, match=advice):
        check_language(written)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(named_languages().values()))
    | st.from_regex(r"[a-z]{3}(-[a-z]{4})?(-[a-z]{2})?", fullmatch=True)
)
def test_any_tag_has_rules_for_text(written):
    tag = check_language(written)
    assert check_language(tag) == tag
    assert words("Zoë won 7?", tag) == ["zoë", "won", "7"]
    assert sentence_spans("Zoë won.", tag) == [(0, 8)]
    assert language_by_script("Zoë won.", tag) == tag
    assert stemmer(tag)("7") == "7"


def test_characters_are_words_only_where_spaces_mark_none():
    assert words("NASAの本部は?", "ja") == ["nasa", "の", "本", "部", "は"]
    assert words("ที่ไหน", "th") == ["ที่", "ไ", "ห", "น"]
    assert words("수도는 어디입니까?", "ko") == ["수도는", "어디입니까"]
    assert words("राजधानी क्या है?", "hi") == ["राजधानी", "क्या", "है"]
