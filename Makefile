PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# llama-cpp-python has no wheel. It compiles once, on every core, and pip caches the result.
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: help install demo test lint format reader constraints

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 13

install: $(INSTALLED) ## Install the project and its tools into .venv

demo: $(INSTALLED) ## Prepare the default model, and decide on a few commands and some talk
	$(BIN)/intent-gate model pull
	$(BIN)/python examples/demo.py

test: $(INSTALLED) ## Run the tests, a file to a core; ARGS goes to pytest
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

format: $(INSTALLED) ## Fix what ruff can fix
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

reader: $(INSTALLED) ## Train the reader again from datasets/, and put it into the package
	$(BIN)/pip install --constraint constraints.txt --editable '.[train]'
	$(BIN)/python -m training

constraints: ## Pin constraints.txt to what is in .venv
	echo '# The versions that the tests run on. `make constraints` writes this file.' > constraints.txt
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools >> constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing into .venv. On a new machine, llama.cpp compiles for several minutes.'
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
