# Needs Python 3.11 or later, and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
EXTENSION := editors/vscode
PLUGIN := editors/jetbrains
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Images often set this, and each of the tests' processes would then compile all of Tacit again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-vllm lint tools bench vscode jetbrains screenshots

# A model server makes the embedded model, and with it torch, unnecessary.
demo: $(if $(TACIT_MODEL_URL),.venv/base,.venv/local)
	$(BIN)/python examples/demo.py

# Without npm there is no extension, and its tests are skipped by name.
test: .venv/dev .venv/local .venv/voice .venv/train $(if $(shell command -v npm),vscode)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal -m "not vllm"

# What needs no other process.
test-quick: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 \
	  --ignore tests/lsp --ignore tests/cli --ignore tests/real \
	  --ignore tests/vscode --ignore tests/jetbrains --ignore tests/editors \
	  --ignore tests/completions/test_requests.py --ignore tests/completions/test_learning.py \
	  --ignore tests/team --ignore tests/tasks --ignore tests/extensions --ignore tests/tools \
	  --ignore tests/adapters --ignore tests/evaluation --ignore tests/training

test-vllm: .venv/dev
	@test -n "$(URL)" || { echo "Give a running vLLM's address: make test-vllm URL=localhost:8000"; exit 2; }
	VLLM_URL="$(URL)" $(BIN)/pytest -m vllm tests/real

lint: .venv/dev .venv/local .venv/voice .venv/train $(EXTENSION)/node_modules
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

# Needs JDK 21 and Gradle 9, which downloads the IDEs to build for and to verify against.
jetbrains: .venv/base
	@command -v gradle >/dev/null || { echo "Install Gradle 9 and JDK 21, which build the plugin."; exit 1; }
	rm -rf $(PLUGIN)/build/wheel $(PLUGIN)/build/distributions && mkdir -p dist
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(PLUGIN)/build/wheel .
	gradle --project-dir $(PLUGIN) buildPlugin verifyPlugin
	cp $(PLUGIN)/build/distributions/*.zip dist/tacit-jetbrains.zip

screenshots: vscode .venv/local
	$(BIN)/python -m tests.vscode.screenshots

# The outside programs that tests need. Debian's need root, and the rest are conda-forge's.
tools: .tools/bin/code-server .tools/editors/bin/nvim .tools/java/bin/actionlint \
  .tools/servers/bin/postgres .tools/deploy/bin/nginx
	@missing=$$( \
	  for tool in git chromium npm tmux; do command -v $$tool >/dev/null || echo $$tool; done; \
	  command -v bwrap >/dev/null || echo bubblewrap; \
	  command -v emacs >/dev/null || echo emacs-nox; \
	  command -v javac >/dev/null || echo default-jdk; \
	  command -v Xvfb >/dev/null || echo xvfb; \
	  for package in elpa-eglot fonts-dejavu-core; do \
	    dpkg --status $$package >/dev/null 2>&1 || echo $$package; done); \
	test -z "$$missing" || { apt-get update && apt-get install --yes $$missing; }

# code-server is a build of VS Code. It comes first, since its folder holds the others.
.tools/bin/code-server:
	$(call from-conda-forge,.tools,code-server=4.114)

.tools/editors/bin/nvim: | .tools/bin/code-server
	$(call from-conda-forge,.tools/editors,nvim=0.12 helix=25.07)

# jdtls is here for its jars of LSP4J and Gson, which need none of its dependencies.
.tools/java/bin/actionlint: | .tools/bin/code-server
	$(call from-conda-forge,.tools/java,--no-deps actionlint jdtls=1.57)

.tools/servers/bin/postgres: | .tools/bin/code-server
	$(call from-conda-forge,.tools/servers,postgresql pgvector redis-server)

.tools/deploy/bin/nginx: | .tools/bin/code-server
	$(call from-conda-forge,.tools/deploy,nginx=1.31 docker-compose=5)

define from-conda-forge
@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches $(2)."; exit 1; }
micromamba create --quiet --yes --prefix "$$PWD/$(1)" --channel conda-forge $(2)
endef

# Those that need nothing from outside. docs/measurements.md has the rest.
bench: .venv/dev
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.habits
	$(BIN)/python -m benchmarks.agent
	$(BIN)/python -m benchmarks.gateway
	$(BIN)/python -m benchmarks.repository $(if $(AIDER),--aider "$(AIDER)")

.venv/base: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tacit needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/dev .venv/local .venv/voice .venv/train: .venv/base
	@echo "Installing the extra '$(@F)'. The first time, this takes a minute or two."
	$(PIP) --editable '.[$(@F)]'
	@touch $@
