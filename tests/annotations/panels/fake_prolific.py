"""Prolific's API on loopback, strict about fields, units and statuses. It keeps a ledger."""

import json
import re
import threading
import time
from collections import Counter
from decimal import Decimal
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN = "fake-token-7f3a9c"
LANGUAGES = {"4": "Arabic", "19": "English", "54": "Portuguese"}
FILTERS = {"fluent-languages", "student-status", "previous_studies_blocklist", "custom_blocklist"}
REQUIRED = {
    *("name", "description", "external_study_url", "prolific_id_option", "reward"),
    *("total_available_places", "estimated_completion_time", "completion_codes"),
}
OPTIONAL = {"project", "filters", "internal_name", "is_external_study_url_secure"}
PLACEHOLDERS = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
MOVES = {
    "PUBLISH": ({"UNPUBLISHED"}, "ACTIVE"),
    "PAUSE": ({"ACTIVE"}, "PAUSED"),
    "START": ({"PAUSED"}, "ACTIVE"),
    "STOP": ({"ACTIVE", "PAUSED"}, "COMPLETED"),
    "CANCEL_PUBLISH": ({"SCHEDULED"}, "UNPUBLISHED"),
}
# These calls do not wrap their errors in `error`.
UNWRAPPED = ("POST /submissions/bulk-approve/", "POST /study-cost-calculator/")
HOLD_A_PLACE = {"RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED"}


class Refusal(Exception):
    pass


def need(condition, detail, status=400):
    if not condition:
        raise Refusal(status, detail)


def error_body(call, detail):
    error = {"status": 400, "error_code": 140007, "title": "Bad request", "detail": detail}
    return error if call in UNWRAPPED else {"error": error}


