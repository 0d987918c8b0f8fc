PYTHON ?= python3
BIN := .venv/bin
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get --quiet --yes
INSTALL_PANGO := $(if $(shell command -v brew),brew install pango,\
	($(APT) update && $(APT) install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0))

.PHONY: demo test lint bench simulate examples sample pango

demo: .venv/installed pango
	$(BIN)/reportgen demo

test: lint pango
	$(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed-dev pango
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[bench]"
	$(BIN)/python -m compileall -q reportgen
	$(BIN)/python benchmarks/bench.py $(PARTS)

simulate: .venv/installed-dev
	$(BIN)/python benchmarks/simulate.py
	$(BIN)/python benchmarks/promises.py

examples: .venv/installed-dev
	for script in examples/*.py; do $(BIN)/python $$script || exit 1; done

sample: .venv/installed pango
	$(BIN)/reportgen run configs/rain.yaml --quiet --no-cache --set output.history=false --format html,pdf --out docs/sample
	$(BIN)/python -c "import reportgen; \
		reportgen.evaluate('configs/rain.yaml').figures()['roc'].savefig('docs/sample/roc.png', dpi=220)"

# The PDF needs the Pango system library.
pango: .venv/installed
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 || $(INSTALL_PANGO)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	$(BIN)/python -m compileall -q reportgen
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[dev]"
	touch $@ .venv/installed
