SHELL := bash
MAKEFLAGS += --no-print-directory

PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --constraint constraints.txt
# The project's dependencies, a line each, and those of an extra if one is named.
DEPENDENCIES = $(BIN)/python -c 'import sys, tomllib; p = tomllib.load(sys.stdin.buffer)["project"]; \
	print(*p["dependencies"], *p["optional-dependencies"].get("$(1)", ()), sep="\n")' < pyproject.toml
NOT_FOR_THE_READER := APScheduler|httpx|Jinja2|llama-cpp-python|llguidance|prometheus-client|scipy

# Each of these files says that a part of .venv is up to date.
READER := .venv/.reader
LLAMA := .venv/.llama
RUNTIME := .venv/.runtime
INSTALLED := .venv/.installed

.PHONY: help install install-light demo demo-reader download test lint format reader constraints

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 13

install: $(INSTALLED) ## Install the project and its tools into .venv

install-light: | $(BIN)/pip ## Install all but llama.cpp and the tools, which is enough for `model: null`
	$(call DEPENDENCIES,serve) | grep -v '^llama-cpp-python' | \
		$(PIP_INSTALL) --quiet --no-compile --requirement /dev/stdin
	$(PIP_INSTALL) --quiet --no-deps --editable .

# The two sides of the pipe run at once. What the left one prints waits there for `cat`.
demo: | $(BIN)/pip ## Show the reader's decisions while the default model is prepared, then the model's
	@set -o pipefail; $(MAKE) -s $(LLAMA) 2>&1 | \
		(trap cat EXIT; $(MAKE) -s -j1 demo-reader download < /dev/null)
	@$(MAKE) -s $(RUNTIME)
	@$(BIN)/python examples/demo.py smollm2-1.7b

demo-reader: $(READER) ## Show only the reader's decisions, which need no compiler and no model
	@$(BIN)/python examples/demo.py

download: $(READER)
	$(BIN)/intent-gate model pull --download-only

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
	$(PIP_INSTALL) --editable '.[train]'
	$(BIN)/python -m training

constraints: ## Pin constraints.txt to what is in .venv
	echo '# The versions that the tests run on. `make constraints` writes this file.' > constraints.txt
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools >> constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

.SILENT: $(READER) $(LLAMA) $(RUNTIME)
$(READER) $(LLAMA) $(RUNTIME) $(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip

# Most of pip's time would go into byte-compiling modules that the demo never imports.
$(READER):
	@echo 'Installing what the reader needs into .venv.'
	$(DEPENDENCIES) | grep -vE '^($(NOT_FOR_THE_READER))\b' | \
		$(PIP_INSTALL) --quiet --no-compile --requirement /dev/stdin
	$(PIP_INSTALL) --quiet --no-deps --editable .
	touch $@

$(LLAMA):
	scripts/install-llama .venv
	touch $@

$(RUNTIME): $(READER) $(LLAMA)
	@echo 'Installing the remaining packages.'
	$(DEPENDENCIES) | $(PIP_INSTALL) --quiet --no-compile --requirement /dev/stdin
	touch $@

$(INSTALLED): $(LLAMA)
	$(PIP_INSTALL) --editable '.[dev]'
	touch $(READER) $(RUNTIME) $@
