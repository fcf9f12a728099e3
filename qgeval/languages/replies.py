"""`replies.yaml`: how a chat model is asked for several questions, and how it words a reply."""

from dataclasses import dataclass
from functools import lru_cache

from qgeval.languages import folder_of, read_language_file, read_shared_file
from qgeval.languages.tags import parse_tag

_REQUESTS = ("as_list", "as_json")


@dataclass(frozen=True, kw_only=True)
class ReplyWords:
    as_list: str
    as_json: str
    # Whether there are words of the language itself, and not only English ones.
    knows_language: bool
    # The rest are regular expressions, which the English file explains.
    question_label: str
    label_kind: str
    passage_label: str
    answer_label: str
    final_label: str
    options_label: str
    opening: str
    stand_in: str
    suggesting: str
    grounding: str
    heading: str
    instructing: str
    proposing: str
    comment: str
    closing: str
    declining: str
    linking: str
    offering: str
    negation: str
    own_work: str


@lru_cache(maxsize=256)
def reply_words(tag: str) -> ReplyWords:
    """The patterns match English too, in which models make their remarks for any language."""
    english = read_language_file("en", "replies")
    own = read_shared_file("other_replies").get(parse_tag(tag).language, {})
    if folder_of(tag):
        own = read_language_file(tag, "replies")
    words = english | own
    for name in words.keys() - _REQUESTS:
        words[name] = f"(?:{words[name]}|{english[name]})"
    return ReplyWords(knows_language=bool(own), **words)
