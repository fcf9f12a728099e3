"""CPU time and peak memory of `qgeval.generate` as its input grows tenfold.

    OMP_NUM_THREADS=1 python -m benchmarks.generation_scale [DATA_FOLDER]

Tables run on a tiny untrained T5, so that all but the network is measured. Documents run on the
default pipeline with flan-t5-small. Each run has a process of its own.
"""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import qgeval
from harness.tiny_model import MODEL, save_tiny_model
from qgeval.tables.documents import read_documents
from qgeval.tables.inputs import read_inputs
from qgeval.tables.writing import write_table


def measure(label: str, inputs: Path, out: Path, **settings: Any) -> None:
    run = qgeval.generate(inputs, out=out, **settings)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    print(f"{label}: {run.counts.total():,} items, {seconds:.0f} CPU-s, {megabytes} MB", flush=True)
    if run.funnel:
        print(" ", asdict(run.funnel), flush=True)


def main(xquad: Path, folder: Path) -> None:
    inputs, out, tiny = folder / "inputs.csv", folder / "items.csv", folder / "tiny"
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        pool.submit(save_tiny_model, tiny).result()
        for count in (10_000, 100_000):
            rows = (
                {"input_id": number, "context": source.context, "answer": source.answer}
                for number, source in enumerate(islice(cycle(read_inputs(xquad)), count))
            )
            write_table(rows, inputs)
            label = f"{count:,} inputs"
            pool.submit(measure, label, inputs, out, model=tiny, max_question_tokens=4).result()
        for count in (2, 20):
            documents = islice(read_documents(xquad), count)
            write_table(({"id": d.input_id, "text": d.context} for d in documents), inputs)
            label = f"{count} documents"
            pool.submit(measure, label, inputs, out, model=MODEL, pipeline={}).result()


if __name__ == "__main__":
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    with tempfile.TemporaryDirectory() as name:
        main(data / "squad-format" / "xquad.en.json", Path(name))
