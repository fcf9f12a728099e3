"""The parts of a score's signature that name packages and models."""

import re
from functools import cache
from importlib.metadata import version
from typing import Literal, get_args

Package = Literal["qgeval", "transformers", "sacrebleu", "nltk", "snowballstemmer"]


_VERSION = re.compile(rf"\b({'|'.join(get_args(Package))}):[^|]*")


_MODEL = re.compile(r"\bmodel:[^|]*@([^|]*)")


_version = cache(version)


def versions(*packages: Package) -> str:
    return "|".join(f"{package}:{_version(package)}" for package in packages)


def definition(signature: str) -> str:
    """Without what can change while the scores stay: packages' versions, and a model's name."""
    return _MODEL.sub(r"model:\1", _VERSION.sub(r"\1", signature))


def tools(signature: str) -> list[str]:
    """The models and the packages' versions that a signature names."""
    return [found[0] for pattern in (_MODEL, _VERSION) for found in pattern.finditer(signature)]
