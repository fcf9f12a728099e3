"""From an input to the text that a model is given."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from qgeval.errors import QgevalError
from qgeval.languages import profile
from qgeval.specs import formats
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.tables.records import Input
from qgeval.text import arabic
from qgeval.text.stopwords import remove_stop_words
from worker.generation.window import answer_span, widest
from worker.runtime.generator_types import Prompted, PromptError

# A trained model keeps these settings in its config.json, under this key.
CONFIG_KEY = "qgeval"
TRAINED_SETTINGS = ("format", "template", "normalize_arabic", "remove_stop_words")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Prompter:
    # The format's name, or "template".
    name: str
    template: str
    # For inputs that have no answer, where the format allows them.
    answerless_template: str | None
    language: Language
    separator: str
    normalize_arabic: bool
    remove_stop_words: bool
    # What a plain language model was taught to expect between a format and the question.
    cue: str = ""

    @property
    def output_label(self) -> str:
        """What models trained on this format write before the question."""
        return "question:" if self.name == "labelled" else ""

    def prompt(self, source: Input, fits: Callable[[str], bool]) -> str:
        """The prompt, with as much of the passage around the answer as `fits` allows."""
        return self.windowed(source, fits)[0]

    def windowed(self, source: Input, fits: Callable[[str], bool]) -> tuple[str, int]:
        """The same prompt, and how many characters of the passage it leaves out."""
        check_text(source.context, source.answer)
        template = self.template if source.answer.strip() else self.answerless_template
        if template is None:
            raise PromptError("the input has no answer, which this format needs")
        if source.answer_start is None and source.answer and _marks_answer(template):
            raise PromptError("the answer is not in the passage, so this format cannot mark it")
        start, end = answer_span(source)
        before, after = (
            self._prepare(side) for side in (source.context[:start], source.context[end:])
        )
        focus = self.normalized(source.context[start:end])
        fixed = {"answer": self.normalized(source.answer), "sep": self.separator}
        fixed |= column_values(source, template)

        def render(left: str, right: str) -> str:
            values = {"before": left, "after": right, "context": left + focus + right}
            return formats.fill(template, fixed | values)

        left, right = widest(before, after, lambda left, right: fits(render(left, right)))
        return render(left, right), len(before) + len(after) - len(left) - len(right)

    def normalized(self, text: str) -> str:
        return arabic.normalize(arabic.clean(text)) if self.normalize_arabic else text

    def _prepare(self, passage: str) -> str:
        if self.remove_stop_words:
            passage = remove_stop_words(passage, self.language)
        return self.normalized(passage)


def choose_prompter(
    settings: GenerationSettings, model: Prompted, language: Language, *, cue: str | None = None
) -> Prompter:
    """The user's choice; else what the model was trained on; else an instruction.

    `cue` replaces the model's own. A template gets none, since it ends as its writer chose.
    """
    if cue is None:
        cue = str(model.config.get(CONFIG_KEY, {}).get("cue", ""))
    chosen = settings
    if settings.format == "auto" and not settings.template:
        chosen = _trained_settings(settings.model, model)
    name = chosen.format
    if name == "auto":
        name = _lmqg_format(model) or formats.known_format(settings.model) or "instruction"
    answerless: str | None = None
    if chosen.template:
        template, cue = chosen.template, ""
        if "answer" not in formats.placeholders(template) and not _marks_answer(template):
            answerless = template
    elif name == "instruction":
        prompts = profile(language).prompts
        ending = f" {prompts.reply_briefly}" if model.chat and settings.reply == "question" else ""
        template = prompts.with_answer + ending + cue
        answerless = prompts.without_answer + ending + cue
    else:
        template = formats.TEMPLATES[name] + cue
    return Prompter(
        name="template" if chosen.template else name,
        template=template,
        answerless_template=answerless,
        language=language,
        separator=model.separator,
        normalize_arabic=settings.normalize_arabic or chosen.normalize_arabic,
        remove_stop_words=settings.remove_stop_words or chosen.remove_stop_words,
        cue=cue,
    )


def column_values(source: Input, template: str) -> dict[str, str]:
    """The input's cell for each of the template's placeholders that names a column."""
    cells = {formats.column_key(name): text for name, text in source.columns.items()}
    values = {}
    for name in formats.named_columns(template):
        values[name] = cells.get(formats.column_key(name), "")
        if not values[name].strip():
            raise PromptError(f"the input has no {name}, which the prompt needs")
    return values


def check_text(passage: str, answer: str = "") -> None:
    if not passage.strip():
        raise PromptError("the passage is empty")
    if _SURROGATE.search(passage) or _SURROGATE.search(answer):
        raise PromptError("the text is not valid Unicode")


def _lmqg_format(model: Prompted) -> formats.FormatName | None:
    """lmqg stores whether it trained a model with the task's prefix."""
    if "add_prefix" not in model.config:
        return None
    return "highlight" if model.config["add_prefix"] else "highlight_plain"


def _trained_settings(name: str, model: Prompted) -> GenerationSettings:
    stored = model.config.get(CONFIG_KEY, {})
    values = {key: stored[key] for key in TRAINED_SETTINGS if key in stored}
    try:
        return GenerationSettings.parse({"model": name, **values})
    except QgevalError as error:
        raise QgevalError(f"The input format stored with {name} is invalid. {error}") from None


def _marks_answer(template: str) -> bool:
    return bool({"before", "after"} & formats.placeholders(template))
