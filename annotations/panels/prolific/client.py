"""Prolific's REST API. Amounts are in cents or pence, except where a call says otherwise."""

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from annotations.panels.prolific.settings import environment
from qgeval.errors import QgevalError

R = TypeVar("R", bound=BaseModel)

CALL_SECONDS = 20.0
RETRY_WAITS: tuple[float, ...] = (1, 2, 4, 8)
PAGE_SIZE = 200
MOST_APPROVALS = 1000
MOST_BONUSES = 200
_LONGEST_DETAIL = 400

_tls = cache(httpx.create_ssl_context)


class ProlificError(QgevalError):
    """`status` is the HTTP status, if there was one; `wait` the seconds that a 429 asked for."""

    def __init__(self, message: str, status: int = 0, wait: float = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, wait


class Unanswered(ProlificError):
    """Unlike after any other error, Prolific may have done what was asked."""


class RemoteStudy(BaseModel):
    id: str
    status: str
    total_available_places: int
    reward: float
    external_study_url: str | None = None
    currency_code: str | None = None
    project: str | None = None
    filters: list[dict[str, Any]] | None = None


class RemoteSubmission(BaseModel):
    id: str
    status: str
    study_id: str | None = None
    # A quota or representative study has a child study for each group of people.
    parent_study_id: str | None = None
    return_requested: datetime | None = None
    # Only the single submission has these.
    bonus_payments: list[float] | None = None
    # The list and the single submission name these two differently.
    participant: str | None = Field(validation_alias=AliasChoices("participant_id", "participant"))
    code: str | None = Field(None, validation_alias=AliasChoices("study_code", "entered_code"))


class PreparedBonuses(BaseModel):
    id: str
    total_amount: float


class _Submissions(BaseModel):
    results: list[RemoteSubmission]


class _Filters(BaseModel):
    results: list[dict[str, Any]]


class _Price(BaseModel):
    total_cost: float


class _Cost(BaseModel):
    bonus_total: float | None = Field(
        None, validation_alias=AliasPath("bonuses", "rewards", "amount")
    )


class _Project(BaseModel):
    workspace: str | None = None


class _Balance(BaseModel):
    currency_code: str | None = None


class _User(BaseModel):
    id: str


class Client:
    """All of one client's calls, with their waits, share `seconds`."""

    def __init__(self, token: str, seconds: float = 120) -> None:
        self._token = token
        self._deadline = time.monotonic() + seconds

    def check_token(self) -> None:
        self._read(_User, "GET", "users/me/")

    def choices(self, filter_id: str) -> dict[str, str]:
        """The id of each choice of a screening filter, by its label."""
        filters = self._read(_Filters, "GET", "filters/").results
        found = next((one for one in filters if one.get("filter_id") == filter_id), {})
        return {label: key for key, label in (found.get("choices") or {}).items()}

    def price(self, reward: int, places: int) -> int:
        """With fees and VAT."""
        body = {"reward": reward, "total_available_places": places}
        return round(self._read(_Price, "POST", "study-cost-calculator/", json=body).total_cost)

    def create_study(self, values: Mapping[str, Any]) -> RemoteStudy:
        return self._read(RemoteStudy, "POST", "studies/", json=values)

    def study(self, study_id: str) -> RemoteStudy:
        return self._read(RemoteStudy, "GET", f"studies/{study_id}/")

    def currency_of(self, study: RemoteStudy) -> str:
        """That of the workspace which pays for it; empty if Prolific does not tell."""
        if study.currency_code or not study.project:
            return study.currency_code or ""
        try:
            workspace = self._read(_Project, "GET", f"projects/{study.project}/").workspace
            if workspace is None:
                return ""
            balance = self._read(_Balance, "GET", f"workspaces/{workspace}/balance/")
        except ProlificError as error:
            if error.status in (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND):
                return ""
            raise
        return balance.currency_code or ""

    def bonus_total(self, study_id: str) -> int:
        """What the study's participants have had in bonuses, from anywhere, without fees."""
        return round(self._read(_Cost, "GET", f"studies/{study_id}/cost/").bonus_total or 0)

    def change_study(self, study_id: str, values: Mapping[str, Any]) -> RemoteStudy:
        return self._read(RemoteStudy, "PATCH", f"studies/{study_id}/", json=values)

    def move_study(self, study_id: str, action: str) -> RemoteStudy:
        path = f"studies/{study_id}/transition/"
        return self._read(RemoteStudy, "POST", path, json={"action": action})

    def submission(self, submission_id: str) -> RemoteSubmission:
        return self._read(RemoteSubmission, "GET", f"submissions/{submission_id}/")

    def submissions(self, study_id: str) -> list[RemoteSubmission]:
        found: dict[str, RemoteSubmission] = {}
        for page in count(1):
            query = {"study": study_id, "page": page, "page_size": PAGE_SIZE}
            try:
                rows = self._read(_Submissions, "GET", "submissions/", params=query).results
            except ProlificError as error:
                if page == 1 or error.status != httpx.codes.NOT_FOUND:
                    raise
                rows = []
            # A short page need not be the last, since the server may cap the size.
            if all(row.id in found for row in rows):
                break
            found |= {row.id: row for row in rows}
        return list(found.values())

    def approve(self, submission_ids: Sequence[str]) -> None:
        """One is approved at once, several in the next minutes. A repeat pays nothing."""
        if len(submission_ids) == 1:
            path = f"submissions/{submission_ids[0]}/transition/"
            self._call("POST", path, json={"action": "APPROVE"})
        else:
            self._call("POST", "submissions/bulk-approve/", json={"submission_ids": submission_ids})

    def reject(self, submission_id: str, category: str, message: str) -> None:
        body = {"action": "REJECT", "rejection_category": category, "message": message}
        self._call("POST", f"submissions/{submission_id}/transition/", json=body)

    def request_return(self, submission_id: str, reason: str) -> None:
        path = f"submissions/{submission_id}/request-return/"
        self._call("POST", path, json={"request_return_reasons": [reason]})

    def prepare_bonuses(self, study_id: str, ids: Sequence[str], cents: int) -> PreparedBonuses:
        """Pays nothing yet."""
        # This one call takes pounds or dollars.
        lines = "\n".join(f"{one},{cents / 100:.2f}" for one in ids)
        body = {"study_id": study_id, "csv_bonuses": lines}
        return self._read(PreparedBonuses, "POST", "submissions/bonus-payments/", json=body)

    def pay_bonuses(self, prepared_id: str) -> None:
        """A repeat would pay again, so this is sent once, whatever the answer."""
        self._send("POST", f"bulk-bonus-payments/{prepared_id}/pay/")

    def _read(self, reply: type[R], method: str, path: str, **request: Any) -> R:
        try:
            return reply.model_validate_json(self._call(method, path, **request).content)
        except ValidationError:
            raise Unanswered("Prolific's answer could not be read.") from None

    def _call(self, method: str, path: str, **request: Any) -> httpx.Response:
        for least in RETRY_WAITS:
            try:
                return self._send(method, path, **request)
            except ProlificError as error:
                wait = max(least, error.wait)
                if error.status != httpx.codes.TOO_MANY_REQUESTS or wait >= self._seconds_left():
                    raise
            time.sleep(wait)
        return self._send(method, path, **request)

    def _send(self, method: str, path: str, **request: Any) -> httpx.Response:
        left = self._seconds_left()
        if left <= 0:
            raise ProlificError("Prolific is answering too slowly. Try again later.")
        try:
            response = httpx.request(
                method,
                f"{str(environment().api_url).rstrip('/')}/{path}",
                headers={"Authorization": f"Token {self._token}"},
                timeout=min(left, CALL_SECONDS),
                verify=_tls(),
                **request,
            )
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise ProlificError("Prolific cannot be reached.") from None
        except httpx.HTTPError:
            raise Unanswered("Prolific did not answer.") from None
        if not response.is_success:
            raise self._error(response)
        return response

    def _error(self, response: httpx.Response) -> ProlificError:
        status = response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            return ProlificError("Prolific does not accept the token.", status)
        if status == httpx.codes.TOO_MANY_REQUESTS:
            asked = response.headers.get("Retry-After", "")
            wait = min(int(asked), 3600) if asked.isdecimal() else 0
            return ProlificError("Prolific asks for fewer requests. Try again later.", status, wait)
        if not response.is_client_error or status == httpx.codes.REQUEST_TIMEOUT:
            return Unanswered(f"Prolific failed with status {status}.", status)
        try:
            detail = _error_text(response.json()) or response.reason_phrase
        except ValueError:
            detail = response.reason_phrase
        detail = detail.replace(self._token, "…")[:_LONGEST_DETAIL]
        return ProlificError(f"Prolific refused: {detail}", status)

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()


def _error_text(body: Any) -> str:
    """Most calls wrap an error in `error`. Its detail is a text, a list, or texts by field."""
    if isinstance(body, list):
        return " ".join(map(_error_text, body))
    if not isinstance(body, dict):
        return "" if body is None else str(body)
    for key in ("error", "detail", "message", "title"):
        if body.get(key):
            return _error_text(body[key])
    return " ".join(f"{field}: {_error_text(texts)}" for field, texts in body.items())
