"""A language model that rates one of a study's criteria."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from qgeval.judging import REPLY_TOKENS, judge_prompt, read_rating
from qgeval.languages import profile
from qgeval.responses.scale import ScaleCriterion
from qgeval.signatures import versions
from qgeval.specs import operator
from qgeval.specs.metrics import METRICS, Case, Need
from qgeval.specs.scoring import ScoringSettings, judge_column
from qgeval.tables.records import Input
from worker.generation.window import window_passage
from worker.metrics.family import TOO_LONG, Family, Result
from worker.runtime.generator import load_text_model
from worker.runtime.generator_types import Decoding, Outcome, PromptError, TextModel
from worker.runtime.hub import fetch
from worker.runtime.vocabulary import covers

_GREEDY = Decoding(max_tokens=REPLY_TOKENS)
# T5 and endpoints state no limit of their own.
_MOST_TOKENS = 4096


class Judge(Family):
    costly = True
    step = 32

    def __init__(self, settings: ScoringSettings, criterion: ScaleCriterion) -> None:
        self._name, self._criterion = settings.judge, criterion
        self._column = judge_column(criterion)
        shown: set[Need] = {"passage", "answer"}
        shown -= set(criterion.hides)
        needs = tuple(sorted(shown if criterion.needs_answer else shown - {"answer"}))
        spec = replace(METRICS["judge"], needs=needs, range=(criterion.low, criterion.high))
        super().__init__({self._column: spec}, settings.language)
        self.reads = shown
        self._checkpoint = None if operator.is_endpoint(self._name) else fetch(self._name)

    def variant(self, column: str) -> str:
        if self._checkpoint:
            model = f"model:{self._checkpoint.signature}|float32|{versions('transformers')}"
        else:
            model = load_text_model(self._name).signature
        wording = judge_prompt(self._criterion, "question", "passage", "answer")
        digest = hashlib.sha256(wording.encode()).hexdigest()[:12]
        return f"model-labelled|{model}|prompt:{digest}|greedy"

    def obstacle(self, case: Case) -> str:
        if self._checkpoint and not covers(self._checkpoint, self.language):
            return f"the model {self._checkpoint.name} does not read {profile(self.language).name}"
        return super().obstacle(case) if case.question else "the question is empty"

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        model = load_text_model(self._name)
        prompts = {case: prompt for case in cases if (prompt := self._prompt(case, model))}
        replies = dict(zip(prompts, model.generate([*prompts.values()], _GREEDY), strict=True))
        return [
            {self._column: self._rating(replies[case]) if case in replies else TOO_LONG}
            for case in cases
        ]

    def _prompt(self, case: Case, model: TextModel) -> str | None:
        """With as much of the passage as fits, around the answer or else the question's words."""

        def render(passage: str) -> str:
            return judge_prompt(self._criterion, case.question, passage, case.answer)

        limit = min(model.prompt_limit(_GREEDY), _MOST_TOKENS)

        def fits(passage: str) -> bool:
            return model.count_tokens(render(passage)) <= limit

        if fits(case.context):
            return render(case.context)
        focus = Input("", case.context, case.answer or case.question, case.answer_start)
        try:
            return render(window_passage(focus, fits))
        except PromptError:
            return None

    def _rating(self, outcome: Outcome) -> float | str:
        if isinstance(outcome, PromptError):
            return str(outcome)
        rating = read_rating(outcome[0].text, self._criterion)
        return "the judge's reply was not a point of the scale" if rating is None else rating
