# Needs Python 3.11 or later, and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
EXTENSION := editors/vscode
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-quick test-vllm lint tools bench vscode screenshots

# A model server makes the embedded model, and with it torch, unnecessary.
demo: $(if $(TACIT_MODEL_URL),.venv/base,.venv/local)
	$(BIN)/python examples/demo.py

# Without npm there is no extension, and its tests are skipped by name.
test: .venv/dev .venv/local $(if $(shell command -v npm),vscode)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 -m "not vllm"

# What needs no other process.
test-quick: .venv/dev
	$(BIN)/pytest --ignore tests/lsp --ignore tests/cli --ignore tests/real --ignore tests/vscode

test-vllm: .venv/dev
	@test -n "$(URL)" || { echo "Give a running vLLM's address: make test-vllm URL=localhost:8000"; exit 2; }
	VLLM_URL="$(URL)" $(BIN)/pytest -m vllm tests/real

lint: .venv/dev .venv/local $(EXTENSION)/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix $(EXTENSION) run --silent lint

# The extension carries the server's wheel, to install it on first run.
vscode: .venv/dev $(EXTENSION)/node_modules
	rm -rf $(EXTENSION)/dist && mkdir -p dist && cp LICENSE $(EXTENSION)/
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(EXTENSION)/dist .
	npm --prefix $(EXTENSION) run --silent package

$(EXTENSION)/node_modules: $(EXTENSION)/package-lock.json
	npm --prefix $(EXTENSION) ci --no-audit --no-fund
	@touch $@

screenshots: vscode .venv/local
	$(BIN)/python -m tests.vscode.screenshots

# The outside programs that tests need.
# Debian's need root. code-server is conda-forge's build of VS Code.
tools:
	@missing=$$(for tool in git chromium npm; do command -v $$tool >/dev/null || echo $$tool; done); \
	test -z "$$missing" || { apt-get update && apt-get install --yes $$missing; }
	@test -x .tools/bin/code-server || { \
	  command -v micromamba >/dev/null || { echo "Install micromamba, which fetches code-server."; exit 1; }; \
	  micromamba create --quiet --yes --prefix "$$PWD/.tools" --channel conda-forge code-server=4.114; }

# Those that take a minute. docs/measurements.md has the rest.
bench: .venv/dev
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.habits

.venv/base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tacit needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/dev .venv/local: .venv/base
	@echo "Installing the extra '$(@F)'. The first time, this takes a minute or two."
	$(PIP) --editable '.[$(@F)]'
	@touch $@
