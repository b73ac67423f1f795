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

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: pyproject.toml
      - uses: actions/cache@v4
        with:
          path: ~/.cache/hetbench/datasets
          key: datasets-${{ hashFiles('datasets.yaml') }}
      - name: Lint, tests and make check
        run: .ci/run
      - name: Full reproduction
        if: inputs.reproduce
        run: make reproduce
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && inputs.reproduce }}
        with:
          name: reproduction
          path: runs/reproduce
