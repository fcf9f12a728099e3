"""What the operator lets a server reach beyond the model hub: model folders and endpoints."""

import json
import os
import re
from math import ceil
from pathlib import Path
from typing import Any

from pydantic import Field, HttpUrl, SecretStr, field_validator

from qgeval.errors import QgevalError
from qgeval.specs.base import Spec, SpecError

ENDPOINT_PREFIX = "endpoint:"
_ENDPOINT_URL = re.compile(r"QGEVAL_ENDPOINT_([A-Z0-9_]+)_URL")
_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", re.ASCII)


class Endpoint(Spec):
    """An OpenAI-compatible service. Prices are for a million tokens."""

    name: str
    url: HttpUrl
    model: str
    key: SecretStr | None = None
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    concurrency: int = Field(default=4, ge=1)
    # What a reasoning model may spend on its thoughts, besides its reply.
    thinking_tokens: int = Field(default=8192, ge=0)
    # Needed only for a service that cuts a long prompt instead of refusing it.
    context_tokens: int | None = Field(default=None, ge=1)
    # Further fields of every request. A null removes one of qgeval's.
    extra: dict[str, Any] = {}

    @field_validator("extra", mode="before")
    @classmethod
    def _json_object(cls, text: Any) -> Any:
        try:
            fields = json.loads(text) if isinstance(text, str) else text
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise ValueError('Give a JSON object, such as {"reasoning_effort": "low"}.')
        if fixed := sorted(fields.keys() & {"model", "messages", "stream", "n"}):
            raise ValueError(f"Leave out {fixed[0]}, which qgeval sets.")
        return fields

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password:
            raise ValueError("Addresses appear in logs, so give the credential as the key.")
        return url

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        # An HTTP library would quote a malformed header in its error.
        if key and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("Copy the key again. It must be ASCII characters, without spaces.")
        return key


def estimate_tokens(text: str) -> int:
    """Four bytes to a token, since a service's tokeniser is not known."""
    return ceil(len(text.encode()) / 4)


def is_endpoint(name: str) -> bool:
    return name.startswith(ENDPOINT_PREFIX)


def endpoint_names() -> list[str]:
    """The model names, such as `endpoint:lab`, of the endpoints that the operator has set up."""
    found = (_ENDPOINT_URL.fullmatch(key) for key, value in os.environ.items() if value)
    return sorted(ENDPOINT_PREFIX + match[1].lower() for match in found if match)


def endpoint(name: str) -> Endpoint:
    """The settings behind a model name such as `endpoint:lab`."""
    if name not in endpoint_names():
        listed = ", ".join(endpoint_names()) or "none"
        raise QgevalError(f"The operator has not set up {name}. Endpoints here: {listed}.")
    prefix = f"QGEVAL_ENDPOINT_{name.removeprefix(ENDPOINT_PREFIX).upper()}_"
    values = {
        key: os.environ.get(prefix + key.upper(), "").strip() for key in Endpoint.model_fields
    }
    try:
        return Endpoint.parse({key: text for key, text in values.items() if text} | {"name": name})
    except SpecError as error:
        problems = {prefix + key.upper(): text for key, text in error.problems.items()}
        raise SpecError(problems) from None


def model_folders() -> list[Path]:
    """Folders that are a model, or that hold models."""
    listed = os.environ.get("QGEVAL_MODEL_FOLDERS", "").split(os.pathsep)
    return [Path(folder).resolve() for folder in listed if folder]


def check_model_name(name: str) -> None:
    """Refuse a researcher's model name unless it is on the hub or the operator listed it.

    Call this again where the model is loaded: whether a name is also a relative path depends on
    the working directory.
    """
    if is_endpoint(name):
        endpoint(name)
    elif not (_is_hub_name(name) or _is_listed_folder(name)):
        raise QgevalError(
            f"{name!r} is not a Hugging Face model name (such as google/flan-t5-small), nor a "
            "folder or endpoint that the operator has listed."
        )


def _is_hub_name(name: str) -> bool:
    # Loaders prefer a folder of the same name to the hub.
    return bool(_HUB_NAME.fullmatch(name)) and ".." not in name and not Path(name).exists()


def _is_listed_folder(name: str) -> bool:
    try:
        path = Path(name).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        return False
    return path.is_dir() and any(path.is_relative_to(folder) for folder in model_folders())
