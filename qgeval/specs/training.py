"""The settings of a training run. Forms and the API are built from these."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, cast, get_args

from pydantic import Field, field_validator, model_validator

from qgeval.languages import profile
from qgeval.specs.base import Language, Spec, SpecError
from qgeval.specs.formats import FormatName
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.methods import Delimiter, Method, delimiter_before
from qgeval.specs.metrics import Role, find_metric
from qgeval.specs.reward_mix import weights_of
from qgeval.specs.scoring import ScoringSettings, split_names
from qgeval.specs.training_conflicts import conflicts
from qgeval.specs.training_presets import PRESETS, Preset

GeneratorObjective = Literal["teacher_forcing", "self_critical", "dpo", "biswas", "shared_bert"]
ClassifierObjective = Literal["c_rel", "ca_rel", "caq_rel", "qpp"]

OBJECTIVE_TITLES = {
    "teacher_forcing": "Teacher forcing",
    "self_critical": "Self-critical training",
    "dpo": "Direct preference optimisation (DPO)",
    "biswas": "Biswas et al.'s mixed objective",
    "shared_bert": "Shared BERT",
    "c_rel": "C-Rel classifier",
    "ca_rel": "CA-Rel classifier",
    "caq_rel": "CAQ-Rel classifier",
    "qpp": "QPP paraphrase classifier",
}

_RATES = {
    "teacher_forcing": 1e-4,
    "self_critical": 1e-5,
    "dpo": 1e-5,
    "biswas": 1e-4,
    "shared_bert": 5e-5,
}
_CLASSIFIER_RATE = 2e-5
_LORA_RATE_FACTOR = 10
_KL_WEIGHT = 0.1
PROMPT_SETTINGS = {"format", "template", "normalize_arabic", "remove_stop_words"}


class TrainingSettings(Spec):
    model: str = Field(
        min_length=1,
        title="Model to start from",
        description="A Hugging Face name or a model folder: the T5 family, BART, or a causal or "
        "chat model. Shared BERT and the classifiers start from a BERT.",
    )
    preset: Preset | None = Field(
        default=None,
        title="Preset",
        description="A paper's system. Its settings fill whatever you leave unset.",
    )
    objective: Literal[GeneratorObjective, ClassifierObjective] = Field(
        default="teacher_forcing",
        title="Objective",
        description="Teacher forcing imitates the references, self-critical training optimises a "
        "reward, and Biswas et al. do both. DPO learns from pairs of a chosen and a rejected "
        "question. Shared BERT makes a generator of a BERT. A classifier serves as a metric.",
    )
    reward: str | None = Field(
        default=None,
        title="Reward",
        description="For self-critical training: a metric such as qa_loss, or a mix such as "
        "qa_loss=0.7,bertscore=0.3. For a calibrated metric: calibrated, or one criterion as in "
        "calibrated_answerability.",
    )
    metrics: str | None = Field(
        default=None,
        title="Metrics to track",
        description="Measured on the validation inputs at each epoch, such as bleu4,rouge_l,"
        "qa_loss. They take no part in training.",
    )
    reward_models: dict[Role, str] = Field(
        default={},
        title="Reward models",
        description="Hub names or folders that replace the metrics' default models.",
    )
    judge: str | None = Field(
        default=None,
        title="Judge",
        description="For the metric judge: a model or endpoint:NAME. Its criteria are averaged.",
    )
    cross_entropy_weight: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        title="Share of cross-entropy",
        description="For self-critical training and DPO: this share of the loss imitates the "
        "references, or the chosen questions.",
    )
    kl_weight: float | None = Field(
        default=None,
        ge=0,
        le=100,
        title="KL penalty",
        description="For self-critical training: how firmly the model is held near the one that "
        "it started from. By default 0.1, and 0 with a paper's preset.",
    )
    beta: float = Field(
        default=0.1,
        gt=0,
        le=100,
        title="Beta",
        description="For DPO: a higher value holds the model nearer to the one it started from.",
    )
    gamma: float = Field(
        default=0.3,
        gt=0,
        title="Gamma",
        description="For Biswas et al.: the weight of QSS and of ANSS beside cross-entropy.",
    )
    format: Literal["auto", FormatName] = Field(
        default="auto",
        title="Input format",
        description="How the passage and answer are written for the model. By default, known and "
        "qgeval-trained models keep their own, and others get an instruction.",
    )
    template: str | None = Field(
        default=None,
        title="Prompt template",
        description="Your own prompt, in place of a format, as for generation.",
    )
    questions_per_line: Literal["one", "all"] | None = Field(
        default=None,
        title="Questions per line",
        description="For Lopez et al.: an example holds one question, which is the default, or all "
        "those of its passage.",
    )
    delimiter: Delimiter | None = Field(
        default=None,
        title="Delimiter",
        description="For Lopez et al.: what stands before each question. By default, its number.",
    )
    clue_model: str | None = Field(
        default=None,
        min_length=1,
        title="Embedding model for clues",
        description="For Liu et al.: finds related words. Leave empty for the language's default.",
    )
    normalize_arabic: bool = Field(
        default=False,
        title="Clean and normalise Arabic",
        description="In the passage and answer that the model sees.",
    )
    remove_stop_words: bool = Field(
        default=False,
        title="Remove stop words",
        description="From the passage that the model sees.",
    )
    max_input_tokens: int = Field(
        default=512,
        ge=32,
        le=16384,
        title="Longest input, in tokens",
        description="A longer passage is cut to a window around its answer.",
    )
    max_question_tokens: int = Field(
        default=96,
        ge=4,
        le=512,
        title="Longest question, in tokens",
        description="References are cut, and generation stops, here.",
    )
    lora: int | None = Field(
        default=None,
        ge=1,
        le=1024,
        title="LoRA rank",
        description="Train only small adapters of this rank, such as 16, which takes less memory.",
    )
    epochs: int = Field(
        default=3,
        ge=1,
        le=1000,
        title="Epochs",
        description="Passes over the training inputs. The best one on validation is kept.",
    )
    max_steps: int | None = Field(
        default=None,
        ge=1,
        title="Steps",
        description="Train for this many updates, in place of a number of epochs.",
    )
    batch_size: int = Field(
        default=8,
        ge=1,
        le=1024,
        title="Batch size",
        description="Examples held in memory at once.",
    )
    accumulation: int = Field(
        default=1,
        ge=1,
        le=1024,
        title="Gradient accumulation",
        description="Batches that make one update.",
    )
    learning_rate: float | None = Field(
        default=None,
        gt=0,
        le=1,
        title="Learning rate",
        description="AdamW's. By default 1e-4; 1e-5 for self-critical training and DPO, 5e-5 for "
        "shared BERT and 2e-5 for classifiers. With LoRA, ten times as much.",
    )
    adam_epsilon: float = Field(
        default=1e-8,
        gt=0,
        le=1,
        title="Adam's epsilon",
        description="Keeps AdamW's denominator above zero.",
    )
    precision: Literal["float32", "bf16", "fp16"] = Field(
        default="float32",
        title="Precision",
        description="Mixed precision is faster on recent hardware and changes the results. fp16 "
        "needs CUDA.",
    )
    seed: int = Field(
        default=0,
        ge=0,
        lt=2**31,
        title="Seed",
        description="For new weights, the order of examples, dropout and sampling.",
    )
    split_seed: int = Field(
        default=0,
        ge=0,
        title="Seed of the split",
        description="Keep it equal across runs that you compare. A trained model keeps its own.",
    )
    evaluation_size: int = Field(
        default=1000,
        ge=1,
        title="Held-out examples to evaluate",
        description="The validation and test figures use at most this many, drawn once.",
    )
    checkpoint_steps: int = Field(
        default=100,
        ge=1,
        title="Steps between checkpoints",
        description="The most work that a stopped run loses.",
    )

    @property
    def trains_generator(self) -> bool:
        return self.objective in get_args(GeneratorObjective)

    @property
    def method(self) -> Method | None:
        """The way of asking that the model learns, where it takes more than a prompt."""
        if self.preset == "lopez":
            return "lopez" if self.questions_per_line == "all" else None
        return self.preset if self.preset in ("liu", "yue") else None

    @property
    def line_delimiter(self) -> Delimiter:
        return self.delimiter or "natural_number"

    def clue_embedder(self, language: Language) -> str:
        return self.clue_model or profile(language).models["embedding"]

    @property
    def role(self) -> Role | None:
        """The metric role that the trained classifier fills."""
        return None if self.trains_generator else cast(Role, self.objective)

    @property
    def rate(self) -> float:
        usual = _RATES.get(self.objective, _CLASSIFIER_RATE)
        return self.learning_rate or (_LORA_RATE_FACTOR * usual if self.lora else usual)

    @property
    def kl_penalty(self) -> float:
        if self.kl_weight is not None:
            return self.kl_weight
        return _KL_WEIGHT if self.objective == "self_critical" and not self.preset else 0.0

    @property
    def teaches_format(self) -> bool:
        """The others must start from the very model that they will be compared with."""
        return self.objective not in ("self_critical", "dpo")

    @property
    def tracked_metrics(self) -> list[str]:
        """Without the reward's metrics, which are measured anyway."""
        return [name for name in split_names(self.metrics or "") if name not in self.reward_weights]

    @property
    def measured_metrics(self) -> list[str]:
        return [*self.reward_weights, *self.tracked_metrics]

    @property
    def reward_weights(self) -> dict[str, float]:
        """The metrics that are optimised. A positive weight favours a metric's better end."""
        if self.objective == "biswas":
            return {"qss": self.gamma, "anss": self.gamma}
        return weights_of(self.reward) if self.reward else {}

    @property
    def imitation_weight(self) -> float:
        """The weight of the references' cross-entropy in a generator's loss."""
        if self.objective == "dpo":
            return 0.0
        return self.cross_entropy_weight if self.objective == "self_critical" else 1.0

    def on_split(self, seed: int) -> Self:
        """With the split of the run that made the model, or the test would hold what it learned."""
        if "split_seed" in self.model_fields_set and self.split_seed != seed:
            problem = f"The model was trained with split_seed {seed}. Keep it, or leave it unset."
            raise SpecError({"split_seed": problem})
        return self.model_copy(update={"split_seed": seed})

    def generation(self) -> GenerationSettings:
        """The settings that decide the prompt."""
        values = self.model_dump(include={"model", *PROMPT_SETTINGS})
        if self.preset == "lopez":
            values["template"] = f"{{context}} {delimiter_before(1, self.line_delimiter)}"
        return GenerationSettings.parse(values)

    def scoring(self, language: Language, *also: str) -> ScoringSettings:
        """The settings that score the rewards, and the metrics in `also`."""
        return self.scoring_of((*self.reward_weights, *also), language)

    def scoring_of(self, metrics: Sequence[str], language: Language) -> ScoringSettings:
        values = {"language": language, "models": self.reward_models, "judge": self.judge or ""}
        return ScoringSettings.parse({"metrics": tuple(metrics), **values})

    def model_names(self, language: Language = "en") -> list[str]:
        """Every model that this run loads."""
        names = [self.model, self.judge, self.clue_model]
        for metric in self.measured_metrics:
            if role := find_metric(metric).role:
                names.append(self.scoring_of([metric], language).model(role))
        return list(dict.fromkeys(filter(None, names)))

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, values: Any) -> Any:
        if not isinstance(values, Mapping) or values.get("preset") not in get_args(Preset):
            return values
        given = {name: value for name, value in values.items() if value is not None}
        own_format = {"format": "auto"} if given.get("template") else {}
        return PRESETS[values["preset"]] | own_format | given

    @field_validator("reward")
    @classmethod
    def _readable_reward(cls, reward: str | None) -> str | None:
        return reward if reward and weights_of(reward) else None

    @field_validator("metrics")
    @classmethod
    def _known_metrics(cls, metrics: str | None) -> str | None:
        names = split_names(metrics or "")
        for name in names:
            find_metric(name)
        return ",".join(names) or None

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        prompted = self.model_dump(include=PROMPT_SETTINGS, exclude_defaults=True)
        if problems := list(conflicts(self, set(prompted))):
            raise ValueError(" ".join(problems))
        try:
            self.generation()
        except SpecError as error:
            raise ValueError(str(error)) from None
        return self
