"""A family is the metrics that one pass over a case gives together."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from qgeval.languages import profile
from qgeval.signatures import versions
from qgeval.specs.base import Language
from qgeval.specs.metrics import METRICS, Case, MetricSpec, Need, Role
from qgeval.specs.scoring import ScoringSettings
from qgeval.tables.records import Item
from qgeval.text.scripts import wrong_language
from worker.metrics.cases import case_of
from worker.runtime.hub import fetch
from worker.runtime.vocabulary import covers

# Each column's value, or the reason why it has none.
Result = Mapping[str, float | str]

TOO_LONG = "the question is too long for the model"


class Family(ABC):
    """A family must be cheap to build: models are loaded in `compute`."""

    # Whether results are worth storing.
    costly = False
    # Cases computed at a time: the most that an interruption loses.
    step = 4096

    def __init__(self, specs: Mapping[str, MetricSpec], language: Language) -> None:
        self.specs = specs
        self.language = language
        # The fields of a case that can change its result.
        self.reads: set[Need] = {need for spec in specs.values() for need in spec.needs}

    @abstractmethod
    def variant(self, column: str) -> str:
        """All that decides this column's values, other than its name and the language."""

    @abstractmethod
    def compute(self, cases: Sequence[Case]) -> Sequence[Result]:
        """A result for each case. Each has what at least one of the columns needs."""

    def case(self, item: Item) -> Case:
        return case_of(item, self.reads)

    def obstacle(self, case: Case) -> str:
        """Why no column of the family can score the case, if so."""
        problem = wrong_language(case.question, self.language)
        return problem and f"the question is {problem}"

    def signature(self, column: str) -> str:
        return f"{column}|lang:{self.language}|{self.variant(column)}|{versions('qgeval')}"


class ModelFamily(Family):
    """Every metric of one model. Those not asked for cost nothing more, and are stored too."""

    costly = True
    step = 256
    role: Role
    method: str
    precision = "float32"

    def __init__(self, settings: ScoringSettings) -> None:
        specs = {name: spec for name, spec in METRICS.items() if spec.role == self.role}
        super().__init__(specs, settings.language)
        self.checkpoint = fetch(settings.model(self.role))

    def variant(self, column: str) -> str:
        model = f"model:{self.checkpoint.signature}"
        return f"{model}|{self.method_of(column)}|{self.precision}|{versions('transformers')}"

    def method_of(self, column: str) -> str:
        return self.method

    def obstacle(self, case: Case) -> str:
        if not case.question and "reference" not in self.reads:
            return "the question is empty"
        if reason := super().obstacle(case):
            return reason
        if not self.reads_language():
            return f"the model {self.checkpoint.name} does not read {profile(self.language).name}"
        return ""

    def reads_language(self) -> bool:
        return covers(self.checkpoint, self.language)

    def all_missing(self, reason: str) -> Result:
        return dict.fromkeys(self.specs, reason)
