"""Telling a reasoning model's thoughts from its reply."""

import re

# As DeepSeek and Qwen, Claude, Gemini, Mistral, Kimi, Seed and OpenThinker write them.
_PAIRS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<seed:think>": "</seed:think>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    # Gemma 4 and gpt-oss write on channels.
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
# The tokens that these tags are made of.
TAGS = frozenset({*_PAIRS, *_PAIRS.values(), "<|channel>", "<|channel|>", "<|message|>"})
_OPENING = re.compile("|".join(map(re.escape, _PAIRS)))
_CLOSING = re.compile("|".join(map(re.escape, _PAIRS.values())))


def split_thoughts(text: str, *, opened: bool = False) -> tuple[str, str]:
    """The thoughts, and the reply. Say `opened` if the prompt ended with the opening tag."""
    text = text.strip()
    if opening := _OPENING.match(text):
        text, opened = text[opening.end() :], True
    if closings := list(_CLOSING.finditer(text)):
        thoughts, reply = text[: closings[-1].start()].strip(), text[closings[-1].end() :].strip()
        # A model may start to think again.
        return (text, "") if _OPENING.match(reply) else (thoughts, reply)
    return (text.strip(), "") if opened else ("", text)


def thoughts_end(text: str) -> int:
    """The offset after the last closing tag, or 0."""
    return max((closing.end() for closing in _CLOSING.finditer(text)), default=0)


def is_thinking(prompt: str) -> bool:
    """Whether a prompt ends with an opening tag."""
    return prompt.rstrip().endswith(tuple(_PAIRS))
