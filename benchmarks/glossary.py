"""How long a glossary takes to load, and to find a sentence's terms, by its size.

Usage: python benchmarks/glossary.py [--entries 500000] [--formats csv xlsx tbx]

Entries are made-up terms of one to three words. Times are CPU time on one core, each from a new
process, and memory is that process's peak.
"""

import argparse
import csv
import random
import resource
import string
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import openpyxl

from lexmap import Glossary

SMALL, SENTENCES = 1000, 1000


def words(draw: random.Random, count: int) -> str:
    letters = string.ascii_lowercase + "ü"
    return " ".join("".join(draw.choices(letters, k=draw.randint(4, 9))) for _ in range(count))


def entries(count: int) -> list[tuple[str, str]]:
    draw = random.Random(1)
    return [(words(draw, 1 + i % 3), words(draw, 1 + i % 2)) for i in range(count)]


def write(path: Path, count: int) -> None:
    rows = [("English", "German"), *entries(count)]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(rows)
            return
        side = '<langSet xml:lang="{}"><tig><term>{}</term></tig></langSet>\n'.format
        file.write("<martif><text><body>\n")
        for source, target in rows[1:]:
            file.write(f"<termEntry>\n{side('en', source)}{side('de', target)}</termEntry>\n")
        file.write("</body></text></martif>\n")


def measure(path: Path) -> str:
    """Each sentence has 20 other words and two of the first entries."""
    draw, terms = random.Random(2), [source for source, _ in entries(SMALL)]
    sentences = [
        " ".join([words(draw, 10), draw.choice(terms), words(draw, 10), draw.choice(terms)])
        for _ in range(SENTENCES)
    ]
    start = time.process_time()
    glossary = Glossary.load(path, pair="en-de")
    loaded = time.process_time()
    found = [len(glossary.constraints(sentence).require) for sentence in sentences]
    each = (time.process_time() - loaded) / SENTENCES
    assert min(found) >= 2
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{loaded - start:.2f} | {each * 1000:.2f} | {peak:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=500_000)
    parser.add_argument("--formats", nargs="+", choices=["csv", "xlsx", "tbx"])
    options = parser.parse_args()
    cases = [
        (kind, max(options.entries, SMALL)) for kind in options.formats or ["csv", "xlsx", "tbx"]
    ]
    print("| format | entries | loading, s | matching, ms a sentence | memory, MiB |")
    print("|---|--:|--:|--:|--:|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for kind, count in [("csv", SMALL), *cases]:
            path = Path(folder, f"{count}.{kind}")
            pool.submit(write, path, count).result()
            figures = pool.submit(measure, path).result()
            print(f"| {kind.upper()} | {count:,} | {figures} |", flush=True)
