from typing import Any

from django.conf import settings
from pydantic import Field
from rest_framework import pagination
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from annotations.api.parsers import parse_query
from qgeval.specs.base import Spec

MOST_IN_A_PAGE = 10_000


class Paging(Spec):
    limit: int = Field(100, ge=1, description=f"A page holds at most {MOST_IN_A_PAGE:,}.")
    offset: int = Field(0, ge=0)


class LimitOffsetPagination(pagination.LimitOffsetPagination):
    """Refuses a faulty `limit` or `offset`, where DRF's own would give the first page again."""

    request: Request
    count: int
    limit: int
    offset: int

    def get_limit(self, request: Request) -> int:
        return min(parse_query(request, Paging).limit, MOST_IN_A_PAGE)

    def get_offset(self, request: Request) -> int:
        return parse_query(request, Paging).offset

    def get_next_link(self) -> str | None:
        offset = self.offset + self.limit
        return self._link_to(offset) if offset < self.count else None

    def get_previous_link(self) -> str | None:
        return self._link_to(max(self.offset - self.limit, 0)) if self.offset else None

    def _link_to(self, offset: int) -> str:
        # Behind a proxy, the request's own address may lack https, and the token follows links.
        here = settings.BASE_URL + self.request.get_full_path()
        return replace_query_param(here, "offset", offset)

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        fields = Paging.model_json_schema()["properties"]
        return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": ["string", "null"]}
        fields = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "required": list(fields), "properties": fields}
