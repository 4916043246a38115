PYTHON ?= python3
BIN := .venv/bin
# One thread for each library, because the test files already run side by side.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -rfEs \
	-n auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-slow lint docs install

demo: install
	$(BIN)/splicesig demo demo

test: install
	$(PYTEST) -m "not slow"

test-slow: install
	$(PYTEST) -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: .venv/docs-installed
	$(BIN)/python -m splicesig.sql.manual > docs/reference/tables.md
	$(BIN)/python -m splicesig.cli.manual > docs/reference/commands.md
	$(BIN)/mkdocs build

.venv/docs-installed: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[docs]'
	touch $@

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "splicesig needs Python 3.11 or later: set PYTHON=...")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. This takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev,dask,postgres]'
	touch $@
