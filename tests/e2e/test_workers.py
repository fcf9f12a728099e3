from harness.killed_worker import generate_through_a_kill


def test_a_job_spreads_over_two_workers_and_survives_a_killed_one(full_stack):
    figures = generate_through_a_kill(full_stack, 5000)
    assert figures["items"] == figures["inputs with an item"] == 5000
