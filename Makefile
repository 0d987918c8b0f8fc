PYTHON ?= python3
BIN := .venv/bin
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get --quiet --yes
INSTALL_PANGO := $(if $(shell command -v brew),brew install pango,\
	($(APT) update && $(APT) install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0))

LOWEST := .venvs/lowest
NEWEST := .venvs/newest
INSTALL_LOWEST := $(BIN)/uv pip install --quiet --compile-bytecode --python $(LOWEST)
QUICK_TESTS := tests/config/test_limits.py tests/drafting/test_init.py tests/runs/test_delivery.py \
	tests/sources/test_formats.py tests/sources/test_what_tools_write.py \
	tests/report/test_branding.py tests/report/test_figures.py tests/report/test_pdf.py::test_the_demo

.PHONY: demo test floors newest-python lint bench simulate examples sample pango

demo: .venv/installed pango
	$(BIN)/reportgen demo

test: lint pango
	$(BIN)/pytest -n auto

# The test tools are held to what is already installed, so that none of them lifts a floor.
# The delta extra comes last, because it needs a newer polars than the rest.
floors: pango
	$(BIN)/uv venv --quiet --clear --python 3.11 $(LOWEST)
	$(INSTALL_LOWEST) --resolution lowest-direct --editable ".[dask,mlflow,notify,remote]"
	$(BIN)/uv pip freeze --quiet --python $(LOWEST) --exclude-editable >$(LOWEST)/floors.txt
	$(INSTALL_LOWEST) --constraints $(LOWEST)/floors.txt --group quick-tests
	$(LOWEST)/bin/pytest --quiet --disable-warnings $(QUICK_TESTS)
	$(LOWEST)/bin/reportgen demo --out $(LOWEST)/demo
	$(INSTALL_LOWEST) --resolution lowest-direct --upgrade-package deltalake --upgrade-package polars --editable ".[delta]"
	$(LOWEST)/bin/pytest --quiet --disable-warnings tests/sources/test_what_tools_write.py -k delta

newest-python: pango
	rm -rf $(NEWEST)
	micromamba create --quiet --yes --prefix $(CURDIR)/$(NEWEST) --override-channels --channel conda-forge python
	$(NEWEST)/bin/python --version
	$(BIN)/uv pip install --quiet --python $(NEWEST)/bin/python --editable .
	$(NEWEST)/bin/reportgen demo --out $(NEWEST)/demo
	test -s $(NEWEST)/demo/report.pdf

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
	$(BIN)/python benchmarks/policies.py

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
