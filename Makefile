# Every target first sets up what it is missing, in ~/.cache/geoai-qgis-dev (or in GEOAI_DEV_CACHE).
PYTHON ?= python3
# A conda-forge QGIS such as 3.40. Empty: the installed QGIS if it is 3.34 or later, or else 3.44.
QGIS ?=
MATRIX = 3.34 3.40 3.44

WITHIN = $(PYTHON) -m tools.within
ENGINE = $(WITHIN) engine
IN_QGIS = $(WITHIN) qgis$(QGIS:%=-%)

.PHONY: help run test lint test-engine test-qgis test-matrix format package bench screenshots docs tagger i18n mo pins

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  make %-12s %s\n", $$1, $$2}' Makefile

run: mo ## Open QGIS with the dock, a model and the sample town, or with your files: DATA=folder
	@$(IN_QGIS) python tools/demo.py $(if $(DATA),"$$DATA")

test: mo ## Run lint, types and all tests, two suites at a time
	@$(MAKE) --no-print-directory --jobs=2 --keep-going --output-sync=target test-engine test-qgis lint

lint: ## Check style, import rules and types
	$(ENGINE) ruff check .
	$(ENGINE) ruff format --check .
	$(ENGINE) lint-imports --no-cache --no-logo
	$(ENGINE) mypy

test-engine: mo ## Run the tests that need no QGIS; ARGS="-k buffer" goes to pytest
	$(WITHIN) engine+postgis python -m pytest -q $(ARGS)

test-qgis: mo ## Run the tests in real QGIS; ARGS as above, QGIS=3.40 picks a version
	$(IN_QGIS)+pytest+xvfb+postgis+pyqt6 python -m pytest -q -o testpaths=tests/qgis $(ARGS)

test-matrix: ## Run the tests in QGIS 3.34, 3.40 and 3.44
	@status=0; report=; for version in $(MATRIX); do \
		if $(MAKE) --no-print-directory test-qgis QGIS=$$version; then result=passed; else result=FAILED status=1; fi; \
		report="$${report}QGIS $$version: $$result\n"; \
	done; printf "$$report"; exit $$status

format: ## Format the code and fix what ruff can
	$(ENGINE) ruff check --fix-only .
	$(ENGINE) ruff format .

package: ## Build dist/geoai_qgis.zip
	@$(ENGINE) python -m tools.package

bench: ## Compare speed and memory with QGIS's own tools and with plain GeoPandas
	$(IN_QGIS)+xvfb python benchmarks/run.py $(ARGS)

screenshots: mo ## Take the pictures in docs/images again
	$(IN_QGIS)+xvfb python tools/screenshots.py $(ARGS)

docs: ## Write the table in docs/operations.md again, from the catalogue
	$(ENGINE) python -m tools.operations_page

tagger: ## Train the tagger of small talk again, from tools/small_talk.txt
	$(ENGINE) python -m tools.small_talk

i18n: ## Bring i18n/*.po up to date with the source and compile them; ADD=it starts a language
	@$(ENGINE) python -m tools.translations update $(ADD)

mo: ## Compile the translations
	@$(ENGINE) python -m tools.translations compile

pins: ## Pin the dependencies of pyproject.toml again; ARGS=--upgrade moves to newer versions
	$(WITHIN) uv uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate $(ARGS) \
		pyproject.toml -o geoai_qgis/requirements.txt
	$(WITHIN) uv uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate $(ARGS) \
		--group dev -c geoai_qgis/requirements.txt -o tools/requirements.txt
