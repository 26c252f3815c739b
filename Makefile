# Needs Python 3.11 or later, and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-quick test-vllm lint tools bench

# A model server makes the embedded model, and with it torch, unnecessary.
demo: $(if $(TACIT_MODEL_URL),.venv/base,.venv/local)
	$(BIN)/python examples/demo.py

test: .venv/dev .venv/local
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 -m "not vllm"

# What needs no other process.
test-quick: .venv/dev
	$(BIN)/pytest --ignore tests/lsp --ignore tests/cli --ignore tests/real

test-vllm: .venv/dev
	@test -n "$(URL)" || { echo "Give a running vLLM's address: make test-vllm URL=localhost:8000"; exit 2; }
	VLLM_URL="$(URL)" $(BIN)/pytest -m vllm tests/real

lint: .venv/dev .venv/local
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The outside programs that tests need.
tools:
	@command -v git >/dev/null || { apt-get update && apt-get install --yes git; }

bench: .venv/dev
	$(BIN)/python benchmarks/footprint.py

.venv/base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tacit needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/dev .venv/local: .venv/base
	@echo "Installing the extra '$(@F)'. The first time, this takes a minute or two."
	$(PIP) --editable '.[$(@F)]'
	@touch $@
