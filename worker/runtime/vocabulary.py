"""Whether a model can read a language, told from its vocabulary.

Model cards are often silent or wrong on this, and a folder has none.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.tokens import spaced
from worker.runtime.generator_types import PromptError
from worker.runtime.hub import Checkpoint
from worker.runtime.networks import load_tokenizer


@lru_cache(maxsize=64)
def covers(checkpoint: Checkpoint, language: Language) -> bool:
    samples = profile(language).samples
    if not samples.everyday_text:
        return True
    tokenizer = load_tokenizer(checkpoint)
    ids = tokenizer(samples.everyday_text, add_special_tokens=False)["input_ids"]
    word_count = len(spaced(samples.everyday_text, language).split())
    unknown = ids.count(tokenizer.unk_token_id)
    # A whole run of Chinese characters may become one unknown token.
    few_unknown = unknown < min(word_count, len(ids)) / 4
    return few_unknown and len(ids) < samples.most_tokens_per_word * word_count


def script_problem(ids: Sequence[int], tokenizer: Any) -> PromptError | None:
    """An English model sees Arabic as a row of unknown tokens, and would invent a question."""
    unknown = tokenizer.unk_token_id
    if unknown != tokenizer.eos_token_id and ids.count(unknown) > len(ids) / 4:
        return PromptError("the model's vocabulary does not cover this script")
    return None
