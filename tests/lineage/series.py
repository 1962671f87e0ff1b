"""A tiny study on files of its own, and the things that happen to a study in real use."""

import contextlib
import copy
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import psutil
import yaml
from workflow.project import ROOT, tiny_study

from lexmap.data.settings import Synthetic
from lexmap.data.synthetic.files import write_synthetic

SETTINGS = {
    "models.dat.training.updates": [50],
    "models.ar.training.learning_rate": [0.01],
    "bpe.merges": [120],
    "filters.max_length": [12, 200],  # The second drops no pair.
    "seeds": [[2]],
    "decoding.beam": [3],
    "decoding.top_words": [3],
    "decoding.ordered": [False],
    "sweep.beams": [[2, 3], []],
    "sweep.sentences": [4],
    "pairs.en-de.test_sets.terms.sentences": [8],
    "analysis.bootstrap.resamples": [60, 150],
    "analysis.search_errors": [{"sentences": 2, "beams": [1, 3], "budget": 100}],
    "plots.dpi": [50],
    "description": ["Another name"],
}
RESULTS = ("data", "sets", "models", "training", "checkpoints", "searched", "nbest", "sweep")
RESULTS += ("rescored", "outputs", "tables", "figures", "report", "records")
TIMED = re.compile("second|speed|cost|memory|time_")
LONG_AGO = (1e9, 1e9)


