PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
NPX := npx --no-install

.PHONY: demo test lint bundles install browser test-tools

demo: browser
	$(BIN)/python -m trace_ui demo

test: test-tools
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/dev-installed node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node bundle.js --check
	$(NPX) eslint trace
	set -e; for config in $$(find trace -name tsconfig.json); do $(NPX) tsc -p $$config; done

bundles: node_modules/.package-lock.json
	node bundle.js

install: .venv/installed

browser: .venv/installed
	$(BIN)/python .ci/get_browser.py

test-tools: .venv/dev-installed node_modules/.package-lock.json
	$(BIN)/python .ci/get_browser.py --with-window
	$(BIN)/python .ci/get_engines.py

# The lock only pins here, so that the demo does not wait for the development tools.
.venv/installed: pyproject.toml requirements.lock
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable .
	$(BIN)/python -m compileall -q trace
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
