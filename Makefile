PYTHON ?= python3
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --no-compile --editable

# Libraries are compiled to bytecode as they are used: that is quicker than compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-plain test-checked lint

demo: .venv/installed
	@mkdir -p build
	$(BIN)/cubeparse train --config fast --train examples/sample.conllu --output build/demo.model
	@echo; echo "The model just trained on 30 sentences:"
	echo "The old teacher reads a letter." | $(BIN)/cubeparse parse --model build/demo.model --format tree
	@echo "The built-in English model:"
	echo "San Jose cops kill man with knife." | $(BIN)/cubeparse parse --format tree

# Kernels do not check bounds in use, so their tests run a second time with checks on.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(MAKE) --no-print-directory --jobs=2 --output-sync test-plain test-checked

test-plain:
	$(BIN)/pytest

test-checked:
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/fuzz tests/corpus tests/engine tests/transition tests/segmentation tests/tagging tests/graph/test_algorithms.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
