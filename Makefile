# The front door. Each target does its own set-up, in a virtual environment of its own.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

SOURCES := CMakeLists.txt pyproject.toml \
	$(shell find $(wildcard include src python sim) -name __pycache__ -prune -o -print)
C_FILES = $(shell find $(wildcard include src sim tests bench tools) \
	-name '*.[ch]' -o -name '*.cpp' -o -name '*.hpp')

.PHONY: demo install test test-c test-python bench lint clean

demo: install
	torchada run --sim examples/train.py --checkpoint build/demo.pt

install: $(VENV)/.installed

test: test-c test-python

test-c: $(VENV)/.demo
	tools/c-tests.sh build/c

test-python: install $(VENV)/.dev
	python -m pytest -n 2 --dist loadfile

bench: install $(VENV)/.dev
	set -e; for script in bench/bench_*.py; do python $$script; done

lint: install test-c $(VENV)/.dev $(VENV)/.lint
	clang-format --dry-run --Werror $(C_FILES)
	ruff format --check .
	ruff check .
	mypy
	python tools/tidy.py $(C_FILES)

clean:
	rm -rf build dist $(VENV)

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.%: requirements-%.txt | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet -r $<
	touch $@

$(VENV)/.installed: $(VENV)/.demo $(SOURCES)
	$(VENV)/bin/python -m pip install --quiet --no-build-isolation --no-deps \
		--config-settings=build-dir=build/wheel .
	touch $@
