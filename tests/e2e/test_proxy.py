"""The web server behind the nginx of docs/reference/deployment.md, with its broker down."""

import re
import shutil
import socket
import sqlite3
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
from lxml import html

from harness.stack import Stack, free_port, wait_until
from qgeval.site.ports import answers
from tests.bot import items_table

ROOT = Path(__file__).parents[2]
PANEL_ID = "panel-member-1"


def start_nginx(context, folder, port, upstream):
    """Returns what trusts its certificate."""
    if not (nginx := shutil.which("nginx")):
        pytest.skip("nginx is not installed")
    request = "req -x509 -newkey ed25519 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=a"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True)
    server = re.search(
        r"(?s)```nginx\n(.*?)```", (ROOT / "docs/reference/deployment.md").read_text()
    )[1]
    changes = {":8000": f":{upstream}", "443": f"127.0.0.1:{port}", "/etc/ssl/qgeval": str(folder)}
    server = re.sub("|".join(changes), lambda found: changes[found[0]], server)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    own = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {own} {server} }}"
    )
    process = subprocess.Popen([nginx, "-e", folder / "nginx.log", "-c", folder / "nginx.conf"])
    context.callback(context.enter_context(process).terminate)
    wait_until(lambda: answers("127.0.0.1", port), 30)
    return ssl.create_default_context(cafile=folder / "fullchain.pem")


def submit(client, response, **entries):
    form = html.fromstring(response.text, str(response.url)).xpath("//main//form")[0]
    radios = dict.fromkeys(form.xpath(".//*[@type='radio']/@name"), "4")
    values = dict(form.form_values()) | radios | entries
    return client.post(form.action or response.url, data=values)


def test_researchers_and_raters_work_over_https_and_the_logs_tell_nothing(tmp_path):
    with ExitStack() as context:
        # Bound and not listening, so it refuses every connection.
        broker = context.enter_context(socket.socket())
        broker.bind(("127.0.0.1", 0))
        address = f"https://127.0.0.1:{(port := free_port())}"
        stack = Stack(
            tmp_path,
            QGEVAL_BASE_URL=address,
            QGEVAL_WEB_WORKERS="1",
            CELERY_BROKER_URL=f"redis://:broker-password@127.0.0.1:{broker.getsockname()[1]}/0",
        )
        trust = start_nginx(context, tmp_path, port, stack.port)
        log = context.enter_context((tmp_path / "qgeval.log").open("w"))
        web = context.enter_context(
            stack.popen("web", "--port", stack.port, stdout=log, stderr=log)
        )
        context.callback(web.terminate)
        check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
        subprocess.run(check, env=stack.environment, check=True)
        panel = {"panel": "generic", "return_url": "https://example.org/done"}
        link = stack.launch(items_table(), recruiting=panel)["link"]
        sign_in = stack.run("user", "link").strip()
        wait_until(lambda: answers("127.0.0.1", stack.port))
        client = context.enter_context(
            httpx.Client(
                verify=trust, follow_redirects=True, headers={"Origin": address}, timeout=60
            )
        )

        projects = client.get(sign_in)
        assert "max-age" in projects.headers["Strict-Transport-Security"]
        assert all(cookie.secure for cookie in client.cookies.jar)
        assert submit(client, projects, name="Second").url == f"{address}/projects/2/"
        assert client.get(f"{address}/static/qgeval/rater.css").status_code == 200
        assert "queued" in submit(client, client.get(f"{address}/projects/1/archive/")).text
        health = httpx.get(f"{stack.url}/health/", timeout=60)
        assert (health.status_code, health.json()["parts"]["broker"]) == (200, False)
        plain = httpx.get(f"{stack.url}/sign-in/", headers={"X-Forwarded-Proto": "http"})
        assert plain.headers["Location"] == f"{address}/sign-in/"

        page = client.get(link, params={"participantId": PANEL_ID})
        for _ in range(3):
            page = submit(client, page).raise_for_status()
        assert re.fullmatch(rf"{address}/r/[^/]+/2/", str(page.url))

        # Errors that quote a panel id, as PostgreSQL's do, on each kind of secret address.
        newcomer = client.get(link, params={"participantId": f"{PANEL_ID}2"})
        with closing(sqlite3.connect(tmp_path / "home/qgeval.sqlite3")) as database:
            for number, event in enumerate(
                ["INSERT ON annotations_rater", "UPDATE ON annotations_step"]
            ):
                fail = f"BEGIN SELECT RAISE(ABORT, '{PANEL_ID}'); END"
                database.execute(f"CREATE TRIGGER fail{number} BEFORE {event} {fail}")
            database.execute("ALTER TABLE auth_user RENAME TO gone")
        reset = sign_in.replace("sign-in", "sign-in/reset")
        failed = [
            submit(client, newcomer),
            submit(client, page),
            *map(client.get, (sign_in, reset)),
        ]
        assert [response.status_code for response in failed] == [500] * 4
        assert client.post(reset, headers={"Origin": "null"}).status_code == 403
        web.terminate()
        web.wait()
        assert client.get(page.url).status_code == 502

    logs = (tmp_path / "qgeval.log").read_text() + (tmp_path / "nginx.log").read_text()
    secrets = [str(one).rstrip("/2").split("/")[-1][:20] for one in (link, sign_in, page.url)]
    assert [one for one in (*secrets, PANEL_ID, "broker-password") if one in logs] == []
    for useful in (
        "/r/<str:token>/<count:number>/",
        "submitting.py",
        "IntegrityError",
        "no such table",
    ):
        assert useful in logs
    assert "The broker did not take job 1" in logs
