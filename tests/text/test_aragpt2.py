import pytest

from qgeval.text.aragpt2 import preprocess


# From arabert 1.0.1: ArabertPreprocessor("aubmindlab/aragpt2-base").preprocess(text)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("مَتَى وُلِدَ أحمـــد عام١٩٥٠م؟", "متى ولد أحمد عام 1950 م ؟"),
        ("هل 3/4 = ٧٥٪ حقاااا؟؟؟ 😀", "هل 3 - 4 = 75 ٪ حقاا ؟ ؟"),
        (
            "ما «الموقع» https://a.org/x?y=1 أو a@b.com يا @علي &amp; <b>غيره</b>؟",
            "ما « الموقع » [رابط] أو [رابط] يا [مستخدم] غيره ؟",
        ),
    ],
)
def test_it_equals_its_authors_preprocessing(text, expected):
    assert preprocess(text) == expected
