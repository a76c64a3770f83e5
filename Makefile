PYTHON ?= python3
VENV ?= .venv
RESOLUTION ?= highest
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

# uv installs no bytecode, so without this every process would compile the libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-lowest lint docs check-wheel check-git

demo: $(VENV)/.base
	$(BIN)/spherecover label examples/penguins.csv --target species -o penguins-labelled.csv

test: $(VENV)/.test
	$(BIN)/pytest -q -n 2 --dist loadfile $(ARGS)

# Old libraries use names that their own, newer dependencies have since deprecated.
test-lowest:
	$(MAKE) test VENV=.venv-lowest RESOLUTION=lowest-direct ARGS="-W ignore::DeprecationWarning $(ARGS)"

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	$(BIN)/mkdocs build --strict

check-wheel: $(VENV)/.base
	rm -rf dist
	$(BIN)/uv build --quiet --python $(BIN)/python
	.ci/check-install $(BIN) "file://$$(ls "$(CURDIR)"/dist/*.whl)"

check-git: $(VENV)/.base
	.ci/check-install $(BIN) "git+file://$(CURDIR)"

# `make bench-search` runs benchmarks/search.py, and so on.
bench-%: $(VENV)/.bench
	$(BIN)/python -m benchmarks.$* $(ARGS)

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv
	$(INSTALL) --resolution $(RESOLUTION) --editable .
	touch $@

# One of pyproject.toml's dependency groups, with both extras.
.PRECIOUS: $(VENV)/.%
$(VENV)/.%: $(VENV)/.base
	$(INSTALL) --resolution $(RESOLUTION) --editable ".[report,dask]"
	$(INSTALL) --group $*
	touch $@
