# The front door. Each target does its own set-up, in a virtual environment of its own.
PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

SOURCES := CMakeLists.txt pyproject.toml \
	$(shell find $(wildcard include src python sim stand_ins) -name __pycache__ -prune -o -print)
C_FILES = $(shell find $(wildcard include src python sim tests bench tools examples) \
	-name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.[cm]u' -o -name '*.[cm]uh' -o -name '*.inc')
PIP = $(VENV)/bin/python -m pip --quiet
PYTEST = python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: build-c clang programs setup demo install test test-c test-python bench lint lock clean
.PHONY: aarch64 compat exits fuzz operators projects sglang sglang-kernels test-slow
.PHONY: torch-scatter vendor-tests versions vllm

demo: install
	torchada run --sim examples/train.py --checkpoint build/demo.pt
	torchada run --sim examples/rmsnorm/run.py

install: $(VENV)/.installed

# All that `make test` and `make lint` download. After it, they need no network.
setup: programs $(VENV)/.fetched

test: setup test-c test-python

build-c: programs $(VENV)/.demo
	cmake -S . -B build/c -G Ninja -DADA_TESTS=ON -DADA_SANITIZE=ON \
		-DCMAKE_PREFIX_PATH="$(abspath $(VENV))/cmocka/usr" >/dev/null
	MAKEFLAGS= cmake --build build/c

test-c: build-c
	ctest --test-dir build/c --output-on-failure --parallel "$$(nproc)"

test-python: setup install
	$(PYTEST) -m "not slow" --durations 10

bench: install $(VENV)/.dev $(VENV)/.lint
	python bench/run.py

lint: install build-c $(VENV)/.dev $(VENV)/.lint
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck .ci/run tools/*.sh
	ruff format --check .
	ruff check .
	mypy
	codespell
	@python tools/tidy.py $(C_FILES)

# Pins what the requirements have gained, for every Python. OPTIONS=--upgrade takes new releases.
lock: | $(VENV)/bin/python
	$(PIP) install -c constraints.txt uv
	uv pip compile --quiet --universal --python-version 3.10 --no-annotate $(OPTIONS) \
		--custom-compile-command "make lock" requirements-*.txt -o constraints.txt

# Too slow for CI, or in need of more programs. CONTRIBUTING.md says what each shows.
aarch64: export QEMU_LD_PREFIX = /usr/aarch64-linux-gnu
aarch64: $(VENV)/.demo
	@command -v aarch64-linux-gnu-g++ && command -v qemu-aarch64 || \
		{ echo "Install g++-aarch64-linux-gnu and qemu-user." >&2; exit 1; }
	tools/cmocka.sh build/aarch64/cmocka arm64
	CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ cmake -S . -B build/aarch64 -G Ninja \
		-DADA_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 \
		-DCMAKE_PREFIX_PATH="$(CURDIR)/build/aarch64/cmocka/usr" >/dev/null
	MAKEFLAGS= cmake --build build/aarch64
	ctest --test-dir build/aarch64 --output-on-failure --parallel "$$(nproc)"

compat: install $(VENV)/.dev
	python tools/compat.py

exits: install
	python tools/exit_stress.py

fuzz:
	tools/fuzz.sh

operators: install $(VENV)/.dev
	torchada run --sim --strict tools/opinfo_sweep.py --through graph
	torchada run --sim --strict tools/opinfo_sweep.py --through inductor --samples 1

projects: install
	python tools/check_projects.py

sglang: export SGLANG_TEST_MODEL = $(MODEL)
sglang: install $(VENV)/.dev
	python tools/compat.py --show sglang

sglang-kernels: export SGLANG_TEST_RUNS = every_kernel
sglang-kernels: install $(VENV)/.dev
	python tools/compat.py --show sglang

test-slow: setup install $(VENV)/oldest-triton
	$(PYTEST) -m slow

torch-scatter: install $(VENV)/.dev
	tools/torch-scatter.sh build/torch-scatter

vendor-tests: install $(VENV)/.dev
	python tools/vendor_tests.py

versions:
	$(PYTHON) tools/versions.py

vllm: export TESTED_MODEL = $(MODEL)
vllm: install $(VENV)/.dev
	python tools/compat.py --show vllm

# These compile kernels for the simulated card.
demo bench aarch64 compat exits sglang sglang-kernels: clang
torch-scatter vendor-tests versions vllm: clang

clang: | $(VENV)/bin/python
	@tools/programs.sh $(VENV) clang

# The tests hold the driver's table of options against clang 14 and GCC 12.
programs: | $(VENV)/bin/python
	@tools/programs.sh $(VENV) clang-14 g++-12 pkg-config
	@tools/cmocka.sh $(VENV)/cmocka

clean:
	rm -rf build dist $(VENV)

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.%: requirements-%.txt constraints.txt | $(VENV)/bin/python
	$(PIP) install -c constraints.txt -r $<
	touch $@

# Under `make -j` too, only one pip at a time changes the environment.
$(VENV)/.dev: | $(VENV)/.demo
$(VENV)/.lint: | $(VENV)/.dev

$(VENV)/.fetched: tools/fetch.py requirements-build.txt $(VENV)/.dev $(VENV)/.lint \
		tests/compat/projects/gpustat.lock tests/compat/projects/ignite.lock
	python tools/fetch.py $(VENV)/fetched
	touch $@

# The tests install the same wheel once more, away from the checkout.
$(VENV)/.installed: $(VENV)/.demo $(SOURCES)
	rm -rf $(VENV)/wheel
	$(PIP) wheel --no-build-isolation --no-deps --config-settings=build-dir=build/wheel \
		--wheel-dir $(VENV)/wheel .
	$(PIP) install --force-reinstall --no-deps $(VENV)/wheel/*.whl
	touch $@

$(VENV)/oldest-triton: | $(VENV)/bin/python
	rm -rf $@.partial
	$(PIP) install --no-deps --target $@.partial triton==3.6.0
	mv $@.partial $@
