"""Django and Celery settings. docs/reference/deployment.md lists the environment variables."""

import os
from datetime import timedelta
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from qgeval.site import home
from qgeval.templating import TEMPLATES as TEMPLATE_FOLDER

home.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

BASE_URL = home.base_url()
_address = urlsplit(BASE_URL)
if _address.scheme not in ("http", "https") or not _address.hostname or _address.path:
    raise ImproperlyConfigured("QGEVAL_BASE_URL should look like https://ratings.example.org")

DEBUG = False
SECRET_KEY = os.environ.get("QGEVAL_SECRET_KEY") or home.secret_key()
ALLOWED_HOSTS = [_address.hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
_is_https = _address.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _is_https
SECURE_SSL_HOST = _address.netloc
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _is_https else None
SECURE_HSTS_SECONDS = 180 * 24 * 3600
# Both ask to force HTTPS on every other host under the domain, which only its owner may decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SESSION_COOKIE_NAME = "qgeval_session"
CSRF_FAILURE_VIEW = "annotations.views.errors.stale_form"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "annotations",
]
MIDDLEWARE = [
    *(["qgeval.site.proxy.assume_https"] if _is_https else []),
    "django.middleware.security.SecurityMiddleware",
    "annotations.views.middleware.compressed_static_files",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotations.views.middleware.content_policy",
    "django.middleware.common.CommonMiddleware",
    "annotations.views.middleware.rater_shortcut",
    "annotations.views.middleware.download_limit",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "annotations.views.researcher.form_guards.SignInRequired",
    "annotations.views.researcher.form_guards.AskFirst",
    "annotations.views.researcher.form_guards.ActOnce",
    # Where the content policy lets a report be framed, browsers go by the policy.
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
# Of each web worker.
WEB_THREADS = 4
ROOT_URLCONF = "qgeval.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [TEMPLATE_FOLDER],
        "OPTIONS": {"environment": "annotations.views.templating.environment"},
    }
]
STATIC_URL = "/static/"
# A handful of small files, served from the package with no collecting step.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = home.FILES
# A list of invitations or a page of wording is the largest form.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
# Ratings may come as one file for each rater.
DATA_UPLOAD_MAX_NUMBER_FILES = 500
FILE_UPLOAD_HANDLERS = [
    "annotations.views.upload_limit.UploadLimit",
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "django.core.files.uploadhandler.TemporaryFileUploadHandler",
]

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(os.environ["DATABASE_URL"])
    if os.environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": home.DATABASE_FILE}
}
DATABASES["default"]["CONN_MAX_AGE"] = 600
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    # Until `detect_pooler` finds that the connection goes straight to the server.
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = True
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotations.api.authentication.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["annotations.api.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["annotations.api.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotations.api.renderers.IgnoreAcceptHeader",
    "DEFAULT_PAGINATION_CLASS": "annotations.api.pagination.LimitOffsetPagination",
    "DEFAULT_SCHEMA_CLASS": "annotations.api.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotations.api.exceptions.exception_handler",
    # How many proxies add to X-Forwarded-For. An https address implies one, since it ends TLS.
    "NUM_PROXIES": int(os.environ.get("QGEVAL_PROXIES") or _is_https),
}
SPECTACULAR_SETTINGS = {
    "TITLE": "qgeval",
    "VERSION": version("qgeval"),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api",
    # A body may leave out what an answer always has, and may use shorthands.
    "COMPONENT_SPLIT_REQUEST": True,
    # These two are for serializers, whose place pydantic's models take here.
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],
}

# Without a host no mail is sent: links are shown to copy, or printed by the operator.
EMAIL_HOST = os.environ.get("QGEVAL_SMTP_HOST", "")
EMAIL_PORT = int(os.environ.get("QGEVAL_SMTP_PORT") or 587)
EMAIL_HOST_USER = os.environ.get("QGEVAL_SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("QGEVAL_SMTP_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
# Mail holds links that open accounts, so it leaves this machine only encrypted.
EMAIL_USE_TLS = not EMAIL_USE_SSL and EMAIL_HOST not in ("127.0.0.1", "localhost", "::1")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("QGEVAL_MAIL_FROM") or f"qgeval@{_address.hostname}"

# How often workers and the scheduler give a sign of life.
HEARTBEAT = timedelta(seconds=5)

# Loaded when the first job starts, since commands that start none are quicker without it.
JOB_SENDER = "qgeval.site.celery.app"
CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or (
    f"sqla+sqlite:///{home.HOME / 'broker.sqlite3'}"
)
BROKER_IS_EMBEDDED = CELERY_BROKER_URL.startswith("sqla+sqlite")
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"max_retries": 0}
    if BROKER_IS_EMBEDDED
    # With `ack_emulation`, a worker that ends a chunk while Redis is away cannot acknowledge its
    # message, and never takes another. The scheduler sends lost messages again anyway.
    else {
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "ack_emulation": False,
    }
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# A solo worker runs nothing while it reconnects, so this only spares the log a warning.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
# The job table holds the results, and the scheduler re-sends what the broker did not take.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# Even a solo worker would otherwise prefetch a message for each core.
CELERY_WORKER_CONCURRENCY = CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# A busy worker then holds no second message that an idle one could take.
CELERY_TASK_ACKS_LATE = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "qgeval.site.logs.PrivateFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # In place of Django's own handlers, one of which mails whole requests.
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # The web server's.
        "_granian": {"handlers": [], "propagate": True},
    },
}
