"""How quickly `qgeval project import` refuses files over each limit, with its memory capped.

python -m benchmarks.refusals [--megabytes 1000]
"""

import argparse
import io
import os
import resource
import subprocess
import tempfile
import zipfile
from itertools import chain, repeat

import xlsxwriter

from harness.stack import Stack
from qgeval.tables import limits

HEADER = b"input_id,system,context,question\n"
MILLION = 1_000_000


def text(*parts):
    def write(path):
        with path.open("wb") as file:
            file.writelines(chain(*parts))

    return write


def hollow(size, start):
    def write(path):
        path.write_bytes(start * 100_000)
        os.truncate(path, size)

    return write


def workbook(cells=(), padding=0):
    """With these cells below the header, and millions of spaces within the sheet."""

    def write(path):
        with xlsxwriter.Workbook(plain := io.BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, HEADER.decode().strip().split(","))
            for cell in cells:
                sheet.write(*cell)
        with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
            for name in old.namelist():
                with new.open(name, "w") as part:
                    part.write(old.read(name))
                    part.writelines(repeat(b" " * MILLION, padding if "sheet1" in name else 0))

    return write


def cases():
    many = (b"".join(b"%d,a,b,c\n" % (n * MILLION + m) for m in range(MILLION)) for n in range(11))
    wide = b"input_id,system," + b",".join(b"c%d" % n for n in range(1990)) + b"\n"
    numbers = (b"%d,a" % n + b",1" * 1990 + b"\n" for n in range(26_000))
    shared = ((row, 2, "x" * 30_000) for row in range(1, 20_000))
    return {
        ("items", "size.csv"): hollow(limits.FILE_BYTES + MILLION, HEADER),
        ("items", "rows.csv"): text([HEADER], many),
        ("items", "rows.jsonl"): text(repeat(b'{"context":"a"}\n' * MILLION, 11)),
        ("items", "line.csv"): text([HEADER], repeat(b"a" * MILLION, 400)),
        ("items", "cell.csv"): text([HEADER, b"1,a,", b"a" * 2 * MILLION, b",Why?\n"]),
        ("items", "columns.csv"): text([HEADER.strip(), b",a" * MILLION, b"\n1,a,b,c\n"]),
        ("items", "nesting.json"): text([b'[{"a":' * MILLION]),
        ("items", "size.json"): hollow(limits.DOCUMENT_BYTES + MILLION, b'[{"a":1},'),
        ("items", "values.json"): text([b"["], repeat(b"{}," * MILLION, 90), [b"{}]"]),
        ("items", "unpacked.xlsx"): workbook(padding=1200),
        ("items", "stray-cell.xlsx"): workbook([(1_048_575, 16_383, "x")]),
        ("items", "shared-text.xlsx"): workbook(shared),
        ("ratings", "cells.csv"): text([wide], numbers),
        ("documents", "book.txt"): text(repeat(b"Word. " * MILLION, 70)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="of address space")
    cap = parser.parse_args().megabytes * MILLION
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder, DATABASE_URL="", OPENBLAS_NUM_THREADS="1")
        stack.run("project", "create", "Limits")
        for (kind, name), write in cases().items():
            write(path := stack.folder / name)
            with stack.popen(
                *("project", "import", 1, kind, name),
                stderr=subprocess.PIPE,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
            ) as process:
                said = process.stderr.read()
                used = os.wait4(process.pid, 0)[2]
            seconds, size = used.ru_utime + used.ru_stime, path.stat().st_size / MILLION
            print(f"{size:7.1f} MB  CPU {seconds:4.1f} s  {said.strip()[-120:]}", flush=True)
            assert said.startswith(f"Error: {name}"), "It was not refused with a reason."
            path.unlink()


if __name__ == "__main__":
    main()
