PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALL := $(if $(shell command -v uv),uv pip install --quiet --compile-bytecode --python $(BIN)/python,$(BIN)/python -m pip install --quiet)

.PHONY: demo test check benchmarks

demo: .venv/installed
	$(BIN)/ontokin demo

test: .venv/installed-$(EXTRAS)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check: .venv/installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/installed-benchmarks
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	$(BIN)/python -m compileall -q ontokin
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(INSTALL) -e ".[$*]"
	$(BIN)/python -m compileall -q ontokin
	touch $@
