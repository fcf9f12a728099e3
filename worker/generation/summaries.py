"""The summarise-then-generate baseline: a document is summarised a stretch at a time."""

from collections.abc import Sequence

from qgeval.languages import profile
from qgeval.specs.base import Language
from qgeval.text.sentences import Span
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import Decoding, PromptError

_DECODING = Decoding(max_tokens=142, beams=4)
# Sankar and Dong's size of a chunk.
_CHUNK_TOKENS = 512


class Summarizer:
    def __init__(self, name: str, language: Language) -> None:
        self._model = load_text_model(name)
        self.signature = self._model.signature.removeprefix("model:").replace("|", ",")
        tasks = self._model.config.get("task_specific_params") or {}
        own_prefix: str = tasks.get("summarization", {}).get("prefix", "")
        instruction = f"{profile(language).prompts.summarize}\n\n"
        self._prefix = instruction if self._model.chat else own_prefix

    def summaries(self, text: str, passages: Sequence[Span]) -> list[tuple[Span, str]]:
        """Stretches of whole passages, each with its summary."""
        limit = min(_CHUNK_TOKENS, self._model.prompt_limit(_DECODING))
        chunks: list[Span] = []
        for start, end in passages:
            if (
                chunks
                and self._model.count_tokens(self._prefix + text[chunks[-1][0] : end]) <= limit
            ):
                start = chunks.pop()[0]
            chunks.append((start, end))
        prompts = [self._prefix + text[start:end] for start, end in chunks]
        summaries = []
        for outcome in self._model.generate(prompts, _DECODING):
            if isinstance(outcome, PromptError):
                raise PromptError(f"it cannot be summarised: {outcome}")
            summaries.append(outcome[0].text)
        return list(zip(chunks, summaries, strict=True))
