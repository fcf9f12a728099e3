"""Settings for generating from documents without answers (Sankar and Dong, 2022)."""

from typing import Literal

from pydantic import Field

from qgeval.languages import folder_of, profile
from qgeval.specs.base import Language, Spec, SpecError

Role = Literal["reader", "embedding", "toxicity", "entity"]


def _default(role: Role) -> str:
    return f"Leave empty for the language's default; in English, {profile('en').models[role]}."


class PipelineSettings(Spec):
    coreference: bool = Field(
        default=True,
        title="Resolve pronouns",
        description="Show the generator a name for each pronoun that is clear. English only.",
    )
    keyphrases: bool = Field(
        default=True,
        title="Ask about keyphrases",
        description="A question for every keyphrase and sentence pair. Off: one for each sentence.",
    )
    keyphrases_per_document: int = Field(
        default=10,
        ge=1,
        le=1000,
        title="Keyphrases per document",
        description="More keyphrases give more questions, on less central topics.",
    )
    reader: bool = Field(
        default=True,
        title="Check answerability",
        description="A reader drops the questions that it cannot answer, and answers the rest.",
    )
    toxicity_filter: bool = Field(
        default=True,
        title="Filter toxicity",
        description="Drop a question when it or its answer is toxic.",
    )
    toxicity_threshold: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        title="Toxicity threshold",
        description="The probability of toxicity from which a question is dropped.",
    )
    deduplicate: bool = Field(
        default=True,
        title="Remove near-duplicates",
        description="Of a document's questions that mean the same, keep the first.",
    )
    duplicate_threshold: float = Field(
        default=0.9,
        gt=0,
        le=1,
        title="Duplicate threshold",
        description="The cosine similarity from which two questions count as the same.",
    )
    related_questions: int = Field(
        default=0,
        ge=0,
        le=20,
        title="Related questions per document",
        description="Also give each document up to this many questions from the other documents, "
        "about the people, places and organisations that it names.",
    )
    summarizer: str | None = Field(
        default=None,
        min_length=1,
        title="Summariser",
        description="For the summarise-then-generate baseline: a model such as "
        "facebook/bart-large-cnn. Questions then come from its summary.",
    )
    reader_model: str | None = Field(
        default=None,
        min_length=1,
        title="Reader model",
        description=f"An extractive reader, trained on SQuAD 2. {_default('reader')}",
    )
    embedding_model: str | None = Field(
        default=None,
        min_length=1,
        title="Embedding model",
        description=f"Ranks keyphrases and finds duplicates. {_default('embedding')}",
    )
    toxicity_model: str | None = Field(
        default=None,
        min_length=1,
        title="Toxicity model",
        description=f"A classifier with a label named toxic. {_default('toxicity')}",
    )
    entity_model: str | None = Field(
        default=None,
        min_length=1,
        title="Named entity model",
        description=f"Finds the names that link related questions. {_default('entity')}",
    )

    def resolves_pronouns(self, language: Language) -> bool:
        return self.coreference and folder_of(language) == "en"

    def models(self, language: Language) -> dict[Role, str]:
        """The models that the stages which are switched on need."""
        roles: tuple[tuple[Role, str | None, bool], ...] = (
            ("reader", self.reader_model, self.reader or self.resolves_pronouns(language)),
            ("embedding", self.embedding_model, self.keyphrases or self.deduplicate),
            ("toxicity", self.toxicity_model, self.toxicity_filter),
            ("entity", self.entity_model, self.related_questions > 0),
        )
        defaults = profile(language).models
        for role, chosen, needed in roles:
            if needed and not chosen and role not in defaults:
                problem = f"name a model, since there is no default for {profile(language).name}"
                raise SpecError({f"pipeline.{role}_model": problem})
        return {role: chosen or defaults[role] for role, chosen, needed in roles if needed}
