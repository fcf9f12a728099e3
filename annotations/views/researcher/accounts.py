"""The account page: the password, the e-mail address and the API token."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotations.domain.accounts import mail, passwords, users
from annotations.views.researcher import credentials, sign_in
from annotations.views.researcher.base import act, errors_on, show, user_of
from annotations.views.researcher.shown_secrets import redirect_showing, secret_to_show
from annotations.views.researcher.stale_forms import require_unchanged


class AsksCurrentPassword(forms.Form):
    """An open browser is not enough to take the account over."""

    def __init__(self, *arguments: Any, request: HttpRequest, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.request = request
        if user_of(request).has_usable_password():
            self.fields = {"old_password": credentials.password("Current password"), **self.fields}

    def clean_old_password(self) -> None:
        name = user_of(self.request).username
        visitor = credentials.visitor_of(self.request, name)
        with errors_on(self, "old_password"):
            passwords.check_password(name, self.cleaned_data["old_password"], visitor)


class PasswordForm(AsksCurrentPassword, sign_in.NewPasswordForm):
    pass


class AddressForm(AsksCurrentPassword):
    email = forms.EmailField(label="New address")


class ChangePassword(PasswordChangeView):
    form_class = PasswordForm
    success_url = reverse_lazy("account")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def render_to_response(self, context: dict[str, Any], **_: Any) -> HttpResponse:
        return _account_page(self.request, password=context["form"])

    def form_valid(self, form: forms.Form) -> HttpResponse:
        messages.success(self.request, "Your password is set.")
        return credentials.remembering(self.request, super().form_valid(form))


@never_cache
def account(request: HttpRequest) -> HttpResponseBase:
    if "token" in request.POST or "revoke" in request.POST:
        return act(request, lambda: _change_token(request), "account")
    if "email" in request.POST:
        return _propose_address(request)
    return ChangePassword.as_view()(request)


@require_GET
def confirm_address(request: HttpRequest, token: str) -> HttpResponseBase:
    def run() -> None:
        passwords.confirm_address(user_of(request), token)
        messages.success(request, "Your e-mail address is confirmed.")

    return act(request, run, "account")


def _propose_address(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST, request=request, auto_id="address_%s")
    if form.is_valid():
        with errors_on(form):
            passwords.propose_address(user_of(request), form.cleaned_data["email"])
            messages.success(request, "Open the link that we sent to that address, to confirm it.")
            return credentials.remembering(request, redirect("account"))
    return _account_page(request, email=form)


def _change_token(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    require_unchanged(request, [users.token_made_at(user)])
    if "revoke" in request.POST:
        users.revoke_token(user)
        return redirect("account")
    return redirect_showing(request, users.issue_token(user), "account")


def _account_page(
    request: HttpRequest, password: forms.Form | None = None, email: forms.Form | None = None
) -> HttpResponse:
    user = user_of(request)
    token = secret_to_show(request)
    return show(
        request,
        "account",
        None,
        password=password or PasswordForm(user, request=request),
        email=email or AddressForm(request=request, auto_id="address_%s"),
        token=token if token and users.user_of_token(token) == user else None,
        token_made=users.token_made_at(user),
        has_mail=mail.is_set_up(),
    )


urlpatterns = [
    *sign_in.urlpatterns,
    path("sign-in/address/<str:token>/", confirm_address, name="confirm-address"),
    path("account/", account, name="account"),
]
