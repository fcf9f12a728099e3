"""Spending on Prolific. One call returns a quote, and a second call confirms it."""

from drf_spectacular.utils import OpenApiExample, extend_schema
from pydantic import Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.base import ObjectViewSet
from annotations.api.permissions import IsEditor
from annotations.models import (
    Study,
)
from annotations.panels.prolific import payments, quotes
from annotations.panels.prolific.descriptions import Quote, describe_quote
from qgeval.specs.base import Spec

_BONUS = OpenApiExample(
    "Bonus", {"amount": "1.50", "reason": "Thanks", "submissions": ["r1"]}, request_only=True
)


class Approval(Spec):
    submissions: tuple[str, ...] = Field((), description="By default, all that are due.")


class Confirmation(Spec):
    total_cents: int


class Settlement(Spec):
    paid: bool


@extend_schema(responses={201: Quote})
class QuoteViewSet(ObjectViewSet[Study]):
    """Spends nothing until the quote is confirmed."""

    model = Study

    @action(detail=False, methods=["post"])
    def publish(self, request: Request, pk: int) -> Response:
        quote = quotes.quote_publishing(self.user, self.get_object())
        return Response(describe_quote(quote), status=201)

    @action(detail=False, methods=["post"], url_path="add-places")
    def add_places(self, request: Request, pk: int) -> Response:
        quote = quotes.quote_places(self.user, self.get_object())
        return Response(describe_quote(quote), status=201)

    @extend_schema(request=Approval)
    @action(detail=False, methods=["post"])
    def approve(self, request: Request, pk: int) -> Response:
        study = self.get_object()
        quote = quotes.quote_approval(self.user, study, Approval.parse(request.data).submissions)
        return Response(describe_quote(quote), status=201)

    @action(detail=False, methods=["post"], url_path="top-up")
    def top_up(self, request: Request, pk: int) -> Response:
        quote = quotes.quote_top_up(self.user, self.get_object())
        return Response(describe_quote(quote), status=201)

    @extend_schema(request=quotes.BonusSpec, examples=[_BONUS])
    @action(detail=False, methods=["post"])
    def bonus(self, request: Request, pk: int) -> Response:
        quote = quotes.quote_bonus(self.user, self.get_object(), request.data)
        return Response(describe_quote(quote), status=201)


@extend_schema(responses=Quote)
class PaymentViewSet(ObjectViewSet[Study]):
    model = Study
    permission_classes = [IsEditor]
    lookup_url_kwarg = "payment_id"

    def retrieve(self, request: Request, pk: int, payment_id: int) -> Response:
        payment = payments.find_payment(self.user, self.get_object(), payment_id)
        return Response(describe_quote(payment))

    @extend_schema(request=Confirmation)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int, payment_id: int) -> Response:
        """Spends the money, if the total is the quote's."""
        study = self.get_object()
        body = Confirmation.parse(request.data)
        payment = payments.confirm_payment(self.user, study, payment_id, total=body.total_cents)
        return Response(describe_quote(payment))

    @extend_schema(request=Settlement)
    @action(detail=True, methods=["post"])
    def settle(self, request: Request, pk: int, payment_id: int) -> Response:
        """Records whether a bonus whose outcome is uncertain was paid."""
        study = self.get_object()
        body = Settlement.parse(request.data)
        payment = payments.settle_bonus(self.user, study, payment_id, paid=body.paid)
        return Response(describe_quote(payment))
