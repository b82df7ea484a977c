BIN := .venv/bin
READY := .venv/.ready
# Two workers. Each test file goes to one of them, so that its fixtures are built only once.
BY_FILE := -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: notebooks lint check test lab site student-site publish reproduce

notebooks: $(READY)
	$(BIN)/grandma run --out out

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The linters and the quick tests.
check: lint
	$(BIN)/python -m pytest $(BY_FILE) -m "not slow"

test: lint
	$(BIN)/python -m pytest $(BY_FILE)

lab: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks

# The stored notebooks as linked pages that need no kernel and no network.
site: $(READY)
	$(BIN)/python scripts/publishing/build_site.py site

student-site: $(READY)
	$(BIN)/python scripts/publishing/build_site.py student-site --student

# The quick tier of the study: every corpus, with the counting baseline.
reproduce: $(READY)
	$(BIN)/python scripts/reproduce.py --quick

# Rewrites the notebooks' stored outputs, figures/ and the tables in docs/.
publish: $(READY)
	$(BIN)/python scripts/publish.py

$(READY): environment.yml pyproject.toml grandma_lib/course/constraints.txt
	sh scripts/install/setup.sh
	touch $@
