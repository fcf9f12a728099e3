"""What models have written, kept on disk so that nothing is paid for or computed twice.

Each value is encrypted under its request, which is not stored. The file outlives projects, and
tells nothing to anyone who does not have the passage and the prompt already.
"""

import base64
import hashlib
import json
from collections.abc import Iterable
from typing import Any

from cryptography.fernet import Fernet

from worker.runtime.cache_table import CacheTable

FILE_NAME = "replies.sqlite3"
_TABLE = CacheTable(FILE_NAME, "store of replies")


def load(request: Any) -> Any:
    """The value that was saved for this request, or None."""
    key = _digest("key", request)
    stored = _TABLE.load([key]).get(key)
    return json.loads(_cipher(request).decrypt(stored)) if stored else None


def save(request: Any, value: Any) -> None:
    """Both are anything that JSON can hold."""
    _TABLE.save({_digest("key", request): _cipher(request).encrypt(json.dumps(value).encode())})


def remove(requests: Iterable[Any]) -> None:
    _TABLE.remove(_digest("key", request) for request in requests)


def _cipher(request: Any) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_digest("cipher", request)))


def _digest(purpose: str, request: Any) -> bytes:
    return hashlib.sha256(json.dumps([purpose, request], sort_keys=True).encode()).digest()
