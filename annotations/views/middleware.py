from collections.abc import Callable
from threading import Semaphore
from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.urls import resolve

from annotations.views.errors import error_page

Handler = Callable[[HttpRequest], HttpResponseBase]

PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
# A report is shown in a frame, and holds users' text, so it may run and load nothing.
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "frame-ancestors 'self'; sandbox allow-same-origin"
)
_WAIT_SECONDS = 2


def content_policy(get_response: Handler) -> Handler:
    """Pages load nothing from other hosts, and no shared cache keeps them."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", PAGE_POLICY)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


def compressed_static_files(get_response: Handler) -> Handler:
    """Styles and scripts are most of a rater's first page. Unlike pages, they hold no secret."""
    compressing = GZipMiddleware(get_response)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(settings.STATIC_URL) or "Range" in request.headers:
            return get_response(request)
        response = cast(HttpResponseBase, compressing(request))
        # Compression alters the tag, so a browser must ask by the file's date whether it changed.
        del response["ETag"]
        return response

    return middleware


def download_limit(get_response: Handler) -> Handler:
    """A download holds a thread for as long as its client takes, so one is kept for raters."""
    threads = Semaphore(settings.WEB_THREADS - 1)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not (response.streaming and request.META.get("wsgi.multithread")):
            return response
        if threads.acquire(timeout=_WAIT_SECONDS):
            response._resource_closers.append(threads.release)  # type: ignore[attr-defined]
            return response
        response.close()
        busy = error_page(request, 503, "Too many downloads at once", "Try again in a minute.")
        busy["Retry-After"] = "60"
        return busy

    return middleware


def rater_shortcut(get_response: Handler) -> Handler:
    """Raters have no session, account or messages, so their requests skip that middleware."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(("/r/", "/t/")):
            return get_response(request)
        match = resolve(request.path_info)
        return cast(HttpResponseBase, match.func(request, **match.kwargs))

    return middleware
