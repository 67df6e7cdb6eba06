# Everything here sets itself up on a machine that has only Python and make.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run ui test test-integration lint types format benchmark lock

run: $(INSTALLED)
	$(BIN)/benchouse run practice

ui: $(INSTALLED)
	$(BIN)/benchouse ui

test: $(INSTALLED)
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

test-integration: $(INSTALLED)
	tests/install_outside_parts.sh
	$(BIN)/pytest -q -m integration -n 2 --dist loadfile --durations 10

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

types: $(INSTALLED)
	$(BIN)/mypy

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only -q .
	$(BIN)/ruff format -q .

benchmark: $(INSTALLED)
	$(BIN)/python benchmarks/generation.py 1 10 --repeats 1
	$(BIN)/python benchmarks/episodes.py

lock: $(INSTALLED)
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --extra dev --no-header --no-annotate pyproject.toml -o requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "Benchouse needs Python 3.11 to 3.13: try make PYTHON=python3.12")'
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install -q uv)
	$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@
