"""What every step in reading a chat model's reply looks for."""

import re

from qgeval.languages.replies import ReplyWords

# Greek asks with a semicolon, and Japanese may end a question with "ka" and a full stop.
QUESTION_MARK = r"(?:[?؟？\u037e፧]|(?<=[ά-ώ]);|(?<=か)。)"
COLON = r"\s*[:：]\s*"
# Chinese and Japanese have no spaces, so a word may start at any of their characters.
WORD_START = r"(?:\b|(?=[\u3040-\u30ff\u4e00-\u9fff]))"
# Japanese and Korean join particles to a word, and Hindi's vowel signs are not letters.
WORD_END = r"(?:\b|(?!\w)|(?=[\u3040-\u30ff\uac00-\ud7af])|(?<=[\u3040-\u30ff]))"
BLANK = re.compile(r"_{3,}|＿{2,}|[(（]\s*[)）]")
OPTION = re.compile(r"(?:[-*•]\s+)?(\(?[a-hأبجد][.)]\s+\S.*)", re.I)


def asks(text: str) -> bool:
    return bool(re.search(QUESTION_MARK, text))


def mentions(pattern: str, text: str) -> bool:
    return bool(re.search(word(pattern), text, re.I))


def mentions_task(text: str, words: ReplyWords) -> bool:
    return mentions(f"(?:{words.question_label}|{words.answer_label}|{words.passage_label})", text)


def closes(text: str, words: ReplyWords) -> bool:
    return bool(re.match(rf"\(?{words.closing}\b", text, re.I))


def word(pattern: str) -> str:
    # The word, and not its initial: "Solve for q:" is no remark.
    return rf"{WORD_START}(?=\w\w|[\u0900-\u097f]){pattern}{WORD_END}"
