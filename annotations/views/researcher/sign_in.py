"""Signing in and out, and passwords: Django's views, with our limits on guessing and our mail."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import INTERNAL_RESET_SESSION_TOKEN
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse_lazy
from django.views.decorators.http import require_GET

from annotations.domain.accounts import mail, passwords, users
from annotations.views.researcher.base import errors_on, show
from annotations.views.researcher.credentials import remembering, visitor_of


class ResearcherPage:
    """Renders one of Django's views as the other pages are rendered."""

    request: HttpRequest
    page: str

    def render_to_response(self, context: dict[str, Any], **_: Any) -> HttpResponse:
        return show(self.request, self.page, None, **context)


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if not self.errors:
            assert self.request is not None
            name, password = self.cleaned_data["username"], self.cleaned_data["password"]
            visitor = visitor_of(self.request, name)
            with errors_on(self):
                self.user_cache = passwords.check_password(name, password, visitor)
        return self.cleaned_data


class SignIn(ResearcherPage, auth_views.LoginView):
    page = "sign_in"
    form_class = SignInForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remembering(self.request, super().form_valid(form))


class ForgottenPasswordForm(forms.Form):
    who = forms.CharField(label="Username or e-mail address", max_length=mail.LONGEST_ADDRESS)


class ForgottenPassword(ResearcherPage, auth_views.PasswordResetView):
    page = "forgot_password"
    form_class = ForgottenPasswordForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_mail=mail.is_set_up(), **context)

    def form_valid(self, form: forms.Form) -> HttpResponse:
        """Django would mail a link to the host that the request names, and set no limit."""
        if mail.is_set_up():
            with errors_on(form):
                passwords.ask_for_reset(form.cleaned_data["who"], visitor_of(self.request))
                sent = "If that account has a confirmed e-mail address, a link is on its way there."
                messages.success(self.request, sent)
                return redirect("sign-in")
        return self.form_invalid(form)


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(user, *arguments, **options)
        self.fields["new_password1"].help_text = "At least 8 characters."
        self.fields["new_password2"].label = "The same again"
        self.fields["new_password2"].help_text = ""


class ResetPassword(ResearcherPage, auth_views.PasswordResetConfirmView):
    page = "reset_password"
    form_class = NewPasswordForm
    token_generator = passwords.reset_tokens
    post_reset_login = True
    success_url = reverse_lazy("projects")

    def get_user(self, uidb64: Any) -> User | None:
        return User.objects.filter(pk=uidb64, is_active=True).first()

    def render_to_response(self, context: dict[str, Any], **_: Any) -> HttpResponse:
        if self.validlink:
            return super().render_to_response(context)
        messages.error(self.request, "This link has been used, or has expired. Ask for a new one.")
        return redirect("forgot-password")

    def form_valid(self, form: NewPasswordForm) -> HttpResponse:
        with errors_on(form), transaction.atomic():
            passwords.begin_reset(form.user, self.request.session[INTERNAL_RESET_SESSION_TOKEN])
            messages.success(self.request, "Your password is set.")
            return remembering(self.request, super().form_valid(form))
        return self.form_invalid(form)


@login_not_required
def reset_password(request: HttpRequest, user_id: int, token: str) -> HttpResponseBase:
    """Our links hold the user's plain id."""
    return ResetPassword.as_view()(request, uidb64=user_id, token=token)


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = users.user_of_link(user_id, token)
    if user:
        login(request, user)
        return remembering(request, redirect("projects"))
    if request.user.is_authenticated:
        return redirect("projects")
    messages.error(request, "This sign-in link has been used, or has expired.")
    return redirect("sign-in")


# Every address that holds a secret lies under sign-in/, which logs leave out.
urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:user_id>/<str:token>/", sign_in_link, name="sign-in-link"),
    path("sign-in/reset/", ForgottenPassword.as_view(), name="forgot-password"),
    path("sign-in/reset/<int:user_id>/<str:token>/", reset_password, name="reset-password"),
    path("sign-out/", auth_views.LogoutView.as_view(), name="sign-out"),
]