class Series:
    def __init__(self, folder, seed):
        self.folder, self.random, self.undo = folder, random.Random(seed), []
        self.results = folder / "results/tiny"
        self.config = config = tiny_study() | {"wandb": {"mode": "disabled"}}
        test = {"source": "in/test.en", "target": "in/test.de"}
        terms = {"dictionary": "in/glossary.tsv", "skip_frequent": 20}
        config["pairs"]["en-de"] = {
            "train": [{"tsv": "in/train.tsv"}],
            "valid": {"tsv": "in/valid.tsv"},
            "held_out": [test],
            "test_sets": {"terms": {"corpus": dict(test), "terms": terms, "sentences": 12}},
        }
        config["sweep"]["beams"] = [2]
        config["analysis"] = {"bootstrap": config["analysis"]["bootstrap"]}
        for model in config["models"].values():
            model["training"]["updates"] = 40

        write_synthetic(Synthetic(synthetic="dictionary"), folder / "in/glossary.tsv")
        write_synthetic(Synthetic(synthetic="corpus", rows=800), folder / "in/train.tsv")
        rows = (folder / "in/train.tsv").read_text().splitlines()
        sides = zip(*(row.split("\t") for row in rows[:20]), strict=True)
        parts = [*sides, rows[20:40], rows[40:]]
        for name, lines in zip(
            ("test.en", "test.de", "valid.tsv", "train.tsv"), parts, strict=True
        ):
            (folder / "in" / name).write_text("\n".join(lines) + "\n")
        self.versions = {name: [text] for name, text in self.inputs().items()}

    def inputs(self):
        return {path.name: path.read_text() for path in sorted((self.folder / "in").iterdir())}

    def state(self):
        return json.dumps([self.config, self.inputs()], sort_keys=True)

    def start(self, *arguments, folder=None):
        folder = folder or self.folder
        (folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
        command += ["--cores", "1", "--rerun-incomplete", *arguments, "--configfile", "study.yaml"]
        return subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def run(self, *arguments, folder=None):
        """The rules that ran."""
        with self.start(*arguments, folder=folder) as process:
            said = process.stdout.read()
        assert process.returncode == 0, said[-5000:]
        return [rule for rule in re.findall(r"(?m)^(?:local)?rule (\w+):", said) if rule != "all"]

    def tables(self, results=None):
        """Every table as text, without its times."""
        found = {}
        for path in sorted((results or self.results).glob("tables/*.csv")):
            if not TIMED.search(path.name):
                table = pd.read_csv(path, dtype=str)
                table = table[[column for column in table if not TIMED.search(column)]]
                if path.stem == "findings":
                    table = table[[not TIMED.search(str(row)) for row in table.to_numpy().tolist()]]
                found[path.name] = table.to_csv()
        return found

    def fresh_tables(self, folder):
        shutil.copytree(self.folder / "in", folder / "in")
        self.run(folder=folder)
        return self.tables(folder / "results/tiny")

    # The changes. Each says what it did.

    def edit_an_input(self):
        """The file keeps its date."""
        name = self.random.choice(["test.de"] * 3 + ["test.en", "glossary.tsv", "train.tsv"])
        path = self.folder / "in" / name
        lines, before = path.read_text().splitlines(), path.stat()
        i = self.random.randrange(len(lines))
        if name.startswith("test"):  # And its size.
            first, second, *rest = lines[i].split()
            lines[i] = " ".join([second, first, *rest])
        elif self.random.random() < 0.5:
            lines.append(lines[i])
        else:
            del lines[i : i + 10]
        path.write_text("\n".join(lines) + "\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.versions[name].append(path.read_text())
        return f"{name}, line {i + 1}"

    def swap_an_input(self):
        """For a file with an older date, as `rsync -a` leaves it."""
        now = self.inputs()
        versions = [(name, text) for name, texts in self.versions.items() for text in texts]
        other = [(name, text) for name, text in versions if text != now[name]]
        name, text = self.random.choice(other or [("glossary.tsv", now["glossary.tsv"][:2000])])
        (new := self.folder / "new").write_text(text[: text.rindex("\n") + 1])
        os.utime(new, LONG_AGO)
        new.replace(self.folder / "in" / name)
        return name

    def change_a_setting(self):
        key = self.random.choice(sorted(SETTINGS))
        self.undo.append((key, copy.deepcopy(self.config)))
        *sections, last = key.split(".")
        section = self.config
        for name in sections:
            section = section.setdefault(name, {})
        section[last] = self.random.choice(SETTINGS[key])
        return f"{key}: {section[last]}"

    def change_it_back(self):
        if not self.undo:
            return self.change_a_setting()
        key, self.config = self.undo.pop()
        return key

    def delete_a_result(self):
        folder = self.results / self.random.choice(RESULTS)
        found = sorted(path for path in folder.rglob("*") if path.name[0] != ".")
        if not found:
            return self.delete_a_result()
        path = self.random.choice(found)
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        return str(path.relative_to(self.results))

    def delete_snakemakes_folder(self):
        shutil.rmtree(self.folder / ".snakemake")
        return ".snakemake"

    def kill_a_job(self):
        """After another change, and half of the time with Snakemake itself."""
        cause = self.random.choice([self.delete_a_result] * 2 + [self.change_it_back])()
        whole, delay = self.random.random() < 0.5, self.random.uniform(0.1, 1.2)
        with self.start() as process:
            started = (re.match(r"(?:local)?rule (?!all)(\w+):", line) for line in process.stdout)
            if (rule := next(filter(None, started), None)) is None:
                return self.kill_a_job()
            time.sleep(delay)
            with contextlib.suppress(psutil.NoSuchProcess):
                snakemake = psutil.Process(process.pid)
                for each in [snakemake] * whole + snakemake.children(recursive=True):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        each.send_signal(signal.SIGKILL)
            process.stdout.read()
        if process.returncode == 0:  # The job had ended.
            return self.kill_a_job()
        if whole:
            self.run("--unlock")
        return f"{rule[1]}{' and Snakemake' if whole else ''}, after {cause}"

    def changes(self, count):
        """In rounds, each of which has every kind once."""
        kinds = [self.edit_an_input, self.swap_an_input, self.change_a_setting, self.change_it_back]
        kinds += [self.delete_a_result, self.delete_snakemakes_folder, self.kill_a_job]
        rounds = (self.random.sample(kinds, len(kinds)) for _ in range(count))
        return [change for each in rounds for change in each][:count]
