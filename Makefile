PYTHON ?= python3
BIN := .venv/bin
PROVIDER := tests/harness/provider

.PHONY: demo test lint versions seeds year chaos containers bench pins

# Everything on this machine, on an example. Its state is kept in .demo/.
demo: .venv/installed
	mkdir -p .demo
	cd .demo && JOBNET_HOME="$$PWD/state" PYTHONPATH="$$PWD/../examples/demo" exec ../$(BIN)/jobnet up ../examples/demo/jobs.yaml

# Without npm, the tests of single sign-on are skipped.
test: .venv/installed-dev $(if $(shell command -v npm),$(PROVIDER)/node_modules/.package-lock.json)
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two ways in, on the lowest versions that pyproject.toml allows, and on the newest with the newest Python.
versions: .venv/installed-dev
	$(BIN)/python -m tests.versions $(ARGS)

seeds: .venv/installed-dev
	$(BIN)/python -m tests.seeded $(or $(ARGS),0 9999)

year: .venv/installed-dev
	$(BIN)/python -m tests.year $(or $(ARGS),0 1999 --jobs 2)

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos $(ARGS)

# The image and docker-compose.yml under Podman, with workers stopped, killed and scaled under load. It needs root.
containers: .venv/installed-dev
	$(BIN)/python -m tests.containers $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Pin the newest versions for development.
pins: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate --extra dev pyproject.toml -o constraints.txt

$(PROVIDER)/node_modules/.package-lock.json: $(PROVIDER)/package-lock.json
	cd $(PROVIDER) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@ .venv/installed
