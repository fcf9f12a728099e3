"""Text as AraGPT2 saw it in training (Antoun et al., 2021). Other text surprises it."""

import html
import re

from qgeval.text.tokens import western_digits

_LETTER = "\u0621-\u063a\u0641-\u064a"
_VOWEL_OR_TATWEEL = re.compile("[\u064b-\u0652\u0640]")
# Its authors' pattern for links takes in mail addresses too.
_LINK = re.compile(
    r"(?:https?://|www)\S+|[\w@:%.+~#=-]{2,256}\.[a-z]{2,6}\b[\w@:%+.~#?&/=-]*", re.ASCII
)
_MENTION = re.compile(r"@\w+")
_TAG = re.compile(r"<[^>]+>")
_STRETCHED = re.compile(r"(\D)\1{2,}")
_SIGN = re.compile(rf"[^0-9a-zA-Z\[\]{_LETTER}]")
_BESIDE_A_NUMBER = re.compile(rf"(?<=\d)(?=[{_LETTER}])|(?<=[{_LETTER}])(?=\d)")
# It knows ASCII but for the ampersand, basic Arabic, and a few typographic marks.
_UNSEEN = re.compile(rf"[^!-~{_LETTER}\u064b-\u066c\u0671-\u0674،؛؟«»“”‘’–—…·]|&")


def preprocess(text: str) -> str:
    text = _VOWEL_OR_TATWEEL.sub("", html.unescape(text))
    text = _MENTION.sub(" [مستخدم] ", _LINK.sub(" [رابط] ", text))
    text = western_digits(_TAG.sub(" ", text))
    text = _STRETCHED.sub(r"\1\1", text)
    text = _BESIDE_A_NUMBER.sub(" ", _SIGN.sub(r" \g<0> ", text))
    return " ".join(_UNSEEN.sub(" ", text.replace("/", "-")).split())
