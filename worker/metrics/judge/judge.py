"""From items to a judge's answers, and from those to a score for each item."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import NamedTuple

from qgeval.judging.options import options_of
from qgeval.judging.prompts import judge_prompt
from qgeval.judging.requests import Request, Rivals, criterion_groups, requests_about
from qgeval.progress import Progress
from qgeval.responses.comparing import TIE, WIN
from qgeval.responses.criterion import Criterion
from qgeval.responses.shown_task import Output, ShownTask
from qgeval.signatures import versions
from qgeval.specs import operator
from qgeval.specs.judge import judge_column, scale_signature
from qgeval.specs.manifest import MetricInfo
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.judge_answers import NEITHER_WINS, JudgeAnswer
from qgeval.tables.records import Item, Reason
from qgeval.text.scripts import wrong_language
from worker.metrics.judge.local import LocalJudge
from worker.metrics.judge.remote import RemoteJudge
from worker.metrics.judge.verdicts import Declined, JudgeModel, Verdict
from worker.metrics.results import Score
from worker.runtime.endpoint_trial import reason_to_stop, trial_places

PASSAGE_CUT = "the passage was cut to fit the judge"
NOT_ASKED = "not asked, as the judge failed on all of a sample"


class Judged(NamedTuple):
    # For each column but those of choices, a score for each item.
    scores: dict[str, list[Score]]
    # For each item.
    answers: list[list[JudgeAnswer]]


class Judge:
    def __init__(self, settings: ScoringSettings, rivals: Rivals, *, cache: bool) -> None:
        self._settings, self._rivals = settings, rivals
        self._model: JudgeModel
        if operator.is_endpoint(settings.judge):
            self._model = RemoteJudge(settings)
        else:
            self._model = LocalJudge(settings, cache=cache)
        self.infos = {judge_column(one): self._info(one) for one in settings.criteria}
        # Whether it left requests unasked, since all of its trial failed.
        self.gave_up = False
        # Of the verdicts that it was asked for, by why they have no response. Empty if they do.
        self._notes: Counter[str] = Counter()

    @property
    def failure(self) -> str:
        """A message if the judge has been asked, and has never given an answer."""
        if not self._notes or self._notes[""]:
            return ""
        [(reason, _)] = self._notes.most_common(1)
        return f"The judge gave no usable answer, as {reason.rstrip('.')}."

    @property
    def unweighted(self) -> list[str]:
        """The columns that were to be weighted by probabilities, and cannot be."""
        amounts = [one for one in self._settings.criteria if one.level != "nominal"]
        plain = [judge_column(one) for one in amounts if not self._model.is_weighted(one)]
        return plain if self._settings.judge_weighted else []

    def judge(self, items: Sequence[Item], progress: Progress | None = None) -> Judged:
        asked = [[(one, self._digest(one)) for one in self._requests(item)] for item in items]
        distinct = {key: one for own in asked for one, key in own if not one.obstacle}
        verdicts: dict[bytes, list[Verdict]] = {}
        for step in self._ask(distinct):
            verdicts |= step
            if progress:
                progress(len(items) * len(verdicts) // len(distinct), len(items))
        columns = [name for name in self.infos if name in self._settings.columns]
        judged = Judged({column: [] for column in columns}, [])
        for item, own in zip(items, asked, strict=True):
            answers: list[JudgeAnswer] = []
            by_column = defaultdict(list)
            for request, key in own:
                found = _unasked(request) if request.obstacle else verdicts[key]
                for criterion, verdict in zip(request.criteria, found, strict=True):
                    by_column[judge_column(criterion)].append(verdict)
                    if request.items[0] is item:
                        answers.append(_answer(request, criterion, verdict))
            judged.answers.append(answers)
            for column in columns:
                judged.scores[column].append(_score(by_column[column]))
        return judged

    def _requests(self, item: Item) -> Iterator[Request]:
        problem = wrong_language(item.question, self._settings.language)
        obstacle = self._model.obstacle() or (problem and f"the question is {problem}")
        for request in requests_about(item, self._settings, self._rivals):
            yield replace(request, obstacle=request.obstacle or obstacle)

    def _digest(self, request: Request) -> bytes:
        """Equal for requests that need be sent only once. Whole prompts would fill the memory."""
        prompt = judge_prompt(request.task, request.criteria, self._settings)
        names = [criterion.name for criterion in request.criteria]
        return hashlib.sha256(f"{names}{prompt}".encode()).digest()

    def _ask(self, requests: dict[bytes, Request]) -> Iterator[dict[bytes, list[Verdict]]]:
        """A step at a time. Neighbours share a passage and a criterion, which are read once."""
        model, rest = self._model, requests
        has_answered = self._notes[""] > 0
        if isinstance(model, RemoteJudge) and requests and not has_answered:
            places = trial_places(len(requests))
            sample = [key for place, key in enumerate(requests) if place in places]
            tried = self._verdicts(sample, requests)
            yield tried
            rest = {key: one for key, one in requests.items() if key not in tried}
            stored = (model.ask([one], stored_only=True)[0] for one in rest.values())
            if rest and reason_to_stop(map(_fault, tried.values()), map(_fault, stored)):
                self.gave_up = True
                yield {key: [Verdict(note=NOT_ASKED)] * len(rest[key].criteria) for key in rest}
                return
        keys = sorted(rest, key=lambda key: _shared_part(rest[key]))
        for start in range(0, len(keys), self._model.step):
            yield self._verdicts(keys[start : start + self._model.step], rest)

    def _verdicts(
        self, keys: Sequence[bytes], requests: dict[bytes, Request]
    ) -> dict[bytes, list[Verdict]]:
        found = self._model.ask([requests[key] for key in keys])
        self._notes.update(verdict.note for verdicts in found for verdict in verdicts)
        return dict(zip(keys, found, strict=True))

    def _info(self, criterion: Criterion) -> MetricInfo:
        settings = self._settings
        (group,) = (group for group in criterion_groups(settings) if criterion in group)
        parts = [
            judge_column(criterion),
            f"lang:{settings.language}",
            "model-labelled",
            scale_signature(criterion),
            self._model.signature(criterion),
            f"prompt:{_short_digest(self._wording(group))}",
            "weighted" if self._model.is_weighted(criterion) else "greedy",
            "unweighted" * (judge_column(criterion) in self.unweighted),
            "rationale" * settings.judge_rationale,
            "together" * (len(group) > 1),
            # A share of wins depends on who the rivals were.
            f"both-orders|systems:{_short_digest(self._rivals.systems)}" * settings.judge_pairs,
            versions("qgeval"),
        ]
        return MetricInfo(signature="|".join(filter(None, parts)), model_labelled=True)

    def _wording(self, criteria: Sequence[Criterion]) -> list[object]:
        """All that decides a prompt and its reading, other than the item."""
        outputs = [Output(question="question", fields={})] * (1 + self._settings.judge_pairs)
        prompt = judge_prompt(
            ShownTask("passage", "answer", None, outputs), criteria, self._settings
        )
        asked = [(sorted(one.hides), one.needs_answer, options_of(one)) for one in criteria]
        return [prompt, asked, self._settings.judge_show]


def _fault(verdicts: Sequence[Verdict]) -> str:
    is_faultless = any(one.response or isinstance(one, Declined) for one in verdicts)
    return "" if is_faultless else verdicts[0].note


def _shared_part(request: Request) -> tuple[str, str]:
    return request.task.passage, request.criteria[0].name


def _short_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _unasked(request: Request) -> list[Verdict]:
    verdict = Verdict(note=request.obstacle)
    if request.obstacle == Reason.IDENTICAL:
        verdict = replace(verdict, response=NEITHER_WINS, value=TIE)
    return [verdict] * len(request.criteria)


def _answer(request: Request, criterion: Criterion, verdict: Verdict) -> JudgeAnswer:
    other = request.items[1].system if len(request.items) > 1 else ""
    return JudgeAnswer(judge_column(criterion), criterion.name, other, **asdict(verdict))


def _score(verdicts: Sequence[Verdict]) -> Score:
    """Of an item's verdicts on one criterion: a single one, or two for each of its rivals."""
    values = [verdicts[0].value] if len(verdicts) == 1 else _wins(verdicts)
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        # A share of wins against only some of the rivals would not compare with the others'.
        return Score(None, next(one.note for one in verdicts if one.value is None))
    return Score(fmean(known), PASSAGE_CUT * any(one.passage_cut for one in verdicts))


def _wins(verdicts: Sequence[Verdict]) -> list[float | None]:
    """The item stands first in every other comparison, and second in the rest."""
    as_first = [one.value for one in verdicts[::2]]
    as_second = [None if one.value is None else WIN - one.value for one in verdicts[1::2]]
    return as_first + as_second
