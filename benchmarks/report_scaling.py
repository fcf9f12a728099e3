"""Time and memory of `qgeval analyze` on QGEval, copied until it has many more inputs.

python -m benchmarks.report_scaling [../shared/data]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd


def run_analyze(folder, *options):
    """What the command costs on the files in a folder. The memory is its largest process's."""
    command = [Path(sys.executable).with_name("qgeval"), "analyze", folder / "ratings.csv"]
    for name in ("scores", "items"):
        if (folder / f"{name}.csv").exists():
            command += [f"--{name}", folder / f"{name}.csv"]
    start = time.perf_counter()
    process = subprocess.Popen(
        [*command, "--out", folder / "report", *options], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    assert status == 0
    cpu_seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return f"{seconds:.1f} s ({cpu_seconds:.1f} CPU-seconds), {megabytes:,.0f} MB"


def write_copies(source, folder, copies, slider):
    """Scores are shaken, so copies add no ties. A `slider` rates 0-100, with a fifth missing."""
    rng = np.random.default_rng(0)
    for name in ("ratings", "scores", "items"):
        table = pd.read_csv(source / f"{name}.csv")
        for copy in range(copies):
            part = table.assign(input_id=table["input_id"] + f"-{copy}")
            figures = part.select_dtypes("number")
            if name == "items":
                part["context"] += f" ({copy})"
            elif name == "scores":
                figures = (figures + rng.normal(size=figures.shape) / 1000).round(6)
            elif slider:
                figures = (figures * 30 + rng.normal(size=figures.shape) * 10).round().clip(0, 100)
            if name != "items":
                part[figures.columns] = figures.mask(rng.random(figures.shape) < 0.2 * slider)
            part.to_csv(folder / f"{name}.csv", mode="a", header=copy == 0, index=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--slider", action="store_true", help="rate 0-100, with gaps")
    parser.add_argument("--formats", nargs="+", default=["csv", "csv,html", "all"])
    options = parser.parse_args()
    for copies in options.copies:
        with TemporaryDirectory() as folder:
            write_copies(options.data / "qgeval", Path(folder), copies, options.slider)
            for formats in options.formats:
                cost = run_analyze(Path(folder), "--format", formats)
                print(f"{3000 * copies:,} items, {formats}: {cost}", flush=True)


if __name__ == "__main__":
    main()
