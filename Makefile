# Each target but gpu-check first makes .venv, with the exact versions of constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint bench gpu-check install

demo: $(READY)
	$(BIN)/snakemake --cores all --rerun-incomplete --quiet rules host reason

# The workers take the groups of tests/conftest.py in order. The third uses the time in which
# the others wait for Slurm, downloads or each other's compiling.
# Collecting once beforehand spares each of them compiling the same libraries. They report its errors.
test: $(READY)
	-$(BIN)/pytest --collect-only >/dev/null
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/python workflow/lint.py config/multi30k.yaml config/pretrained.yaml
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the Multi30k models first, unless they are there. `make bench ONLY=fairseq` runs one part.
bench: $(READY)
	$(BIN)/snakemake --cores all --rerun-incomplete --quiet all --configfile config/multi30k.yaml -- \
		results/multi30k/models/en-de/ar results/multi30k/models/en-de/dat \
		results/multi30k/sets/val-terms.jsonl results/multi30k/sets/test2016.jsonl
	$(BIN)/snakemake --cores all --quiet all --configfile config/pretrained.yaml -- \
		results/pretrained/sets/n17-Dinu-IATE.jsonl results/pretrained/sets/n17-Dinu-Wikt.jsonl
	$(BIN)/snakemake --cores all --quiet all --configfile config/terminology.yaml -- \
		results/terminology/sets/wmt25.jsonl
	$(BIN)/python -m benchmarks $(ONLY)

# This makes no .venv, whose torch might not suit the card. If there is one, PATH finds it first.
gpu-check:
	PYTHONPATH="$(CURDIR)/src$${PYTHONPATH:+:$$PYTHONPATH}" $(PYTHON) -m lexmap.study.gpu_check \
		$(if $(DEVICE),--device $(DEVICE))

install: $(READY)

# uv is far faster than pip, but does not read PIP_FIND_LINKS, where a CPU build of torch may lie.
# Python compiles the third of the packages' files that we use, unless it may not keep the result.
$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"lexmap needs Python 3.11 or newer; name one, as in: make demo PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python \
		$(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode) \
		$(addprefix --find-links=,$(PIP_FIND_LINKS)) \
		--constraint constraints.txt --editable '.[study,dev]'
	touch $@
