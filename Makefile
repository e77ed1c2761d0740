PYTHON ?= python3
# The folder with redwoods/, erg/, text/ and ud/, which `make model` and `make bench` read.
DATA ?= $(or $(HRG_TEST_DATA),../shared)
BIN := .venv/bin

.PHONY: demo test bench model
.DELETE_ON_ERROR:

demo: .venv/base
	$(BIN)/hrg parse --text "Some boys want to go."

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2 --dist loadfile

# RELEASE is another checkout to time side by side, ONLY a regular expression for rows, and SIZES the inputs' sentences.
bench: .venv/dev
	$(BIN)/python -m benchmarks.speed $(DATA) --only '$(ONLY)' $(if $(RELEASE),--release $(RELEASE)) $(if $(SIZES),--sizes $(SIZES))

build/short-sentences.txt: | .venv/dev
	mkdir -p build
	$(BIN)/python -m benchmarks.short_sentences $(DATA)/text/*.txt.gz > $@

model: .venv/dev build/short-sentences.txt
	DATA=$(abspath $(DATA)) $(BIN)/hrg train --config grammars/english/training.toml -o grammars

.venv/base: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# The tests run the version of torch that the bundled model was trained and exported with.
.venv/dev: .venv/base
	$(BIN)/pip install --quiet --editable ".[train,cxg,draw,dask,serve,dev]" torch==2.13.0
	touch $@
