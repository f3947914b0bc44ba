PYTHON ?= python3
BIN := .venv/bin
PARTS := transforms providers immunizer reports

CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: demo test bench fuzz newcomer lint typed wheel

demo: .venv/installed
	$(BIN)/auditkit demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(PYTEST)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

fuzz: .venv/installed-dev
	FUZZ_EXAMPLES=$(or $(EXAMPLES),20000) $(BIN)/python -m pytest tests/test_fuzz.py --durations=0

newcomer: wheel
	PYTHON=$(PYTHON) .ci/newcomer

lint: typed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/typed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../mypy auditkit
	cd build/typed && PYTHONPATH=. ../../$(BIN)/lint-imports --no-cache ../../pyproject.toml

# mypy and import-linter do not follow setuptools' package-dir, so they get the installed layout, made of links.
typed: .venv/installed-dev
	rm -rf build/typed && mkdir -p build/typed/auditkit
	ln -s "$(CURDIR)"/auditkit/* $(foreach part,$(PARTS),"$(CURDIR)/$(part)") build/typed/auditkit/

wheel: .venv/installed-dev
	rm -rf dist build/lib && $(BIN)/python -m build --wheel --outdir dist .

$(BIN)/python:
	$(PYTHON) -m venv .venv
	$(if $(CPU),$(BIN)/python -m pip install --quiet torch torchvision --index-url $(CPU_INDEX) || { rm -r .venv; exit 1; })

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch .venv/installed $@
