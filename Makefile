# Every target does the set-up that it needs. `make help` lists them.
PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
PIP := "$(BIN)/python" -m pip --disable-pip-version-check
JOBS := $(shell getconf _NPROCESSORS_ONLN)
export PATH := $(BIN):$(PATH)
export PYTHON
# For build/python. A file at a time is quickest to rebuild; .ci/run builds once, and sets its own.
CMAKE_OPTIONS ?= CMAKE_UNITY_BUILD=OFF
PIP_BUILD := --no-build-isolation -Cbuild-dir=build/python \
    $(addprefix -Ccmake.define.,CMAKE_EXPORT_COMPILE_COMMANDS=ON $(CMAKE_OPTIONS))
# How many states clang-tidy's analyser explores in a function. `make validate` takes clang's own.
ANALYSER_NODES ?= 25000
# From conda-forge: one that reads the run file, and one that needs an export.
PARAVIEWS ?= 6 5.11

CPP_SOURCE := $(shell find cpp -name '*.[ch]pp')
CPP_TESTS := $(shell find tests examples -name '*.[ch]pp')
CMAKE_FILES := CMakeLists.txt $(shell find cpp cmake -name CMakeLists.txt -o -name '*.cmake*')

.PHONY: help setup demo test test-cpp test-sanitized test-threads test-python test-neon
.PHONY: dist test-packages test-sources test-headers test-paraview api
.PHONY: lint lint-python lint-cpp format gallery validate clean
.PHONY: hashes bench bench-ranks bench-view bench-models devices bench-device
.NOTPARALLEL:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1:\2/p' Makefile | awk -F: '{printf "%-14s%s\n", $$1, $$2}'

setup: .venv/.thalweg ## Build thalweg into .venv

demo: setup .venv/.view ## Rain on real terrain; write a run file, pictures and a film to output/
	thalweg demo --output output

test: test-cpp test-sanitized test-python test-packages ## GoogleTest, pytest and the packages

test-cpp: setup .venv/.gtest
	$(call googletest,python)

