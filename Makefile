PYTHON ?= python3
VENV ?= .venv
CONFIG ?= configs/3x3.yaml
TESTS ?= not long
BIN := $(VENV)/bin
# An index with torch's CPU build, which spares a download of CUDA. pytorch.org names one.
TORCH_INDEX ?=
# Packages are installed uncompiled. Without a cache, each process of a test would compile torch.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train check test pytest kernels lint proofs books api tables

train: $(VENV)/.installed
	$(BIN)/python train.py $(CONFIG)

check:
	$(MAKE) -j2 lint pytest TESTS="not long and not slow"

test:
	$(MAKE) -j2 lint pytest

# One thread for each worker, as torch's idle threads would spin on the other worker's core.
pytest: $(VENV)/.installed-test kernels
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -m "$(TESTS)"

# Compiles the solver, the tree search and the proofs while the test tools install, and not in each worker.
kernels: $(VENV)/.installed
	$(BIN)/python -m inarow solve 3x3 > /dev/null
	$(BIN)/python -m inarow eval mcts:2 --game 3x3 --against random --games 1 > /dev/null
	$(BIN)/python -m inarow solve gomoku h8h7i7j6i9j10 --no-book > /dev/null

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proofs: $(VENV)/.installed-test
	$(BIN)/pytest -m long --verbose

books: $(VENV)/.installed
	$(BIN)/python -m inarow.solver.make_books

api: $(VENV)/.installed
	$(BIN)/python docs/make_api.py

tables: $(VENV)/.installed
	$(BIN)/python -m docs.make_tables

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed-torch: | $(BIN)/python
ifdef TORCH_INDEX
	$(BIN)/pip install --quiet -c constraints.txt --index-url "$(TORCH_INDEX)" torch
else
	@echo "Installing torch. On Linux, PyPI's build comes with about 3 GB of CUDA."
	@echo "For the small CPU build, stop and run: make TORCH_INDEX=<the CPU index on pytorch.org>"
endif
	touch $@

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/.installed-torch
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[$*]"
	touch $@
