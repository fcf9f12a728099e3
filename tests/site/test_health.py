import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.utils import timezone

from annotations.domain.jobs import job_control
from qgeval.site import QUEUES, SCHEDULER, health, home, scheduler
from qgeval.site.celery import app


def test_health_is_yes_or_no_and_fails_only_with_the_database(db, client, monkeypatch):
    def ask():
        response = client.get("/health/")
        body = response.json()
        assert {type(works) for works in body["parts"].values()} == {bool}
        failing = {name for name, works in body["parts"].items() if not works}
        return response.status_code, body["status"], failing

    def unreachable():
        raise OperationalError

    assert ask() == (200, "degraded", {SCHEDULER, *QUEUES})
    job_control.signal_alive([SCHEDULER, *QUEUES])
    assert ask() == (200, "ok", set())
    monkeypatch.setattr(health, "LEAST_FREE_BYTES", 2**62)
    assert ask() == (200, "degraded", {"disk"})
    monkeypatch.setattr(job_control, "served_queues", unreachable)
    assert ask()[:2] == (503, "down")


def test_a_broker_that_hangs_holds_one_request_and_no_other(monkeypatch):
    asked, ended, calls = threading.Event(), threading.Event(), []

    def hang():
        calls.append(1)
        asked.set()
        return len(calls) == 1 and ended.wait()

    monkeypatch.setattr(health, "broker_answers", hang)
    monkeypatch.setattr(health, "_broker", health._Broker())
    monkeypatch.setattr(job_control, "served_queues", set)
    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(health.check_parts)
        asked.wait()
        meanwhile = health.check_parts()
        ended.set()
    assert (meanwhile["broker"], first.result()["broker"], calls) == (False, True, [1])


def test_tidying_removes_delivered_messages_and_expired_sessions(transactional_db):
    with app.connection_for_write() as broker, closing(broker.SimpleQueue("tidied")) as queue:
        queue.put("delivered")
        queue.put("waiting")
        queue.get(block=False).ack()
        for name, days in {"expired": -1, "current": 1}.items():
            Session.objects.create(pk=name, expire_date=timezone.now() + timedelta(days))
        scheduler.tidy()
        with closing(sqlite3.connect(home.HOME / "broker.sqlite3")) as stored:
            assert stored.execute("SELECT min(visible) FROM kombu_message").fetchone() == (1,)
        assert queue.get(block=False).payload == "waiting"
    assert [session.pk for session in Session.objects.all()] == ["current"]
