"""Every answer that is not a file is JSON."""

from typing import Any

from pydantic_core import to_json
from rest_framework import renderers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request


class JSONRenderer(renderers.JSONRenderer):
    """Writes specs and dataclasses too, and an undefined number as null."""

    def render(
        self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None
    ) -> bytes:
        return b"" if data is None else to_json(data, inf_nan_mode="null")


class IgnoreAcceptHeader(DefaultContentNegotiation):
    """A client that asks for a download's media type still gets its refusals, as JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type
