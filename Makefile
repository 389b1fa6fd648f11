BIN := .venv/bin

.PHONY: bench setup test sweep lint lock

bench: setup
	$(BIN)/bench --field p192 --op mul

setup:
	@scripts/setup.sh

test:
	@scripts/setup.sh test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

# The long sweeps: every preset on every named field and curve.
sweep:
	@scripts/setup.sh test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m sweep

lint:
	@scripts/setup.sh test lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python scripts/lint_c.py

# Pins the dependencies of pyproject.toml. Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt
