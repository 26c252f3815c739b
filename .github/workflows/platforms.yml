# This has not run yet. docs/platforms.md says what has.
name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the files' own line breaks
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        run: >-
          python -m pip install --editable .
          hypothesis psutil pytest pytest-asyncio pytest-timeout pytest-xdist
      - name: Run the tests that need no POSIX shell, file mode or outside program but git
        run: >-
          python -m pytest --numprocesses auto
          tests/faults/test_platforms.py tests/agent tests/context tests/learning tests/privacy
          tests/reply tests/text tests/tools/test_files.py tests/test_files.py
          tests/lsp/test_lifecycle.py tests/lsp/test_lessons.py tests/lsp/test_review.py
          tests/cli/test_lessons.py
