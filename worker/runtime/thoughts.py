"""Telling a reasoning model's thoughts from its reply."""

import re

# As DeepSeek and Qwen, Claude, Gemini, Mistral, Kimi and Seed write them.
_PAIRS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<seed:think>": "</seed:think>",
    # gpt-oss writes on channels.
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
# The tokens that these tags are made of.
TAGS = frozenset({*_PAIRS, *_PAIRS.values(), "<|channel|>", "<|message|>"})
_OPENING = re.compile("|".join(map(re.escape, _PAIRS)))
_CLOSING = re.compile("|".join(map(re.escape, _PAIRS.values())))


def split_thoughts(text: str, *, opened: bool = False) -> tuple[str, str]:
    """The thoughts, and the reply. Say `opened` if the prompt ended with the opening tag."""
    text = text.strip()
    if opening := _OPENING.match(text):
        text, opened = text[opening.end() :], True
    if closing := _CLOSING.search(text):
        return text[: closing.start()].strip(), text[closing.end() :].strip()
    return (text.strip(), "") if opened else ("", text)


def thoughts_end(text: str) -> int:
    """The offset after the closing tag, or 0."""
    closing = _CLOSING.search(text)
    return closing.end() if closing else 0


def is_thinking(prompt: str) -> bool:
    """Whether a prompt ends with an opening tag."""
    return prompt.rstrip().endswith(tuple(_PAIRS))
