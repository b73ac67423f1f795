name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      reproduce:
        description: Also run the full reproduction
        type: boolean
        default: true

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  HETBENCH_HOME: ${{ github.workspace }}/.cache

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: pyproject.toml
      - uses: actions/cache@v6
        with:
          path: .cache/datasets
          key: datasets-${{ hashFiles('datasets.yaml') }}
      - name: TeX, for the tests that compile tables
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends texlive-latex-extra texlive-luatex lmodern fonts-cmu
      - name: Lint, tests and make check, on the oldest Python
        run: .ci/run
      - name: The slow tests, and the kernels on a generic processor
        run: make test-slow test-generic
      - name: Full reproduction
        if: inputs.reproduce
        run: make reproduce
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && inputs.reproduce }}
        with:
          name: reproduction
          path: runs/reproduce

  # Checks that the lower bounds in pyproject.toml are true.
  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/cache@v6
        with:
          path: .cache/datasets
          key: datasets-${{ hashFiles('datasets.yaml') }}
      - name: Install the lowest version of each dependency, and then the current test tools
        run: |
          python -m pip install uv
          uv venv
          uv pip install --resolution lowest-direct --editable '.[cluster,formats,peers]'
          uv pip install --editable '.[dev]'
      - run: .venv/bin/hetbench fetch && .venv/bin/hetbench fetch wide small numeric tabarena
      - run: .venv/bin/pytest --quiet --numprocesses auto --dist worksteal

  # Without make, which Windows lacks.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.15"}
          - {os: macos-latest, python: "3.15"}
          - {os: macos-15-intel, python: "3.13"}  # the newest that Numba has wheels for there
          - {os: windows-latest, python: "3.11"}
          - {os: windows-latest, python: "3.15"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      OMP_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - uses: actions/cache@v6
        with:
          path: .cache/datasets
          key: datasets-${{ hashFiles('datasets.yaml') }}
      - name: OpenMP, for the tests that use LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install --editable '.[dev]'
      - run: hetbench fetch && hetbench fetch wide small numeric tabarena
      - if: runner.os == 'Linux'
        run: mypy
      - run: pytest --quiet --numprocesses auto --dist worksteal
      - name: The gate, against results from another processor
        if: matrix.python != '3.15'  # which CatBoost lacks
        run: python -m studies.check
