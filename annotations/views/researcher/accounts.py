"""Signing in, forgotten passwords, and the account page."""

from collections.abc import Callable

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotations.domain.accounts import mail, passwords, users
from annotations.views.researcher import credentials
from annotations.views.researcher.base import act, errors_on, posted, show, user_of
from annotations.views.researcher.credentials import remembering, visitor_of
from annotations.views.researcher.forms import build_form
from annotations.views.researcher.shown_secrets import redirect_showing, secret_to_show
from annotations.views.researcher.stale_forms import require_unchanged


@login_not_required
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    fields = {"username": credentials.username(), "password": credentials.password("Password")}
    form = build_form(fields, posted(request))
    onward = request.POST.get("next") or request.GET.get("next", "")
    if not (onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)):
        onward = reverse(settings.LOGIN_REDIRECT_URL)
    if form.is_valid():
        name, password = form.cleaned_data["username"], form.cleaned_data["password"]
        with errors_on(form):
            login(request, passwords.check_password(name, password, visitor_of(request, name)))
            return remembering(request, redirect(onward))
    return show(request, "sign_in", None, form=form, next=onward)


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if user := users.user_of_link(user_id, token):
        login(request, user)
        return remembering(request, redirect("projects"))
    if request.user.is_authenticated:
        return redirect("projects")
    messages.error(request, "This sign-in link has been used, or has expired.")
    return redirect("sign-in")


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    field = forms.CharField(label="Username or e-mail address", max_length=mail.LONGEST_ADDRESS)
    form = build_form({"who": field}, posted(request))
    if mail.is_set_up() and form.is_valid():
        with errors_on(form):
            passwords.ask_for_reset(form.cleaned_data["who"], visitor_of(request))
            sent = "If that account has a confirmed e-mail address, a link is on its way there."
            messages.success(request, sent)
            return redirect("sign-in")
    return show(request, "forgot_password", None, form=form, has_mail=mail.is_set_up())


@login_not_required
@never_cache
def reset_password(request: HttpRequest, user_id: int, token: str) -> HttpResponseBase:
    def run() -> HttpResponse:
        user = passwords.user_to_reset(user_id, token)
        form = build_form(credentials.new_password_fields(), posted(request))
        if form.is_valid():
            with errors_on(form):
                login(
                    request, passwords.reset_password(user, token, credentials.new_password(form))
                )
                messages.success(request, "Your password is set.")
                return remembering(request, redirect("projects"))
        return show(request, "reset_password", None, form=form, name=user.username)

    return act(request, run, "forgot-password")


@require_GET
def confirm_address(request: HttpRequest, token: str) -> HttpResponseBase:
    def run() -> None:
        passwords.confirm_address(user_of(request), token)
        messages.success(request, "Your e-mail address is confirmed.")

    return act(request, run, "account")


@never_cache
def account(request: HttpRequest) -> HttpResponseBase:
    if "token" in request.POST or "revoke" in request.POST:
        return act(request, lambda: _change_token(request), "account")
    user = user_of(request)

    def set_password(form: forms.Form) -> str:
        passwords.set_password(user, credentials.new_password(form))
        update_session_auth_hash(request, user)
        return "Your password is set."

    def propose_address(form: forms.Form) -> str:
        passwords.propose_address(user, form.cleaned_data["email"])
        return "Open the link that we sent to that address, to confirm it."

    changes: dict[str, tuple[dict[str, forms.Field], Callable[[forms.Form], str]]] = {
        "password": (credentials.new_password_fields(), set_password),
        "email": ({"email": forms.EmailField(label="New address")}, propose_address),
    }
    shown = {}
    for name, (fields, change) in changes.items():
        data = request.POST if request.POST.keys() & fields.keys() else None
        # An open browser is not enough to take the account over.
        proof = "old_password" if name == "password" else "password"
        if user.has_usable_password():
            fields = {proof: credentials.password("Current password"), **fields}
        form = shown[name] = build_form(fields, data)
        if form.is_valid():
            with errors_on(form):
                if proof in fields:
                    visitor = visitor_of(request, user.username)
                    passwords.check_password(user.username, form.cleaned_data[proof], visitor)
                messages.success(request, change(form))
                return remembering(request, redirect("account"))
    token = secret_to_show(request)
    return show(
        request,
        "account",
        None,
        token=token if token and users.user_of_token(token) == user else None,
        token_made=users.token_made_at(user),
        has_mail=mail.is_set_up(),
        **shown,
    )


def _change_token(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    require_unchanged(request, [users.token_made_at(user)])
    if "revoke" in request.POST:
        users.revoke_token(user)
        return redirect("account")
    return redirect_showing(request, users.issue_token(user), "account")


# Every address that holds a secret lies under sign-in/, which logs leave out.
urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-in/<int:user_id>/<str:token>/", sign_in_link, name="sign-in-link"),
    path("sign-in/reset/", forgot_password, name="forgot-password"),
    path("sign-in/reset/<int:user_id>/<str:token>/", reset_password, name="reset-password"),
    path("sign-in/address/<str:token>/", confirm_address, name="confirm-address"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", account, name="account"),
]
