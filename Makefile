BIN := .venv/bin

# With it, each start of the command would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bench setup platforms test-platforms test-remote cuda test-cuda test test-peers sweep gate lint lock reference claims-run speed-run tables

bench: setup
	$(BIN)/bench --field p192 --op mul

setup:
	@scripts/setup.sh

test:
	@scripts/setup.sh test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

# The adapters whose first build is slow, and crypto_mb. PEERS narrows them, as pytest's -k does.
test-peers: setup
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r scripts/requirements-peers.txt
	$(BIN)/pytest -m 'slow_build and not sweep' -k '$(PEERS)' tests/adapters

# The long sweeps: every preset on every named field and curve.
sweep:
	@scripts/setup.sh test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m sweep

# Cross compilers and QEMU, and GMP for three of the other architectures.
platforms:
	@scripts/setup.sh platforms
	@scripts/sysroots.sh

# A sample on each platform. Here a missing tool is a failure.
test-platforms: platforms
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m platforms

# A board and a cluster, against an sshd and a Slurm that are unpacked, and never installed.
test-remote: setup
	scripts/isolated.sh $(BIN)/pytest -m remote tests/remote

# NVIDIA's compiler and disassembler, from PyPI. They take about 350 MB.
cuda: setup
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r scripts/requirements-cuda.txt

# Compiles and disassembles the CUDA code, and runs it if there is a GPU.
test-cuda: cuda
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m 'nvcc or gpu' tests/cuda

# Fails if the working tree's tuned code is wrong, or slower than BASE's. See docs/ci.md.
BASE ?= $(shell git merge-base HEAD origin/main 2>/dev/null || echo HEAD)
gate: setup
	$(BIN)/bench ci --base '$(BASE)' --field p192,p256,p521,b163 --curve P-256,K-163 $(GATE_FLAGS)

lint:
	@scripts/setup.sh test lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python scripts/lint_c.py
	scripts/lint_rust_go.sh

# Measures every table and claim. Run it on an idle machine; if interrupted, it resumes.
# RETRY is the seconds for measuring noisy fields and curves again.
RETRY ?= 180
reference: setup
	@mkdir -p results
	$(BIN)/bench tables --effort 0.25 --retry $(RETRY) --save results/reference.csv > /dev/null

# Measures the claims alone, likewise. It needs `make platforms`, and no library but GMP.
claims-run: setup
	$(BIN)/bench claims --effort 0.25 --retry $(RETRY) --save results/claims-run.csv > /dev/null

# Measures our code beside every library found, likewise, for docs/speed.md.
speed-run: setup
	$(BIN)/python scripts/speed_run.py

# The tables from the reference run, the claims from their own, a report on both, and the speed page.
tables: setup
	$(BIN)/bench tables --from results/reference.csv --out results
	$(BIN)/bench tables claims --from results/claims-run.csv --out results
	$(BIN)/bench report results/reference.csv results/claims-run.csv --out results/report.html
	$(BIN)/python scripts/speed_pages.py

# Pins the dependencies of pyproject.toml. Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt
