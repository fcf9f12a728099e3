"""`replies.yaml`: how a chat model is asked for several questions, and how it words a reply."""

from dataclasses import dataclass
from functools import lru_cache

from qgeval.languages import read_language_file

_REQUESTS = ("as_list", "as_json")


@dataclass(frozen=True, kw_only=True)
class ReplyWords:
    as_list: str
    as_json: str
    # The rest are regular expressions, which the English file explains.
    question_label: str
    answer_label: str
    options_label: str
    opening: str
    closing: str
    declining: str


@lru_cache(maxsize=256)
def reply_words(tag: str) -> ReplyWords:
    """The patterns match English too, in which models make their remarks for any language."""
    english = read_language_file("en", "replies")
    words = {}
    for name, own in read_language_file(tag, "replies").items():
        words[name] = own if name in _REQUESTS else f"(?:{own}|{english[name]})"
    return ReplyWords(**words)
