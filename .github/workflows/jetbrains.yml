name: JetBrains plugin

on:
  push:
    branches: [main]
  pull_request:
    paths:
      - .github/workflows/jetbrains.yml
      - Makefile
      - editors/jetbrains/**
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "21"
      - uses: gradle/actions/setup-gradle@v4
        with:
          gradle-version: "9.2.1"
      - name: Build the plugin and run the plugin verifier
        run: make jetbrains
      - uses: actions/upload-artifact@v4
        with:
          name: tacit-jetbrains
          path: dist/tacit-jetbrains.zip
          if-no-files-found: error
      - name: Keep the verifier's report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: plugin-verifier
          path: editors/jetbrains/build/reports/pluginVerifier
