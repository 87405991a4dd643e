PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
BENCH ?= loads interfaces server terms recommend_speed annotate_speed mentions_speed cooccurrences senses_speed curation remote
unexport PYTHONDONTWRITEBYTECODE  # The tests start hundreds of processes.

.PHONY: demo test test-virtuoso lint schema audit browser sssom llama containers peers bench pins

demo: $(READY)  ## Serve the demo on http://localhost:8000
	$(BIN)/kgrec serve --demo

test: $(READY)  ## Run the tests; some need real data, in the folder that KGREC_DATA names
	$(BIN)/pytest -q -n 2 --dist loadfile

test-virtuoso: $(READY)  ## Run the stores' contract on Virtuoso too; needs virtuoso-t on the PATH
	KGREC_TEST_VIRTUOSO=$$(command -v virtuoso-t || echo virtuoso-t) $(BIN)/pytest -q tests/remote -k virtuoso

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: $(READY)  ## Rewrite the snapshot of the GraphQL schema
	$(BIN)/python -c "from graphql import print_schema; from kgrec.api.graphql.schema import schema; print(print_schema(schema))" > docs/schema.graphql

audit: $(READY)  ## Install the GraphQL-over-HTTP audit, which the tests then run; needs Node.js
	npm install --silent --prefix .venv/audit --no-package-lock graphql-http@1.23.1 graphql@16

browser: $(READY)  ## Install what the pages' tests need: Debian's Chromium, and the editors' packages; needs Node.js
	command -v chromium || (apt-get update -qq && apt-get install -y -qq chromium)
	mkdir -p .venv/editors
	npm pack --silent --pack-destination .venv/editors $$(grep -oE '[@a-z/-]+@[0-9.]+' kgrec/api/pages.py)

sssom:  ## Install sssom-py, which the tests then validate our SSSOM with
	test -x build/peers/bin/sssom || ($(PYTHON) -m venv build/peers && build/peers/bin/pip install -q sssom==0.4.17)

llama: $(READY)  ## Run the three LLM workflows against a real llama.cpp server; needs micromamba
	test -x build/llama/bin/llama-server || micromamba create -y -q -p $(CURDIR)/build/llama -c conda-forge llama.cpp
	$(BIN)/pip install -q --disable-pip-version-check gguf safetensors
	$(BIN)/python benchmarks/annotate_llama.py build/llama/bin/llama-server

containers: $(READY)  ## Install Compose and a Dockerfile linter, for the tests of docker/; needs micromamba and Node.js
	test -x .venv/docker/bin/docker-compose || micromamba create -y -q -p $(CURDIR)/.venv/docker -c conda-forge docker-compose=5.5.1
	npm install --silent --prefix .venv/dockerfile --no-package-lock dockerfile-utils@0.16.3

peers: $(READY)  ## Install what the benchmarks compare kgrec with, in an environment of its own
	test -x build/peers/bin/runoak || ($(PYTHON) -m venv build/peers && build/peers/bin/pip install -q -r benchmarks/peers.txt)

bench: peers  ## Measure speed and memory; run nothing else meanwhile. BENCH names fewer scripts
	for name in $(BENCH); do $(BIN)/python benchmarks/$$name.py || exit; done

pins:  ## Rewrite constraints.txt with the newest versions that pyproject.toml allows
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/pip install -q ".[dev]"
	build/pins/bin/pip freeze --exclude kgrec > constraints.txt

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e ".[dev]"
	touch $@
