"""A large generation job on two Celery workers, one of which is killed in mid-chunk.

    python -m benchmarks.generation_jobs POSTGRES_SERVER_URL REDIS_URL [INPUTS]

The model is a tiny untrained T5, so that all but the network is measured.
"""

import sys
import tempfile

from harness.killed_worker import generate_through_a_kill
from harness.stack import Stack, fresh_database

if __name__ == "__main__":
    postgres, redis, *size = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, fresh_database(postgres) as url:
        running = Stack(folder, DATABASE_URL=url, CELERY_BROKER_URL=redis)
        print(generate_through_a_kill(running, int(size[0]) if size else 100_000))
