PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/.base
	$(BIN)/spherecover label examples/penguins.csv --target species -o penguins-labelled.csv

test: .venv/.test
	$(BIN)/pytest -q -n 2

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/mkdocs build --strict

# `make bench-search` runs benchmarks/search.py, and so on.
bench-%: .venv/.bench
	$(BIN)/python -m benchmarks.$* $(ARGS)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "pip>=25.1"
	$(BIN)/pip install -q -e .
	touch $@

.PRECIOUS: .venv/.%
.venv/.%: .venv/.base
	$(BIN)/pip install -q -e ".[report,dask]" --group $*
	touch $@
