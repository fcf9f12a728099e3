from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from qgeval.errors import QgevalError


def error_page(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {text}"}, status=status)
    page = render_to_string("researcher/error.html", {"title": title, "text": text})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "It was too large or malformed, or it used an address other than QGEVAL_BASE_URL."
    if isinstance(exception, QgevalError):
        text = str(exception)
    return error_page(request, 400, "This request was refused", text)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "You may not do this", str(exception))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "Nothing was done. Go back, reload the page and try again."
    return error_page(request, 403, "This form has expired", text)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "The address may be incomplete, or no longer in use."
    if request.method == "POST":
        text = "It may have been deleted since you opened the page. Nothing was done."
    return error_page(request, 404, "Nothing is here", text)


def server_error(request: HttpRequest) -> HttpResponse:
    text = "Your last step may not be saved. Please try again."
    return error_page(request, 500, "Something went wrong", text)
