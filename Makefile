PYTHON ?= python3
VENV ?= .venv
CONFIG ?= configs/3x3.yaml
BIN := $(VENV)/bin

.PHONY: train test lint proofs books

train: $(VENV)/.installed
	$(BIN)/python train.py $(CONFIG)

test: lint
	$(BIN)/pytest -n 2

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proofs: $(VENV)/.installed-test
	$(BIN)/pytest -m long --verbose tests/test_pretrained.py

books: $(VENV)/.installed
	$(BIN)/python -m inarow.solver.make_books

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e ".[$*]"
	touch $@
