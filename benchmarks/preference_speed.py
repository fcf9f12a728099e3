"""CPU time of the analysis of LLMFAO's comparisons, beside evalica's bootstrap of them.

    python -m venv /tmp/evalica && /tmp/evalica/bin/pip install evalica
    OMP_NUM_THREADS=1 python -m benchmarks.preference_speed --evalica /tmp/evalica/bin/python

Neither side's imports are timed. qgeval's time includes reading the file and making every table.
evalica makes percentile intervals, which are quicker than its default ones.
"""

import argparse
import json
import subprocess
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from qgeval.reports.analyze import analyze

RESAMPLES = 1000
_EVALICA = """
import json, sys, time
import evalica, numpy as np, pandas as pd

table = pd.read_csv(sys.argv[1])
sides = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
winners = [sides[winner] for winner in table["winner"]]
start = time.process_time()
found = evalica.bootstrap(
    evalica.bradley_terry, table["left"], table["right"], winners,
    n_resamples=int(sys.argv[2]), bootstrap_method="percentile", random_state=0,
)
seconds = time.process_time() - start
logs = np.log(found.distribution)
centred = logs.sub(logs.mean(axis=1), axis=0)
width = centred.quantile(0.975) - centred.quantile(0.025)
print(json.dumps({"seconds": seconds, "version": evalica.__version__, "width": width.to_dict()}))
"""


def timed_strengths(comparisons: Path | pd.DataFrame) -> tuple[float, pd.DataFrame]:
    start = process_time()
    report = analyze(comparisons, resamples=RESAMPLES)
    return process_time() - start, report.strengths.set_index("system")


def ten_times(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path)
    return pd.concat(table.assign(prompt=table["prompt"] + 100 * copy) for copy in range(10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evalica", required=True, help="A Python that has evalica.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    path = options.data / "llmfao" / "crowd-comparisons.csv"

    command = [options.evalica, "-c", _EVALICA, str(path), str(RESAMPLES)]
    theirs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    seconds, strengths = timed_strengths(path)
    wider = np.median((strengths["high"] - strengths["low"]) / pd.Series(theirs["width"]))
    print(f"evalica {theirs['version']}: {theirs['seconds']:.2f} s")
    print(f"qgeval: {seconds:.2f} s, {theirs['seconds'] / seconds:.1f} times as fast")
    print(f"qgeval's median interval is {wider:.2f} times as wide")
    print(f"qgeval on ten times the prompts: {timed_strengths(ten_times(path))[0]:.2f} s")


if __name__ == "__main__":
    main()
