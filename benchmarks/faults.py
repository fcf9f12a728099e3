"""Fifty kills and four full disks, under rating load and running jobs. Run it as root.

python -m benchmarks.faults [embedded] [servers]
"""

import json
import sys
import time
from random import Random

from harness.faults.machine import lacking
from harness.faults.trial import FULL_DISK, run_trial

_OWN = {"web server": 6, "models worker": 5, "short workers": 2, "scheduler": 2, FULL_DISK: 2}
PLANS = {
    "embedded": _OWN | {"web server": 9, "models worker": 7},
    "servers": _OWN | {"Redis": 7, "PostgreSQL": 8},
}

if needs := lacking():
    sys.exit(f"This needs {' and '.join(needs)}.")
failed = False
for name in sys.argv[1:] or PLANS:
    faults = [fault for fault, times in PLANS[name].items() for _ in range(times)]
    Random(0).shuffle(faults)
    started = time.monotonic()
    figures, flaws = run_trial(faults, embedded=name == "embedded")
    print(name, f"{time.monotonic() - started:.0f} s", json.dumps(figures | flaws, indent=2))
    failed |= any(flaws.values())
sys.exit(failed)
