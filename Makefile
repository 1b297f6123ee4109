PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
OPENMMLAB := .venv-openmmlab
# The tests' oracle. Its own requirements would bring a second OpenCV and an older NumPy.
ORACLE := --no-deps pysodmetrics==1.6.2
WORKERS ?= --numprocesses 2 --dist worksteal

.PHONY: demo install test test-browser test-gpu test-oldest test-openmmlab test-wheel

demo: install
	$(BIN)/cisnet demo

install: .venv/.installed

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q $(WORKERS)

# The review page in the system's Chromium, or else in Playwright's own.
test-browser: .venv/.dev
	$(BIN)/pip install -q playwright
	command -v chromium || { test $$(id -u) = 0 && apt-get update -qq && \
	    apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core; } || \
	    $(BIN)/playwright install chromium
	$(BIN)/pytest -q tests/browser

# On a machine with a CUDA device: its tests, then its benchmarks.
test-gpu: .venv/.dev
	$(BIN)/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available() and "No CUDA device")'
	$(BIN)/pytest -q -m gpu
	$(BIN)/python -m benchmarks

test-wheel:
	$(PYTHON) tools/check_install.py

# The oldest libraries have no builds for a new Python, so it borrows the oldest Python too.
test-oldest: $(OPENMMLAB)/.installed
	$(PYTHON) tools/check_install.py --oldest --python $(OPENMMLAB)/bin/python

# The same tests on OpenMMLab's own releases. Needs micromamba.
test-openmmlab: $(OPENMMLAB)/.installed install
	CISNET_OTHER_PYTHON=$(CURDIR)/$(BIN)/python $(OPENMMLAB)/bin/python -m pytest -q $(WORKERS)

# opencv-python cannot be imported without libGL, which slim containers lack.
define ensure-opencv
$(BIN)/python -c 'import cv2' 2>/dev/null || { \
    $(BIN)/pip uninstall -y opencv-python && \
    $(BIN)/pip install --force-reinstall --no-deps opencv-python-headless; }
endef

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(ensure-opencv)
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install -e '.[dev,onnx,int8]'
	$(BIN)/pip install $(ORACLE)
	$(ensure-opencv)
	touch $@

$(OPENMMLAB)/.installed: pyproject.toml
	rm -rf $(OPENMMLAB)
	micromamba create -y -q -p $(CURDIR)/$(OPENMMLAB) -c conda-forge \
	    python=3.10 'mmcv=2.1.0=cpu*' torchvision pip
	$(OPENMMLAB)/bin/python -m pip install -q mmsegmentation==1.2.2 mmpretrain==1.2.0 ftfy regex \
	    'numpy<2' 'opencv-python-headless<4.12' 'setuptools<80'
	$(OPENMMLAB)/bin/python tools/install_beside_openmmlab.py --dev
	$(OPENMMLAB)/bin/python -m pip install -q $(ORACLE)
	touch $@
