"""Generation from file to file."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from qgeval.analysis.funnel import Funnel, funnel
from qgeval.errors import QgevalError
from qgeval.languages import check_language
from qgeval.progress import Progress
from qgeval.specs.base import Language
from qgeval.specs.generation import GenerationSettings
from qgeval.specs.operator import is_endpoint
from qgeval.specs.reading import pop_reading
from qgeval.splits.memory import Memory, read_memory
from qgeval.tables.documents import holds_text, read_documents
from qgeval.tables.examples import read_examples
from qgeval.tables.inputs import read_inputs
from qgeval.tables.items import items_frame, write_items
from qgeval.tables.language_check import checking_language
from qgeval.tables.records import CUT_NOTE, Input, Item, count_cut
from qgeval.tables.source import Source
from worker.generation.generator import Generator
from worker.generation.related import QuestionGraph
from worker.generation.reply_patterns import asks
from worker.generation.resuming import ResumingGenerator
from worker.runtime.endpoint_trial import TRIAL_SIZE, trial_places
from worker.runtime.hub import fetch

# Enough for batches of like length, and few enough for the progress bar to move.
_CHUNK = 128
_UNASKED = "kept questions without a question mark, which may be refusals or remarks"


@dataclass(frozen=True)
class Run:
    # None when the items were written to a file instead.
    items: pd.DataFrame | None
    system: str
    signature: str
    inputs: int
    # Items by (status, reason).
    counts: Counter[tuple[str, str]]
    # What was repaired or left out while reading, such as wrong answer offsets, and what to check.
    notes: Counter[str]
    # For generation from documents.
    funnel: Funnel | None


def generate(
    inputs: Source | Sequence[Source],
    *,
    model: str | Path,
    out: str | Path | None = None,
    language: Language = "en",
    system: str | None = None,
    sample_inputs: int | None = None,
    progress: Progress = lambda done, total: None,
    **settings: Any,
) -> Run:
    """Generate questions for a table of inputs, or for documents.

    `settings` are those of `GenerationSettings`. Text and Markdown files and folders are read as
    documents, and so is a table if `pipeline` is given (`{}` for the defaults). With `out`, items
    stream to that file in flat memory; without, they come back in `Run.items`. A run that was
    interrupted goes on where it stopped. `sample_inputs` takes that many inputs at random, and
    the same ones from the same files whatever the model and the settings are.
    """
    language = check_language(language)
    reading = pop_reading(settings, language)
    sources = [inputs] if isinstance(inputs, Source) else list(inputs)
    if settings.get("pipeline") is None and any(map(holds_text, sources)):
        settings["pipeline"] = {}
    if isinstance(settings.get("examples"), Source):
        settings["examples"] = read_examples(settings["examples"])
    spec = GenerationSettings.parse({"model": str(model), **settings})
    _check(sources, spec, out)
    if sample_inputs is not None and sample_inputs < 1:
        raise QgevalError("A sample needs at least one input.")
    system = system or PurePath(model).name or "model"

    def read(notes: Counter[str]) -> Iterator[Input]:
        if spec.pipeline:
            return read_documents(sources, notes=notes, **reading)
        return read_inputs(sources[0], notes=notes, **reading)

    # A first pass finds a faulty row before hours are spent on those above it.
    notes: Counter[str] = Counter()
    total, columns = 0, set[str]()
    for source in checking_language(read(notes), language):
        total += 1
        columns.update(source.columns)
    spec.check_columns(columns)
    places: Collection[int] = range(total)
    if sample_inputs and sample_inputs < total:
        places = set(random.Random(0).sample(range(total), sample_inputs))
        notes["inputs left out of the sample"] = total - sample_inputs
        total = sample_inputs

    def chosen() -> Iterator[Input]:
        return (source for place, source in enumerate(read(Counter())) if place in places)

    generator = Generator(spec, system=system, language=language)
    if is_endpoint(spec.model) and total > TRIAL_SIZE:
        tried = trial_places(total)
        sample = [source for place, source in enumerate(chosen()) if place in tried]
        generator.try_endpoint(sample, chosen())
    resuming = ResumingGenerator(generator, system)
    generate_part = generator.generate if is_endpoint(spec.model) else resuming.generate
    memory = Memory() if is_endpoint(spec.model) else read_memory(fetch(spec.model).folder)
    counts: Counter[tuple[str, str]] = Counter()

    def own_items() -> Iterator[Item]:
        stream = chosen()
        size = 1 if spec.pipeline else _CHUNK
        for done in range(0, total, size):
            progress(done, total)
            taken = list(islice(stream, size))
            part = generate_part(taken)
            signature = generator.signature
            if cut := count_cut(part):
                notes[CUT_NOTE] += cut
            notes.update(_seen_note(source, memory) for source in taken if memory.has_seen(source))
            if generator.is_chat:
                notes.update(_UNASKED for item in part if _is_kept_unasked(item))
            for item in part:
                yield replace(item, extra=item.extra | {"signature": signature})
        progress(total, total)

    def items() -> Iterator[Item]:
        stream = own_items()
        if spec.pipeline and spec.pipeline.related_questions:
            graph = QuestionGraph(spec.pipeline.related_questions, language)
            stream = _with_related(stream, graph, chosen())
        for item in stream:
            counts[item.status, item.reason] += 1
            yield item

    frame = None
    if out is None:
        frame = items_frame(items())
    else:
        write_items(items(), Path(out))
    resuming.forget()
    stages = funnel(counts, total, reader=spec.pipeline.reader) if spec.pipeline else None
    return Run(frame, system, generator.signature, total, counts, notes, stages)


def _seen_note(source: Input, memory: Memory) -> str:
    use = "trained" if memory.has_learned(source) else "validated"
    return f"inputs whose passage the model was {use} on"


def _is_kept_unasked(item: Item) -> bool:
    return item.status == "kept" and not asks(item.question)


def _with_related(
    items: Iterator[Item], graph: QuestionGraph, documents: Iterator[Input]
) -> Iterator[Item]:
    for item in items:
        graph.add(item)
        yield item
    yield from graph.related(documents)


def _check(sources: Sequence[Source], spec: GenerationSettings, out: str | Path | None) -> None:
    if not sources or (len(sources) > 1 and not spec.pipeline):
        raise QgevalError("Give one table of inputs, or one or more documents.")
    paths = (Path(source).resolve() for source in sources if isinstance(source, str | Path))
    if out is not None and Path(out).resolve() in paths:
        raise QgevalError(f"{out} is an input; write the items to another file.")
