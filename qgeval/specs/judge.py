"""How a model judge is asked."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import Field, field_validator

from qgeval.errors import QgevalError
from qgeval.responses.criterion import Criterion
from qgeval.responses.kinds import DEFAULT_KIND
from qgeval.responses.numeric import NumericCriterion
from qgeval.specs.base import ONE_OR_MANY, Spec
from qgeval.specs.criteria import PROTOCOLS, expand
from qgeval.specs.study_tasks import RATING

JUDGED_KINDS = ("scale", "slider", "choice", "pairwise")
# Other braces, such as those of an example in JSON, stay as they are.
PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")
ABOUT_ONE_CRITERION = ("title", "definition", "scale")
_PLACEHOLDERS = ("passage", "context", "answer", "question", "criterion", *ABOUT_ONE_CRITERION)
_LONGEST_TEXT = 20_000


class JudgeSettings(Spec):
    judge: str = Field("", title="Judge", description="A Hugging Face name, or endpoint:NAME.")
    judge_pairs: bool = Field(
        False,
        title="Compare the systems' questions in pairs",
        description="Each pair is judged in both orders. A study that compares always does this.",
    )
    judge_rationale: bool = Field(False, title="Ask for a reason with each answer")
    judge_weighted: bool = Field(
        False,
        title="Weight scores by the model's probabilities",
        description="As in G-Eval. Scores then fall between the points of the scale.",
    )
    judge_together: bool = Field(
        False,
        title="Ask about all criteria in one request",
        description="For an endpoint. It costs less, but one criterion may sway another.",
    )
    judge_prompt: str = Field(
        "",
        max_length=_LONGEST_TEXT,
        title="Your own prompt",
        description="Optional. Write {passage}, {answer}, {question} and {criterion} where they "
        "belong. qgeval adds a line that says how to reply.",
    )
    # A study lends these two, so that the judge sees what its raters see.
    judge_instructions: str = Field("", max_length=_LONGEST_TEXT)
    judge_show: Annotated[tuple[str, ...], ONE_OR_MANY] = Field((), max_length=20)

    @field_validator("judge_prompt")
    @classmethod
    def _check_prompt(cls, template: str) -> str:
        # A browser and a file must give one signature.
        template = template.replace("\r\n", "\n").strip()
        used = PLACEHOLDER.findall(template)
        if unknown := [name for name in used if name not in _PLACEHOLDERS]:
            known = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
            raise ValueError(f"{{{unknown[0]}}} stands for nothing. Choose from {known}")
        if template and "question" not in used:
            raise ValueError("the judge would not see the question. Write {question} in the prompt")
        return template


def judge_column(criterion: Criterion) -> str:
    """A share of wins must not pass for a rating, so its name differs."""
    return f"judge_{criterion.name}{'_wins' if criterion.kind == 'pairwise' else ''}"


def scale_signature(criterion: Criterion) -> str:
    """The part of a judge's signature that names the scale on which it rated, if any."""
    if not isinstance(criterion, NumericCriterion):
        return ""
    low, high = criterion.bounds
    return f"scale:{low}-{high}"


def signed_scale(signature: str) -> tuple[int, int] | None:
    found = re.search(r"\|scale:(\d+)-(\d+)\|", signature)
    return (int(found[1]), int(found[2])) if found else None


def settings_from_study(study: Mapping[str, Any]) -> dict[str, Any]:
    """What a judge needs to see and be asked what the study's raters are."""
    entries = study.get("criteria") or PROTOCOLS[study.get("protocol", "standard")]
    compares = study.get("task", RATING) != RATING
    criteria = [entry for entry in entries if compares or _kind(entry) in JUDGED_KINDS]
    if not criteria:
        raise QgevalError("The study has no scale, slider or choice, which a judge needs.")
    return {
        "criteria": criteria,
        "judge_show": study.get("show") or (),
        "judge_instructions": (study.get("wording") or {}).get("instructions", ""),
        **({"judge_pairs": True} if compares else {}),
    }


def with_files_read(values: Mapping[str, Any]) -> dict[str, Any]:
    """For the command and Python, where `criteria` and `judge_prompt` may name files."""
    settings = dict(values)
    prompt, criteria = values.get("judge_prompt"), values.get("criteria", ())
    settings["judge_prompt"] = _read_prompt(prompt) if isinstance(prompt, Path) else prompt or ""
    if isinstance(criteria, str | Path) and str(criteria).lower().endswith((".yaml", ".yml")):
        settings |= _read_study(Path(criteria))
    elif isinstance(criteria, str):
        settings["criteria"] = criteria.replace(",", " ").split()
    return settings


def _read_study(path: Path) -> dict[str, Any]:
    try:
        return settings_from_study(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise QgevalError(f"{path} is not a readable study file ({error}).") from None


def _read_prompt(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise QgevalError(f"The prompt {path} cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise QgevalError(f"The prompt {path} is not plain text. Save it as UTF-8.") from None


def _kind(entry: Any) -> Any:
    return expand(entry, "en").get("kind", DEFAULT_KIND)
