"""Metrics that are a language model's probability of the question, or of its answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import exp, expm1, inf, log
from statistics import fmean

from qgeval.specs.metrics import Case
from qgeval.text import aragpt2
from worker.metrics.family import TOO_LONG, ModelFamily, Result
from worker.runtime.likelihood import Seq2SeqModel, load_causal, load_seq2seq
from worker.runtime.replies import ReplyModel, load_replies
from worker.runtime.windows import window_spans

PROMPT = "Passage: {passage}\nWrite a question about this passage."
_READING = (
    'Read this and answer the question. If the question is unanswerable, say "unanswerable".\n\n'
)
_NO_ANSWER = "unanswerable"


class Fluency(ModelFamily):
    """Minus the perplexity, as in Xie et al. (2020)."""

    role = "language_model"

    def method_of(self, column: str) -> str:
        return "start-token:yes" + "|preprocess:aragpt2" * self._is_aragpt2

    @property
    def _is_aragpt2(self) -> bool:
        return "aragpt2" in self.checkpoint.name.lower()

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        model = load_causal(self.checkpoint)
        prepare = aragpt2.preprocess if self._is_aragpt2 else str
        texts = [model.tokens(prepare(case.question)) for case in cases]
        fitting = {i: text for i, text in enumerate(texts) if 0 < len(text) <= model.max_length}
        means = dict(zip(fitting, model.mean_log_probabilities([*fitting.values()]), strict=True))
        return [
            {"lm_fluency": -exp(-means[i]) if i in means else TOO_LONG} for i in range(len(cases))
        ]


class QuestionLikelihood(ModelFamily):
    """The question's mean log probability under the passage's most helpful window."""

    role = "likelihood"
    method = "prompt:1|windows:max"

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        model = load_seq2seq(self.checkpoint)
        by_passage: dict[str, dict[Case, list[int]]] = defaultdict(dict)
        for case in cases:
            if len(tokens := model.tokens(case.question, special=True)) <= model.max_length:
                by_passage[case.context][case] = tokens
        best: dict[Case, float] = {}
        before, _, after = PROMPT.partition("{passage}")
        for passage, questions in by_passage.items():
            for prompt in _prompts(model, before, passage, after):
                means = model.mean_log_probabilities(prompt, [*questions.values()])
                for case, mean in zip(questions, means, strict=True):
                    best[case] = max(best.get(case, -inf), mean)
        return [{"question_likelihood": best.get(case, TOO_LONG)} for case in cases]


class Answerer(ModelFamily):
    """A second reader, which writes its answer. Unlike the first, it needs no span."""

    role = "answerer"
    method = "prompt:1|windows:best"
    step = 64

    def compute(self, cases: Sequence[Case]) -> list[Result]:
        model = load_replies(self.checkpoint)
        asked = [
            (case, reply, prompt)
            for case in cases
            if len(model.tokenizer.tokenize(case.question, verbose=False)) <= model.max_length // 2
            for prompt in _prompts(model, _READING, case.context, f"\n\n{case.question}")
            for reply in filter(None, (_NO_ANSWER, case.answer))
        ]
        found = model.log_probabilities([(prompt, reply) for _, reply, prompt in asked])
        windows: dict[Case, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
        for (case, reply, _), tokens in zip(asked, found, strict=True):
            windows[case][reply].append(tokens)
        return [
            _answered(windows[case], case.answer) if case in windows else self.all_missing(TOO_LONG)
            for case in cases
        ]


def _answered(windows: Mapping[str, list[list[float]]], answer: str) -> Result:
    # float32 can round a sure refusal to a probability of 1.
    refused = min(-1e-7, *map(sum, windows[_NO_ANSWER]))
    result = {"answerable": log(-expm1(refused)) - refused}
    if answer:
        result["answer_likelihood"] = max(map(fmean, windows[answer]))
    return result


def _prompts(
    model: Seq2SeqModel | ReplyModel, before: str, passage: str, after: str
) -> list[list[int]]:
    """The three texts in a row, once for each window of the passage."""
    encoded = model.tokenizer(before + passage + after, return_offsets_mapping=True, verbose=False)
    inside = [
        place
        for place, (_, end) in enumerate(encoded["offset_mapping"])
        if len(before) < end <= len(before) + len(passage)
    ]
    ids = encoded["input_ids"]
    if len(ids) <= model.max_length:
        return [ids]
    head, body, tail = ids[: inside[0]], ids[inside[0] : inside[-1] + 1], ids[inside[-1] + 1 :]
    room = model.max_length - len(head) - len(tail)
    return [head + body[span] + tail for span in window_spans(len(body), room)]