def with_fees(cents):
    """A fee of a third, and VAT of a fifth on the fee."""
    return cents * 1.4


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class FakeProlific:
    def __init__(self):
        self.studies, self.submissions, self.prepared = {}, {}, {}
        # The workspace's. A study does not name it.
        self.currency = "USD"
        self.largest_page = 100
        self.has_quotas = False
        # Cents paid to each participant.
        self.rewards, self.bonuses = Counter(), Counter()
        self.calls, self.approving, self._faults = [], [], []
        self._ids, self._lock = count(0xA00000), threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.fake = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def fail(self, pattern, status, *, done=False, times=1, skip=0, headers=None):
        """Answer matching calls with `status`, or hang up if it is None; `done` acts first."""
        self._faults += [(pattern, None)] * skip + [
            (pattern, (status, done, headers or {}))
        ] * times

    def called(self, pattern):
        return sum(bool(re.search(pattern, call)) for call in self.calls)

    @property
    def study(self):
        return list(self.studies.values())[-1]

    def accept(self, participant=None):
        """A participant takes a place in the latest study."""
        study = self.study
        held = [one for one in self._of(study["id"]) if one["status"] in HOLD_A_PLACE]
        assert study["status"] == "ACTIVE"
        assert len(held) < study["total_available_places"]
        submission = {
            "id": self._id(),
            "study_id": study["id"],
            "participant": participant or self._id(),
            "status": "ACTIVE",
            "entered_code": None,
            "return_requested": None,
            "bonus_payments": [],
        }
        if self.has_quotas:
            submission |= {"study_id": self._id(), "parent_study_id": study["id"]}
        self.submissions[submission["id"]] = submission
        return submission

    def parameters(self, submission):
        return {
            "PROLIFIC_PID": submission["participant"],
            "STUDY_ID": submission["study_id"],
            "SESSION_ID": submission["id"],
        }

    def sign(self, submission, key="prolific", **claims):
        usual = {
            "iss": "https://www.prolific.com",
            "aud": self.studies[submission["study_id"]]["external_study_url"],
            "sub": submission["id"],
            "exp": time.time() + 120,
            "prolific": self.parameters(submission),
        }
        return jwt.encode(usual | claims, signing_key(key), "RS256", {"kid": "first"})

    def complete(self, submission, code):
        submission.update(status="AWAITING REVIEW", entered_code=code)

    def request_return(self, submission):
        submission["return_requested"] = "2026-07-01T12:00:00Z"

    def pay_bonus(self, submission, cents):
        submission["bonus_payments"].append(cents)
        self.bonuses[submission["participant"]] += cents

    def work_in_background(self):
        while self.approving:
            self._approve(self.approving.pop())

    def answer(self, method, address, authorization, body):
        with self._lock:
            url = urlsplit(address)
            call = f"{method} {url.path.removeprefix('/api/v1')}"
            self.calls.append(call)
            due = next((one for one in self._faults if re.search(one[0], call)), None)
            if due:
                self._faults.remove(due)
            fault = due and due[1]
            if fault is None or fault[1]:
                try:
                    reply = self._route(call, authorization, body or dict(parse_qsl(url.query)))
                    result = 200, reply, {}
                except Refusal as refusal:
                    result = refusal.args[0], error_body(call, refusal.args[1]), {}
            return (fault[0], error_body(call, "A fault"), fault[2]) if fault else result

    def _route(self, call, authorization, data):
        if call == "GET /.well-known/study/jwks.json":
            public = signing_key("prolific").public_key()
            key = jwt.algorithms.RSAAlgorithm.to_jwk(public, as_dict=True)
            return {"keys": [key | {"kid": "first", "alg": "RS256", "use": "sig"}]}
        need(authorization == f"Token {TOKEN}", "Invalid token", 401)
        routes = {
            "GET /users/me/": lambda _: {"id": "researcher"},
            "GET /filters/": self._filters,
            "POST /study-cost-calculator/": self._price,
            "POST /studies/": self._create,
            r"GET /studies/(\w+)/": lambda _, pk: self._find(self.studies, pk),
            r"GET /studies/(\w+)/cost/": self._cost,
            r"GET /projects/(\w+)/": lambda _, pk: {"id": pk, "workspace": "workspace1"},
            "GET /workspaces/workspace1/balance/": lambda _: {"currency_code": self.currency},
            r"PATCH /studies/(\w+)/": self._change,
            r"POST /studies/(\w+)/transition/": self._move,
            "GET /submissions/": self._list,
            r"GET /submissions/(\w+)/": lambda _, pk: self._find(self.submissions, pk),
            r"POST /submissions/(\w+)/transition/": self._judge,
            r"POST /submissions/(\w+)/request-return/": self._ask_return,
            "POST /submissions/bulk-approve/": self._approve_many,
            "POST /submissions/bonus-payments/": self._prepare,
            r"POST /bulk-bonus-payments/(\w+)/pay/": self._pay,
        }
        for pattern, action in routes.items():
            if match := re.fullmatch(pattern, call):
                return action(data, *match.groups())
        raise Refusal(404, "Not found")

    def _id(self):
        return f"{next(self._ids):024x}"

    def _find(self, table, pk):
        need(pk in table, "Not found", 404)
        return table[pk]

    def _of(self, study_id):
        return [
            one
            for one in self.submissions.values()
            if study_id in (one["study_id"], one.get("parent_study_id"))
        ]

    def _cost(self, _, pk):
        paid = sum(sum(one["bonus_payments"]) for one in self._of(pk))
        return {"bonuses": {"rewards": {"amount": paid, "currency": self.currency}}}

    def _filters(self, _):
        return {
            "results": [
                {"filter_id": "age", "type": "range"},
                {"filter_id": "fluent-languages", "choices": LANGUAGES},
            ]
        }

    def _price(self, data):
        need(type(data["reward"]) is int, "reward is in cents")
        return {"total_cost": with_fees(data["reward"] * data["total_available_places"])}

    def _check(self, study):
        need(type(study["reward"]) is int, "reward is in cents")
        need(study["reward"] * 60 >= 600 * study["estimated_completion_time"], "reward too low")
        need(study["prolific_id_option"] == "url_parameters", "prolific_id_option")
        need(study["external_study_url"].endswith(PLACEHOLDERS), "external_study_url")
        codes = study["completion_codes"]
        need(len({one["code"] for one in codes}) == len(codes), "codes must differ")
        for code in codes:
            kinds = {"COMPLETED", "NO_CONSENT", "FAILED_ATTENTION_CHECK", "OTHER"}
            need(code["code_type"] in kinds, "code_type")
            for action in code["actions"]:
                returns = action["action"] == "REQUEST_RETURN" and action.get("return_reason")
                need(
                    returns or action["action"] in {"MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE"}, ""
                )
        for one in study.get("filters", []):
            need(one["filter_id"] in FILTERS and one["selected_values"], "filters")

    def _create(self, data):
        need(REQUIRED <= set(data) <= REQUIRED | OPTIONAL, "fields")
        self._check(data)
        study = {"project": "default"} | data | {"id": self._id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return study

    def _change(self, data, pk):
        study = self._find(self.studies, pk)
        need(set(data) <= REQUIRED | OPTIONAL, "fields")
        if study["status"] != "UNPUBLISHED":
            need(set(data) == {"total_available_places"}, "the study is published")
            need(data["total_available_places"] >= study["total_available_places"], "only rises")
        self._check(study | data)
        study.update(data)
        return study

    def _move(self, data, pk):
        study, (sources, target) = self._find(self.studies, pk), MOVES[data["action"]]
        need(study["status"] in sources, f"The study is {study['status']}")
        study["status"] = target
        return study

    def _list(self, query):
        size, page = min(int(query.get("page_size", 20)), self.largest_page), int(query["page"])
        rows = self._of(query["study"])[(page - 1) * size : page * size]
        return {
            "results": [
                {
                    "id": row["id"],
                    "status": row["status"],
                    "participant_id": row["participant"],
                    "study_code": row["entered_code"],
                    "return_requested": row["return_requested"],
                }
                for row in rows
            ]
        }

    def _approve(self, submission):
        if submission["status"] == "AWAITING REVIEW":
            submission["status"] = "APPROVED"
            study = self.studies[submission.get("parent_study_id") or submission["study_id"]]
            self.rewards[submission["participant"]] += study["reward"]

    def _judge(self, data, pk):
        submission = self._find(self.submissions, pk)
        target = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[data["action"]]
        need(submission["status"] in ("AWAITING REVIEW", target), "not awaiting review")
        if target == "APPROVED":
            self._approve(submission)
        else:
            need(len(data["message"]) >= 100, "message too short")
            need(data["rejection_category"] in {"FAILED_CHECK", "NO_DATA", "OTHER"}, "category")
            submission.update(status=target, category=data["rejection_category"])
        return submission

    def _ask_return(self, data, pk):
        need(isinstance(data["request_return_reasons"], list), "a list of reasons")
        self._find(self.submissions, pk)["asked"] = data["request_return_reasons"]
        self.request_return(self.submissions[pk])
        return {}

    def _approve_many(self, data):
        need(len(data["submission_ids"]) <= 1000, "too many")
        self.approving += [self._find(self.submissions, pk) for pk in data["submission_ids"]]
        return "In progress"

    def _prepare(self, data):
        lines = [line.split(",") for line in data["csv_bonuses"].splitlines()]
        need(len(lines) <= 200, "too many")
        own = {one["id"] for one in self._of(data["study_id"])}
        need(all(pk in own for pk, _ in lines), "unknown ids")
        pk = self._id()
        self.prepared[pk] = {one: int(Decimal(amount) * 100) for one, amount in lines}
        return {"id": pk, "total_amount": with_fees(sum(self.prepared[pk].values()))}

    def _pay(self, _, pk):
        for submission, cents in self._find(self.prepared, pk).items():
            self.pay_bonus(self.submissions[submission], cents)
        return "Accepted"


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        asked = self.command, self.path, self.headers["Authorization"], body
        status, reply, headers = self.server.fake.answer(*asked)
        if status is None:
            return
        content = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
