PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
# One process for each core, and so one thread for each process.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=8 \
	--dist=loadfile --no-loadscope-reorder

.PHONY: demo test quick lint lock

demo: $(READY)
	QGEVAL_HOME="$${QGEVAL_HOME:-$(CURDIR)/.demo}" $(BIN)/qgeval demo

test: $(READY)
	$(PYTEST) $(PYTEST_ARGS)

# Without models, servers or a browser.
quick: $(READY)
	$(PYTEST) -m "not slow" --ignore=tests/e2e --ignore=tests/worker $(PYTEST_ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# Pins what pyproject.toml needs, keeping today's pins. Delete a line of the lock file to upgrade
# that package. torch's CUDA packages differ by platform, so torch is left to choose them.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --constraint requirements.lock '.[models,dev]'
	build/lock/bin/pip freeze --exclude qgeval | sed 's/+cpu$$//' \
		| grep -v -i -E '^(nvidia-|cuda-|triton)' > requirements.lock
