VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
INSTALLED := $(VENV)/installed
TORCH := 2.13.0

SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && break; done)
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)

.PHONY: demo test test-slow bench bundle bundle-multilingual lint lint-page install english conda-english data conda-data

demo: english
	$(BIN)/lmms-pl task=tag input=docs/examples/demo.txt
	$(MAKE) --no-print-directory data
	$(BIN)/lmms-pl experiment=quickstart
	@echo "To explore senses in your browser, run: $(BIN)/lmms-pl task=serve"

test: english
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: english
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m slow

bench: data english
	$(PIP) --editable '.[bench]'
	$(BIN)/python -m benchmarks.speed $(OPTIONS)

# Git keeps every version of this table, so commit a new one only for a real gain.
bundle: data
	$(BIN)/lmms-pl task=embed model=bert-base-uncased method.glosses=shared task.compact=true \
		logger=none output=lmms_pl/tables/english $(OPTIONS)

# This one has no inventory of its own, since it shares that of the table above.
MULTILINGUAL := lmms_pl/tables/multilingual
bundle-multilingual: data
	$(BIN)/lmms-pl task=embed model=xlm-roberta-base method.glosses=shared level=synset \
		task.compact=true logger=none output=$(MULTILINGUAL) $(OPTIONS)
	rm -r $(MULTILINGUAL)/inventory $(MULTILINGUAL)/README.md $(MULTILINGUAL)/NOTICE.txt
	$(BIN)/python -c 'import pathlib; from lmms_pl.storage.checksums import write_checksums; \
		write_checksums(pathlib.Path("$(MULTILINGUAL)"))'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# It needs Node.js. Nothing is built: the page is served as it is written.
lint-page:
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

install: $(INSTALLED)

# On Linux, plain `torch` brings gigabytes of CUDA libraries. Without a GPU, first try for the CPU
# build where pip already looks, and then from its makers, whose address uv knows.
$(INSTALLED): pyproject.toml
	$(if $(PYTHON),,$(error Python 3.11, 3.12 or 3.13 is needed; name one with PYTHON=))
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
		echo "No GPU: installing the CPU build of torch"; \
		$(PIP) 'torch==$(TORCH)+cpu' 2>/dev/null \
		|| { $(PIP) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python \
			--torch-backend cpu 'torch==$(TORCH)'; } \
		|| echo "The CPU build is out of reach, so pip will take the default one"; \
	fi
	$(PIP) --editable '.[dev]'
	touch $@

english: install
	@$(BIN)/python -m pip show --quiet en_core_web_sm 2>/dev/null \
		|| $(BIN)/python -m spacy download en_core_web_sm >$(VENV)/spacy.log 2>&1 \
		|| $(MAKE) conda-english

# The same pipeline, for a machine that reaches conda-forge but not spaCy's releases.
conda-english: install
	$(if $(CONDA),,$(error en_core_web_sm did not download. See $(VENV)/spacy.log, or install micromamba))
	@echo "Taking spaCy's en_core_web_sm from conda-forge"
	rm -rf $(VENV)/conda
	$(CONDA) create --quiet --yes --no-deps --override-channels --channel conda-forge \
		--prefix $(abspath $(VENV))/conda 'spacy-model-en_core_web_sm=3.8'
	find $(VENV)/conda -name 'en_core_web_sm*' -prune -exec cp -R {} \
		"$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" ';'
	rm -rf $(VENV)/conda

data: install
	@$(BIN)/lmms-pl task=fetch 'task.sources=[wordnet,semcor]' hydra.run.dir=$(VENV)/fetch \
		>/dev/null 2>$(VENV)/fetch.log || { cat $(VENV)/fetch.log; $(MAKE) conda-data; }

# The same two corpora, for a machine that reaches conda-forge but not NLTK's server.
conda-data: install
	$(if $(CONDA),,$(error Download them as told above, or install micromamba and run this again))
	@echo "Taking WordNet and SemCor from conda-forge's nltk_data instead (500 MB)"
	rm -rf $(VENV)/conda
	$(CONDA) create --quiet --yes --no-deps --override-channels --channel conda-forge \
		--prefix $(abspath $(VENV))/conda nltk_data
	@set -e; \
	to="$$($(BIN)/python -c 'from lmms_pl.storage import folders; print(folders.download_folder())')"; \
	to="$$to/nltk_data/corpora"; mkdir -p "$$to"; \
	for corpus in wordnet semcor; do \
		[ -e "$$to/$$corpus" ] || [ -e "$$to/$$corpus.zip" ] || { \
			rm -rf "$$to/$$corpus.partial"; \
			cp -R $(VENV)/conda/lib/nltk_data/corpora/$$corpus "$$to/$$corpus.partial"; \
			mv "$$to/$$corpus.partial" "$$to/$$corpus"; }; \
	done
	rm -rf $(VENV)/conda
