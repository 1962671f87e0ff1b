"""Where a job's log, record and benchmark are. Every job imports this, so it needs no config."""

from pathlib import Path


def beside(folder: str, output: Path | str) -> Path:
    """For `results/NAME/a/b`: `results/NAME/FOLDER/a/b`."""
    results, name, *rest = Path(output).parts
    return Path(results, name, folder, *rest)


def log_of(output: Path | str) -> str:
    """The log of the job that has this as its first output."""
    return f"{beside('logs', output)}.log"


def record_of(output: Path | str) -> Path:
    """That job's record."""
    return Path(f"{beside('records', output)}.json")


def benchmark_of(rule: str, output: Path | str) -> str:
    """Where Snakemake keeps that job's time and memory."""
    results, name, _, *rest = Path(output).parts
    return f"{Path(results, name, 'benchmarks', rule, *rest)}.tsv"
