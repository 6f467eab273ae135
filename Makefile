# Tools that the tests need lie outside the checkout, where the test cluster's unprivileged workers can read them.
export FATWOOD_DEV_TOOLS ?= /var/tmp/fatwood-dev
export FATWOOD_BUILD_DIR := $(CURDIR)/build/release
export PATH := $(FATWOOD_DEV_TOOLS)/venv/bin:$(PATH)

# A test spends much of its time waiting for a JVM or a registry. The tests of one file share its fixtures.
TWO_AT_A_TIME := --numprocesses 2 --dist loadfile

.PHONY: build setup demo test test-all sanitize lint format bench clean

build: setup $(FATWOOD_BUILD_DIR)/build.ninja
	cmake --build $(FATWOOD_BUILD_DIR) --target fatwood

setup:
	@scripts/setup.sh

$(FATWOOD_BUILD_DIR)/build.ninja: | setup
	cmake -S . -B $(FATWOOD_BUILD_DIR) -G Ninja -DCMAKE_BUILD_TYPE=Release

demo: build
	PYTHONPATH=tests python examples/demo/run.py

test: build
	cmake --build $(FATWOOD_BUILD_DIR)
	ctest --test-dir $(FATWOOD_BUILD_DIR) --output-on-failure
	pytest -m "not heavy" $(TWO_AT_A_TIME) --durations=10

test-all: test sanitize
	pytest -m heavy $(TWO_AT_A_TIME) --durations=10

sanitize: setup
	scripts/sanitize.sh address,undefined
	scripts/sanitize.sh thread

lint: setup $(FATWOOD_BUILD_DIR)/build.ninja
	scripts/lint.sh

format: setup
	git ls-files '*.cpp' '*.hpp' '*.c' '*.java' | xargs clang-format -i
	ruff format .

bench: build
	PYTHONPATH=tests python bench/all.py

clean:
	[ ! -d build ] || chmod -R u+w build
	rm -rf build
