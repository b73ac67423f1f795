PYTHON ?= python3
BIN := .venv/bin
HETBENCH := $(BIN)/hetbench
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
REVISION ?= be67a72
PAPER_SUITES := table3 table4 table4-published
SUITES ?= $(PAPER_SUITES) extended-binary extended-multilabel held-out shrinkage wide panels small numeric numeric-catboost heterogeneity tabarena

ifneq ($(wildcard ../shared/datasets),)
export HETBENCH_MIRROR ?= $(abspath ../shared/datasets)
endif

.PHONY: help install demo reproduce test test-slow test-generic test-wheel lint check update-results docs speed speed-revision measure-gate measure-verdict measure-safeguards measure-costs measure-features measure-panels measure-new-rows measure-calibration measure-intervals measure-ablation measure-theory measure-tabarena
.NOTPARALLEL:

help:  ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-17s %s\n", $$1, $$2}' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hetbench needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/installed-peers: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[formats,peers]'
	@touch .venv/installed $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch .venv/installed .venv/installed-peers $@

install: .venv/installed  ## Install hetbench in .venv

demo: install  ## Both kinds of table in about a minute, with no download of data
	$(HETBENCH) run --suite demo

reproduce: install  ## Run the paper's tables, and compare them with the paper and with results/
	$(HETBENCH) fetch
	@$(BIN)/python -m studies.reproduce

test: .venv/installed-dev  ## Run the tests
	OMP_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal -m 'not slow'

test-slow: .venv/installed-dev  ## Run the tests that kill, interrupt and cluster whole processes
	OMP_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal -m slow

test-generic: .venv/installed-dev  ## Test the kernels as compiled for a processor with no vector extensions
	OMP_NUM_THREADS=1 NUMBA_CPU_NAME=generic $(BIN)/pytest --quiet -k 'not (_checks or test_peers or test_grids)' \
		tests/boosting/test_elementary.py tests/boosting/test_products.py tests/boosting/test_optimiser.py tests/baselines tests/auto

test-wheel: .venv/installed-dev  ## Build a wheel and use it outside the checkout
	$(BIN)/python -m studies.wheel

lint: .venv/installed-dev  ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: .venv/installed-peers  ## Rerun a slice of every method and gate it against results/
	@$(BIN)/python -m studies.check $(if $(FORMAT),--format $(FORMAT))

update-results: .venv/installed-peers  ## Store new runs in results/ and refresh the docs (SUITES=... or METHODS=a,b for some)
ifdef METHODS
	for suite in $(SUITES); do $(BIN)/python -m studies.refit $$suite $(METHODS) || exit; done
else
	@rm -rf runs/update
	for suite in $(SUITES); do $(HETBENCH) run --suite $$suite --out runs/update/$$suite || exit; done
	cp -R runs/update/. results/
endif
	$(BIN)/python -m studies.docs

docs: install  ## Refresh the tables in the README, docs/ and results/evidence/ from results/
	$(BIN)/python -m studies.docs

speed: .venv/installed-dev  ## Measure speed and memory (PARTS=... for some); keep the machine idle
	@$(HETBENCH) fetch >/dev/null
	$(BIN)/python -m speed $(PARTS)

speed-revision: .venv/installed-dev  ## Print today's times beside those of the commit REVISION
	@$(HETBENCH) fetch >/dev/null
	$(BIN)/python -m speed.revision $(REVISION)

measure-gate: install  ## Measure the regression gate's false alarms and detections
	$(BIN)/python -m studies.gate
	$(BIN)/python -m studies.false_alarms

measure-verdict: measure-safeguards  ## Measure the verdict's false claims and intervals on simulated and real data
	$(BIN)/python -m studies.verdict
	$(BIN)/python -m studies.verdict --numbers
	$(BIN)/python -m studies.accuracy
	$(BIN)/python -m studies.small_studies
	$(BIN)/python -m studies.small_studies --leads

measure-safeguards: install  ## Measure the safeguards' false claims in leaky studies, and their time
	@$(HETBENCH) fetch small >/dev/null
	$(BIN)/python -m studies.leaks
	$(BIN)/python -m studies.leaks --time

measure-costs: .venv/installed-peers  ## Time the built-in methods, for the estimates that a run starts with
	@$(HETBENCH) fetch >/dev/null
	$(BIN)/python -m studies.costs

measure-features: install  ## Measure how often `hetbench features` is right on simulated data
	$(BIN)/python -m studies.features

measure-panels: install  ## Measure the panels' AUC on the wide collection and on noise, and their time
	@$(HETBENCH) fetch wide diabetes riboflavin gasoline concrete >/dev/null
	$(BIN)/python -m studies.panels

measure-calibration: install  ## Measure the final model's probabilities on simulated data
	$(BIN)/python -m studies.calibration

measure-intervals: .venv/installed-peers  ## Measure how often a prediction interval covers the true value
	$(BIN)/python -m studies.intervals

measure-new-rows: install  ## Measure predict's warnings on the wide collection, or on the folder TABLES=...
	$(BIN)/python -m studies.new_rows $(TABLES)

measure-ablation: install  ## Measure what each part of hetboost-auto is worth
	$(BIN)/python -m studies.ablation

measure-theory: install  ## Compute the paper's bounds and margins on its data
	$(BIN)/python -m studies.theory

measure-tabarena: install  ## Check the tabarena collection's splits against TabArena's published linear model
	$(BIN)/python -m studies.tabarena_splits
