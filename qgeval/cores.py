"""How many of the processor's cores this process should use."""

import os

from joblib import cpu_count


def usable_cores() -> int:
    """Those that the system allows it, unless `OMP_NUM_THREADS` asks for fewer."""
    allowed: int = cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, max(int(asked), 1)) if asked.isdigit() else allowed
