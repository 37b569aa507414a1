PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
W2V := $(BIN)/w2v
DENO := DENO_NO_UPDATE_CHECK=1 DENO_DIR=.deno_cache $(BIN)/deno
TRAIN_OPTIONS ?=
WINDOWS ?= build/windows
OLDEST ?= build/oldest
NEWEST_PYTHON ?= python3.14
COLAB_PYTHON ?= python3.12
TEST_PACKAGES := hypothesis openpyxl pandas pytest pytest-xdist selenium

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: demo test lint docs bench wheels windows oldest newest colab tables clean

demo: build/poem.w2v build/poem.projector build/english.w2v
	$(W2V) neighbors build/poem.w2v ทะเล -k 5

# The stages, as rules to copy into your own Makefile. Each reruns only when its input changes.

build/%.tok: sample_corpora/%.txt | $(VENV)/installed build
	$(W2V) tokenize $< -o $@

build/%.npz: build/%.tok
	$(W2V) pairs $< -o $@

build/%.w2v: build/%.tok
	$(W2V) train $< -o $@ --resume --restart $(TRAIN_OPTIONS)

build/%.projector: build/%.w2v
	$(W2V) export-tsv $< -o $@

build/%.html: build/%.w2v
	$(W2V) plot $< -o $@

build/%.svg: build/%.w2v
	$(W2V) plot $< -o $@

build/poem.w2v: TRAIN_OPTIONS = --window 2 --dim 16

# Development.

# Both cores run tests, so further threads of BLAS would only spin.
test: lint
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

lint: $(VENV)/developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(DENO) lint
	$(DENO) fmt --check

docs: $(VENV)/developing
	$(BIN)/python -m tests.reference > docs/commands.md

bench: $(VENV)/developing
	$(if $(CORPUS),,$(error Name a token file: make bench CORPUS=corpus.tok))
	$(BIN)/python -m benchmarks.speed "$(CORPUS)" $(BENCH_OPTIONS)

# Learns the default engines' tables again. docs/text.md names their texts.
tables: $(VENV)/developing
	$(if $(DATA),,$(error Name the folder of the texts: make tables DATA=data))
	$(BIN)/python -m tools.learn_tables "$(DATA)"

# Other machines, as docs/install.md describes them.

wheels: $(VENV)/developing
	$(BIN)/python -m tests.platforms.wheels

windows: $(VENV)/developing
	$(BIN)/python -m tests.platforms.windows $(WINDOWS) $(TESTS)

oldest: $(VENV)/developing
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install -q --python $(OLDEST) --resolution lowest-direct --only-binary :all: \
		--no-binary w2vcli --no-binary kiwipiepy-model -e ".[fast,ko,cluster,parquet]" "onnxruntime>=1.20"
	$(BIN)/uv pip install -q --python $(OLDEST) gensim $(TEST_PACKAGES)
	$(OLDEST)/bin/pytest -q $(TESTS)

newest: build/newest/installed
	build/newest/bin/pytest -q -n 2 $(TESTS)

build/newest/installed: pyproject.toml | $(VENV)/developing
	$(BIN)/uv venv -q --clear --python $(NEWEST_PYTHON) build/newest
	$(BIN)/uv pip install -q --python build/newest -e ".[parquet]" $(TEST_PACKAGES)
	touch $@

colab: $(VENV)/developing
	$(BIN)/uv venv -q --clear --python $(COLAB_PYTHON) build/colab
	$(BIN)/uv pip install -q --python build/colab -e . gensim $(TEST_PACKAGES) \
		"numpy==2.0.*" "pandas==2.2.*" "pyarrow==18.*" "scikit-learn==1.6.*" "scipy==1.16.*"
	build/colab/bin/pytest -q -n 2 $(TESTS)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

# uv installs these many packages in a fraction of pip's time.
$(VENV)/developing: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q uv
	$(BIN)/uv pip install -q --python $(BIN)/python -e ".[dev,fast,ko,cluster]"
	touch $@ $(VENV)/installed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

build:
	mkdir -p $@

clean:
	rm -rf build
