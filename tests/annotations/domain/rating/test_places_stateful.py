"""Whatever raters and researchers do, no stored rating is lost and no place is held twice."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from annotations.domain.rating import exclusions, joining, leaving, pages, places, submitting
from annotations.domain.rating.responses import read_responses
from annotations.domain.rating.steps import OutOfReach
from annotations.models import Assignment, Release, Step
from qgeval.errors import QgevalError
from tests.bot import items_table

pytestmark = [pytest.mark.slow, pytest.mark.both_databases]

RATINGS_PER_ITEM = 2
STEPS = (1, 2)
# Taken modulo the number of raters who have joined.
ANY_RATER = st.integers(0, 5)
ANY_VALUE = st.integers(1, 5)


class Places(RuleBasedStateMachine):
    def __init__(self, study, owner):
        super().__init__()
        self.study, self.owner = study, owner
        self.savepoint = transaction.savepoint()
        self.raters = []
        # By the rater's number and the step's.
        self.acknowledged = {}

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def rater(self, index):
        return self.raters[index % len(self.raters)]

    @initialize()
    def begin(self):
        """Most faults need raters, finished or not, whose places have gone to others."""
        self.consent()
        self.consent()
        self.expire()
        self.consent()
        self.consent()
        self.finish(0, 3)

    @rule()
    def consent(self):
        with suppress(joining.TurnedAway):
            self.raters.append(joining.consent(self.study, joining.Entrant()))
            pages.answer_page(self.raters[-1], "instructions", {})

    @rule(index=ANY_RATER, step=st.sampled_from(STEPS), value=ANY_VALUE)
    def rate(self, index, step, value):
        rater = self.rater(index)
        with suppress(OutOfReach):
            submitting.rate(rater.key, step, {"fluency": str(value)})
            self.acknowledged[rater.number, step] = {"fluency": value}

    @rule(index=ANY_RATER, value=ANY_VALUE)
    def finish(self, index, value):
        pages.answer_page(self.rater(index), "instructions", {})
        for step in STEPS:
            self.rate(index, step, value)
        pages.answer_page(self.rater(index), "feedback", {})

    @rule(index=ANY_RATER)
    def stop(self, index):
        leaving.quit_study(self.rater(index))

    @rule(index=ANY_RATER)
    def undo_stop(self, index):
        leaving.resume_study(self.rater(index))

    @rule(index=ANY_RATER)
    def exclude(self, index):
        with suppress(QgevalError):
            exclusions.exclude_rater(self.owner, self.rater(index), reason="Careless")

    @rule(index=ANY_RATER)
    def reinstate(self, index):
        with suppress(QgevalError):
            exclusions.reinstate_rater(self.owner, self.rater(index))

    @rule(index=ANY_RATER)
    def withdraw(self, index):
        rater = self.rater(index)
        leaving.withdraw(rater)
        for step in STEPS:
            self.acknowledged.pop((rater.number, step), None)

    @rule()
    def expire(self):
        Assignment.objects.update(active_at=F("active_at") - timedelta(hours=2))
        Step.objects.update(answered_at=F("answered_at") - timedelta(hours=2))
        places.expire_all_leases()

    @invariant()
    def what_was_acknowledged_is_what_is_stored(self):
        answered = Step.objects.exclude(answered_at=None)
        rows = answered.values_list("assignment__rater__number", "number", "responses")
        assert {(rater, step): responses for rater, step, responses in rows} == self.acknowledged

    @invariant()
    def each_taken_place_has_one_holder(self):
        held = places.holders(self.study.pk).values_list("workload", flat=True)
        taken = self.study.workloads.filter(taken=True).values_list("pk", flat=True)
        assert sorted(held) == sorted(taken)

    @invariant()
    def no_finished_work_waits_while_its_place_is_free(self):
        late = Assignment.objects.filter(released=Release.EXPIRED, rater__finished_at__isnull=False)
        free = self.study.workloads.filter(taken=False)
        assert not free.filter(digest__in=late.values("workload__digest")).exists()

    @invariant()
    def no_question_counts_more_ratings_than_were_asked_for(self):
        counts = Counter(one.task.id for one in read_responses(self.study) if one.counts)
        assert max(counts.values(), default=0) <= RATINGS_PER_ITEM


def test_any_sequence_of_events(launched, owner):
    study = launched(
        items_table(1),
        criteria=["fluency"],
        questions_per_rater=len(STEPS),
        ratings_per_item=RATINGS_PER_ITEM,
    )
    # Shrinking a failure would take minutes.
    quick = settings(max_examples=15, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Places(study, owner), settings=quick)