test-sanitized: .venv/.gtest
	$(call googletest,sanitized,$(FROM_SCRATCH) -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -g1" \
	    -DTHALWEG_SANITIZE=address$(comma)undefined)

# Only the tests that use threads; a new one has "Threads" in its name.
test-threads: .venv/.gtest
	$(call googletest,threads,$(FROM_SCRATCH) -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -g1" \
	    -DTHALWEG_SANITIZE=thread,-R 'Threads|AnyShape|^Team\.|^Strips\.')

# A process for each core, so one thread each unless a test asks for more.
test-python: setup .venv/.test
	OMP_NUM_THREADS=1 LP_NUM_THREADS=1 pytest -n $(JOBS) --dist worksteal

dist: setup .venv/.dist ## Build a manylinux wheel and an sdist into dist/
	rm -rf dist build/wheel
	$(PIP) wheel -q $(PIP_BUILD) --no-deps --wheel-dir build/wheel .
	auditwheel repair --wheel-dir dist build/wheel/*.whl
	python -m build --quiet --no-isolation --sdist

test-packages: dist .venv/.test
	scripts/system-packages emulator
	pytest tests/packages

test-sources: dist .venv/.test ## Install the sdist and the last commit afresh, and run the demo
	pytest tests/packages -m slow

# The build takes these headers as if it had downloaded them. Optimising less changes no bit.
test-headers: setup .venv/.gtest build/headers/.installed ## The newest headers give the installed ones' bits
	cmake -S . -B build/newest -G Ninja -DTHALWEG_TESTS=ON $(FROM_SCRATCH) \
	    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 $(foreach name,XSIMD XTENSOR XTL, \
	    -DFETCHCONTENT_SOURCE_DIR_$(name)="$(CURDIR)/build/headers/$(name)") \
	    -DCMAKE_DISABLE_FIND_PACKAGE_xsimd=ON -DCMAKE_DISABLE_FIND_PACKAGE_xtensor=ON
	cmake -S . -B build/python -DTHALWEG_TESTS=ON
	set -e; for name in newest python; do \
	    cmake --build build/$$name -j $(JOBS) --target thalweg_digests; \
	    build/$$name/tests/cpp/thalweg_digests >build/$$name/digests.txt; done
	diff build/python/digests.txt build/newest/digests.txt

test-paraview: setup .venv/.test ## Have ParaView open a run of each model, and an export
	set -e; for version in $(PARAVIEWS); do \
	    program=$${THALWEG_PVPYTHON:-$$(scripts/paraview $$version)}; \
	    THALWEG_PVPYTHON=$$program pytest -m slow -s tests/validation/test_paraview.py; \
	    test -z "$$THALWEG_PVPYTHON" || break; done

lint: lint-python lint-cpp ## ruff, mypy, clang-format and clang-tidy

lint-python: setup .venv/.test .venv/.lint
	ruff check
	ruff format --check
	mypy

lint-cpp: .venv/.lint
	clang-format --dry-run --Werror $(CPP_SOURCE) $(CPP_TESTS)
	cmake -S . -B build/lint -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DTHALWEG_PYTHON=ON \
	    -DPython_EXECUTABLE="$(BIN)/python" -Dpybind11_DIR="$$(python -m pybind11 --cmakedir)"
	printf '%s\n' $(filter %.cpp,$(CPP_SOURCE)) | xargs -P $(JOBS) -n 1 clang-tidy --quiet -p build/lint \
	    $(addprefix --extra-arg=,-Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_NODES))

format: .venv/.lint ## Reformat all code
	clang-format -i $(CPP_SOURCE) $(CPP_TESTS)
	ruff check --fix-only
	ruff format

api: setup .venv/.test ## Write docs/api.md from the docstrings
	python scripts/api.py

gallery: setup .venv/.view ## Draw the pictures of docs/gallery.md and docs/structures.md again
	python scripts/gallery.py
	python scripts/gallery_things.py
	python scripts/gallery_landscapes.py
	python scripts/draw_structures.py

validate: setup .venv/.test .venv/.screen build/peers/.installed ## The slow checks: measured data, random scenes, windows
	pytest -m slow -s
	$(MAKE) test-sources lint-cpp ANALYSER_NODES=225000

test-neon: .venv/.gtest ## GoogleTest for Arm, under emulation on x86-64
	scripts/system-packages neon
	$(call googletest,neon,$(FROM_SCRATCH) --toolchain cmake/aarch64.cmake)

bench: setup build/peers/.installed ## Speed and memory, beside ANUGA and Clawpack
	PYTHONPATH=tests python -m benchmarks.compare --peer-python build/peers/bin/python

hashes: setup .venv/.test ## Record the results' bits, or compare them with that record
	PYTHONPATH=tests python -m benchmarks.hashes build/hashes.json

bench-ranks: setup .venv/.mpi ## Two MPI ranks against one, and a model of many
	PYTHONPATH=tests python -m benchmarks.ranks

bench-view: setup .venv/.view ## The view's frame rates and memory
	PYTHONPATH=tests python -m benchmarks.view

devices: .venv/.devices ## Install the extras for CUDA and OpenCL

bench-device: setup devices ## A GPU's speed, and what its kernels take; it downloads no data
	PYTHONPATH=tests python -m benchmarks.device

bench-models: setup ## The speed of erosion, voxels, tracers, bodies, subgrid cells, structures and weather, and how costs grow
	for name in erosion landscapes voxels things burn subgrid structures weather growth; do PYTHONPATH=tests python -m benchmarks.$$name || missed=1; done; \
	    test -z "$$missed"

clean: ## Remove everything that the other targets made
	rm -rf .venv build dist output

comma := ,
FROM_SCRATCH := -DCMAKE_UNITY_BUILD=ON -DTHALWEG_WERROR=ON
define googletest
	cmake -S . -B build/$(1) -G Ninja -DTHALWEG_TESTS=ON $(2)
	cmake --build build/$(1) -j $(JOBS) --target thalweg_tests
	ctest --test-dir build/$(1) -j $(JOBS) --output-on-failure --no-tests=error $(3)
endef

.venv/.build: pyproject.toml
	scripts/system-packages build
	test -x "$(BIN)/python" || $(PYTHON) -m venv "$(VENV)"
	$(PIP) install -q 'pip>=25.1'
	$(PIP) install -q --group build
	touch $@

.venv/.view: .venv/.build
	scripts/system-packages view
	$(PIP) install -q av
	touch $@

.venv/.screen: .venv/.build
	scripts/system-packages screen
	$(PIP) install -q --group browser
	touch $@

.venv/.gtest: .venv/.build
	scripts/system-packages test
	touch $@

# mpi4py's wheel asks for libmpi.so.12, which Debian calls libmpich.so.12. An empty library joins
# the two, and saves compiling mpi4py.
.venv/.mpi: .venv/.build
	scripts/system-packages mpi
	$(PIP) install -q mpi4py
	! command -v mpiexec.mpich >/dev/null || $(CXX) -shared -o .venv/lib/libmpi.so.12 \
	    -Wl,-soname,libmpi.so.12,--no-as-needed -l:libmpich.so.12
	touch $@

.venv/.test: .venv/.gtest .venv/.view .venv/.mpi
	scripts/system-packages opencl
	$(PIP) install -q --group test
	touch $@

.venv/.devices: .venv/.build
	$(PIP) install -q pyopencl 'cuda-bindings>=13,<14' 'nvidia-cuda-nvrtc>=13,<14'
	touch $@

.venv/.dist: .venv/.build
	$(PIP) install -q --group wheel
	touch $@

.venv/.lint: .venv/.build
	$(PIP) install -q --group lint
	touch $@

.venv/.thalweg: .venv/.build $(CPP_SOURCE) $(CMAKE_FILES)
	$(PIP) install -q $(PIP_BUILD) --editable .
	touch $@

build/headers/.installed: cmake/dependencies.cmake
	scripts/newest-headers build/headers
	touch $@

build/peers/.installed: .venv/.build
	scripts/system-packages peers
	"$(BIN)/python" -m venv build/peers
	build/peers/bin/python -m pip --disable-pip-version-check install -q anuga clawpack landlab \
	    'requireit<0.9; python_version < "3.12"'
	touch $@
