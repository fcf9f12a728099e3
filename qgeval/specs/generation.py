"""The settings of a system that generates questions. Forms and the API are built from these."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from qgeval.specs import formats
from qgeval.specs.base import ONE_OR_MANY, Language, Spec, SpecError
from qgeval.specs.formats import FormatName, Style, check_template
from qgeval.specs.operator import is_endpoint
from qgeval.specs.pipeline import PipelineSettings

MOST_EXAMPLES = 50


class PromptExample(Spec):
    """An input with a good question for it, which the model is shown before each input."""

    context: str = Field(min_length=1)
    answer: str = ""
    # Several make an example of a list.
    question: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(min_length=1)
    # Those that the template names, and `options`.
    columns: dict[str, str] = {}


class GenerationSettings(Spec):
    model: str = Field(
        min_length=1,
        title="Model",
        description="A Hugging Face name such as google/flan-t5-small, a model folder, or "
        "endpoint:NAME.",
    )
    format: Literal["auto", FormatName] = Field(
        default="auto",
        title="Input format",
        description="How the passage and answer are written for the model. By default, known and "
        "qgeval-trained models choose their own, and others get an instruction.",
    )
    template: str | None = Field(
        default=None,
        title="Prompt template",
        description="Your own prompt, in place of a format. Use {context} and {answer}; {before} "
        "and {after} are the passage on either side of the answer. Any other name in braces is a "
        "column of the inputs.",
    )
    system_message: str | None = Field(
        default=None,
        min_length=1,
        title="System message",
        description="What the model is told before every prompt, such as who its questions are "
        "for. A name in braces is a column of the inputs.",
    )
    examples: tuple[PromptExample, ...] = Field(
        default=(),
        max_length=MOST_EXAMPLES,
        title="Examples",
        description="A few inputs with good questions, which the model is shown before each input.",
    )
    reply: formats.ReplyKind = Field(
        default="question",
        title="Reply",
        description="What a chat model is asked for: one question, a list of questions, or "
        "multiple-choice questions with their options and answers in JSON.",
    )
    style: Style | None = Field(
        default=None,
        title="Question style",
        description="Make every question start with this word, in the language of the inputs.",
    )
    beams: int = Field(
        default=1,
        ge=1,
        le=32,
        title="Beams",
        description="1 is greedy decoding; 5 is usual for beam search.",
    )
    questions: int = Field(
        default=1,
        ge=1,
        le=32,
        title="Questions per input",
        description="More than one takes the best beams, that many samples, or a list that long.",
    )
    top_k: int | None = Field(
        default=None,
        ge=1,
        title="Top-k sampling",
        description="Sample among this many of the likeliest tokens, such as 50.",
    )
    top_p: float | None = Field(
        default=None,
        gt=0,
        le=1,
        title="Nucleus sampling",
        description="Sample among the likeliest tokens that hold this probability, such as 0.9.",
    )
    temperature: float = Field(
        default=1.0,
        ge=0.01,
        le=2,
        title="Temperature",
        description="For sampling: lower is more cautious, higher is more varied.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        title="Seed",
        description="For sampling and triples: the same seed gives the same questions.",
    )
    max_input_tokens: int | None = Field(
        default=None,
        ge=32,
        le=2**21,
        title="Longest prompt, in tokens",
        description="By default, the model's own limit. A longer passage is cut to a window around "
        "its answer, and its items are marked.",
    )
    max_question_tokens: int | None = Field(
        default=None,
        ge=4,
        le=8192,
        title="Longest reply, in tokens",
        description="By default, 96 for each question, and more for JSON or your own prompt. A "
        "question that is cut off here is dropped.",
    )
    max_thinking_tokens: int | None = Field(
        default=None,
        ge=0,
        le=131072,
        title="Longest thinking, in tokens",
        description="What a reasoning model may spend before its reply. By default, 8,192 at an "
        "endpoint and 2,048 for a local model.",
    )
    keep_cut_off: bool = Field(
        default=False,
        title="Keep questions that are cut off",
        description="Let them be scored and rated like the others, so that a model answers for "
        "running on. They are still marked.",
    )
    normalize_arabic: bool = Field(
        default=False,
        title="Clean and normalise Arabic",
        description="Remove diacritics and stray symbols, and unify letter forms, for the model "
        "only. Raters see the original.",
    )
    remove_stop_words: bool = Field(
        default=False,
        title="Remove stop words",
        description="From the passage that the model sees; never from the answer.",
    )
    postprocess: bool = Field(
        default=False,
        title="Tidy the questions",
        description="Tidy spaces, cut what follows the question mark, and add a missing one. This "
        "changes fluency ratings. The raw output is kept.",
    )
    precision: Literal["float32", "int8"] = Field(
        default="float32",
        title="Precision",
        description="int8 is faster, but changes many of the questions.",
    )
    phrases: int | None = Field(
        default=None,
        ge=0,
        le=32,
        title="Opening phrases per input",
        description="For a model trained as by Yue et al.: the most phrases, each of which gets a "
        "question. 5 by default. With 0, the model asks like any other.",
    )
    triples: int | None = Field(
        default=None,
        ge=1,
        le=100,
        title="Triples per input",
        description="For a model trained as by Liu et al.: how many sets of an answer, a clue and "
        "a style are drawn, each of which gets a question. 5 by default.",
    )
    min_entailment: float | None = Field(
        default=None,
        ge=0,
        le=1,
        title="Least entailment",
        description="For Liu et al.: how likely the sentence must be to entail the question with "
        "its answer. 0.05 by default; 0 turns the check off.",
    )
    min_answer_f1: float | None = Field(
        default=None,
        ge=0,
        le=1,
        title="Least F1 of the reader",
        description="For Liu et al.: how well a reader's answer must match. 0.9 by default; 0 "
        "turns the check off.",
    )
    entailment_model: str | None = Field(
        default=None,
        min_length=1,
        title="Entailment model",
        description="For Liu et al.: a classifier with a label named entailment. Leave empty for "
        "the language's default.",
    )
    answer_model: str | None = Field(
        default=None,
        min_length=1,
        title="Reader for the F1",
        description="For Liu et al.: an extractive reader. Leave empty for the language's default.",
    )
    pipeline: PipelineSettings | None = Field(
        default=None,
        title="Generate from documents",
        description="Find what to ask about in documents that have no answers marked.",
    )

    @property
    def samples(self) -> bool:
        return self.top_k is not None or self.top_p is not None

    def model_names(self, language: Language = "en") -> list[str]:
        """Every model that this system loads."""
        names = [self.model, self.entailment_model or "", self.answer_model or ""]
        if self.pipeline:
            names += [self.pipeline.summarizer or "", *self.pipeline.models(language).values()]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def columns(self) -> dict[str, str]:
        """The inputs' columns that the prompt names, each with the setting that names it."""
        texts = {"system_message": self.system_message, "template": self.template}
        return {
            name: setting
            for setting, text in texts.items()
            for name in formats.named_columns(text or "")
        }

    def check_columns(self, present: Collection[str]) -> None:
        """Refuse a placeholder that names none of the columns that the inputs have."""
        keys = set(map(formats.column_key, present))
        for name, setting in self.columns.items():
            if formats.column_key(name) not in keys:
                own = ("context", "answer") if setting == "template" else ()
                known = ", ".join(f"{{{column}}}" for column in (*own, *sorted(keys)))
                raise SpecError({setting: f"The inputs have no column {{{name}}}. Use {known}."})

    @field_validator("system_message")
    @classmethod
    def _usable_message(cls, message: str | None) -> str | None:
        if message is None:
            return None
        if used := sorted(formats.placeholders(message) & set(formats.PLACEHOLDERS)):
            raise ValueError(f"Put {{{used[0]}}} in the template, not in the system message.")
        return message.replace("\r\n", "\n")

    @field_validator("template")
    @classmethod
    def _usable_template(cls, template: str | None) -> str | None:
        if template is None:
            return None
        check_template(template)
        # Browsers send CRLF, which some tokenisers read as a different prompt.
        return template.replace("\r\n", "\n")

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        remote = is_endpoint(self.model)
        single = self.reply == "question"
        conflicts = {
            "A list or JSON needs the instruction format, or a template.": (
                not single and self.format not in ("auto", "instruction")
            ),
            "A style needs replies of one question. Ask for it in a template instead.": (
                not single and self.style
            ),
            "A list needs its length: ask for 2 questions or more.": (
                self.reply == "list" and self.questions == 1 and not self.template
            ),
            "Questions from documents cannot have options. Choose another reply than JSON.": (
                self.reply == "json" and self.pipeline
            ),
            "Give a format or a template, not both.": self.template and self.format != "auto",
            "Choose beam search or sampling, not both.": self.samples and self.beams > 1,
            f"{self.questions} questions per input need as many beams. Add beams, sample, or ask "
            "a chat model to reply with a list.": (
                single and not self.samples and self.questions > self.beams
            ),
            "A temperature needs sampling: set top_k or top_p.": (
                not self.samples and self.temperature != 1
            ),
            "Sampling runs in float32 only. Choose that precision.": self.samples
            and self.precision != "float32",
            "An endpoint has no beams or top_k. Leave them unset, or sample with top_p.": (
                remote and (self.beams > 1 or self.top_k is not None)
            ),
            "An endpoint chooses its own precision. Leave the precision unset.": remote
            and self.precision != "float32",
        }
        if problems := [message for message, applies in conflicts.items() if applies]:
            raise ValueError(" ".join(problems))
        return self
