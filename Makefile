# Needs Python 3.11 or later, and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
EXTENSION := editors/vscode
PLUGIN := editors/jetbrains
PAGES := server/tacit_ls/gateway/pages/static
# Some of the pinned versions have no wheels for Python 3.15.
PINS = $(shell $(PYTHON) -c 'import sys; print("-c constraints.txt" * (sys.version_info < (3, 15)))')
PIP = $(BIN)/python -m pip install --quiet $(PINS)
# Images often set this, and each of the tests' processes would then compile all of Tacit again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-release test-vllm fuzz lint docs dist vscode jetbrains \
  screenshots tools bench

# Two corrections, and a third edit that needs none. With a model server it needs no torch.
demo: $(if $(TACIT_MODEL_URL),.venv/base,.venv/local)
	$(BIN)/python examples/demo.py

# All that CI tests. Without npm there is no extension, and its tests are skipped by name.
test: .venv/dev .venv/local .venv/voice .venv/train $(if $(shell command -v npm),vscode)
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

# The folders whose tests start no editor, server or sandbox. It takes under a minute.
test-quick: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 \
	  $(addprefix tests/,agent context learning memory model privacy reply text)

# The packages, and each extra in a clean environment. It downloads about 7 GB.
test-release: .venv/dev .venv/local
	$(BIN)/pytest -m "release or not release" tests/release

# The client, an edit, an adapter and the team server against a running vLLM.
test-vllm: .venv/dev
	@test -n "$(URL)" || { echo "Give a running vLLM's address: make test-vllm URL=localhost:8000"; exit 2; }
	VLLM_URL="$(URL)" $(BIN)/pytest -m vllm tests/real

# The property tests, unseeded, for about ten minutes. FUZZ_TIMES=N scales that.
fuzz: .venv/dev
	HYPOTHESIS_PROFILE=long $(BIN)/pytest --timeout 0 \
	  tests/fuzz tests/faults/test_model_server.py tests/faults/test_worker.py

# Style, types and layers, of the server, the extension and the web pages.
lint: .venv/dev .venv/local .venv/voice .venv/train $(EXTENSION)/node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix $(EXTENSION) run --silent lint
	$(EXTENSION)/node_modules/.bin/eslint --config $(EXTENSION)/pages.eslint.mjs $(PAGES)
	$(EXTENSION)/node_modules/.bin/prettier --print-width 100 --check $(PAGES)

# Writes the references of the settings and the commands, and adds to tests/surface.txt.
docs: .venv/dev
	$(BIN)/python -m docs.generate
	$(BIN)/python -m tests.support.surface

# The source package, the wheel built from it, and the extension, all in dist/.
dist: vscode
	rm -f dist/tacit_ls-*
	$(BIN)/uv build --quiet --python $(BIN)/python --out-dir dist

# dist/tacit.vsix. It carries the server's wheel, to install it on first run.
vscode: .venv/dev $(EXTENSION)/node_modules
	rm -rf $(EXTENSION)/dist && mkdir -p dist && cp LICENSE $(EXTENSION)/
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(EXTENSION)/dist .
	npm --prefix $(EXTENSION) run --silent package

$(EXTENSION)/node_modules: $(EXTENSION)/package-lock.json
	npm --prefix $(EXTENSION) ci --no-audit --no-fund
	@touch $@

# dist/tacit-jetbrains.zip. Needs JDK 21 and Gradle 9, which downloads the IDEs to build for.
jetbrains: .venv/base
	@command -v gradle >/dev/null || { echo "Install Gradle 9 and JDK 21, which build the plugin."; exit 1; }
	rm -rf $(PLUGIN)/build/wheel $(PLUGIN)/build/distributions && mkdir -p dist
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir $(PLUGIN)/build/wheel .
	gradle --project-dir $(PLUGIN) buildPlugin verifyPlugin
	cp $(PLUGIN)/build/distributions/*.zip dist/tacit-jetbrains.zip

# Pictures of the extension with a real model, in three themes.
screenshots: vscode .venv/local
	$(BIN)/python -m tests.vscode.screenshots

# The outside programs that tests need. Debian's need root, and the rest are conda-forge's.
tools: .tools/bin/code-server .tools/editors/bin/nvim .tools/java/bin/actionlint \
  .tools/servers/bin/postgres .tools/deploy/bin/nginx .tools/python/bin/python3.15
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

.tools/python/bin/python3.15: | .tools/bin/code-server
	$(call from-conda-forge,.tools/python,python=3.15)

define from-conda-forge
@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches $(2)."; exit 1; }
micromamba create --quiet --yes --prefix "$$PWD/$(1)" --channel conda-forge $(2)
endef

# The benchmarks that need nothing from outside. docs/measurements.md has the rest.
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
	@echo "Installing the extra '$(@F)'. The first time, this takes a few minutes."
	$(PIP) --editable '.[$(@F)]'
	@touch $@
