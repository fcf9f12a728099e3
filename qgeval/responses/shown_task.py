"""The texts of one task, as a rater's page shows them."""

from typing import NamedTuple

from typing_extensions import TypedDict

# Shown wherever items have them. Here `context` holds the passages after the first.
FURTHER_PASSAGES, HISTORY, OPTIONS = "context", "history", "options"
# A field that only compared questions have, where their answers differ.
OWN_ANSWER = "answer"


class Output(TypedDict):
    question: str
    # The texts of each further field that is shown, such as one for each answer option.
    fields: dict[str, list[str]]


class ShownTask(NamedTuple):
    # The passage and the answer are empty if the item has none, or if they are hidden.
    passage: str
    answer: str
    answer_start: int | None
    outputs: list[Output]

    @property
    def question(self) -> str:
        return self.outputs[0]["question"]

    @property
    def options(self) -> list[str]:
        return self.outputs[0]["fields"].get(OPTIONS, [])

    @property
    def shared_fields(self) -> dict[str, list[str]]:
        """The further fields that are the same for all its questions."""
        shared = self.outputs[0]["fields"]
        for output in self.outputs[1:]:
            own = output["fields"]
            shared = {name: texts for name, texts in shared.items() if own.get(name) == texts}
        return shared
