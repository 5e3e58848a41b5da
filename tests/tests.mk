# SPDX-License-Identifier: GPL-2.0-only
# Tests, linters and benchmarks; docs/development.md describes them.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
PACED := $(BUILD)/tests/lab/paced
REPLAY := $(BUILD)/tests/replay/replay
FUZZ_SECONDS ?= 60

# The fastest come first, so that a fault shows soon.  lint needs the headers that test-libperf installs.
CI_STAGES := test test-lab test-stock test-hosts test-libperf test-sanitized fuzz lint
ALL_STAGES := $(CI_STAGES) test-arm64 test-git

# SLOW=no leaves out what is slow or depends on a race.  It is how .ci/run makes its stages.
slow = $(if $(filter no,$(SLOW)),$(2),$(1))
bats_in = $(wildcard $(1)/*.bats $(call slow,$(1)/slow/*.bats))

# In a recipe.  Users type `make test` without -j.
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
TESTING = FAULTLINE=$(abspath $(PROGRAM)) BUILD=$(abspath $(BUILD)) SANITIZE=$(SANITIZE)

# One build with clang serves as the second compiler, for the sanitizers, and for the fuzzer.
SANITIZED := BUILD=$(BUILD)/sanitized CC=clang CFLAGS='-O1 -g' SANITIZE=fuzzer-no-link,address,undefined

.PHONY: $(ALL_STAGES) test-ci test-all test-programs test-unit test-this-build
.PHONY: benchmark benchmark-lab benchmark-git benchmark-stock
.SECONDARY: $(UNIT_TESTS:=.o)

$(UNIT_TESTS:=.o): | deps-test

$(UNIT_TESTS): %: %.o $(LIBRARY)
	@$(CC) $(ALL_CFLAGS) -o $@ $^ $(ALL_LIBS) -lcmocka

$(PACED): %: %.o $(BUILD)/tests/lab/observer.o $(BUILD)/tests/lab/overrun.o $(OBJECTS)
	@$(CC) $(ALL_CFLAGS) -o $@ $^ $(ALL_LIBS)

$(REPLAY): $(BUILD)/tests/replay/testbed.o $(OBJECTS)
	@$(CC) $(ALL_CFLAGS) -Wl,--wrap=clock_gettime -o $@ $^ $(ALL_LIBS)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/parsers.o $(LIBRARY)
	@$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(ALL_LIBS)

# After `deps`, since two package managers cannot run at once.
deps-%: | deps
	@CC='$(CC)' setup/install-deps.sh $(subst +, ,$*)

test-programs: $(PROGRAM) $(UNIT_TESTS) $(PACED) $(REPLAY)
	@:

test-ci:
	+@SLOW=no STAGE_FLAGS='$(IN_PARALLEL)' tests/stages.sh --stop $(CI_STAGES)

test-all:
	+@STAGE_FLAGS='$(IN_PARALLEL)' tests/stages.sh $(ALL_STAGES)

test:
	@$(MAKE) $(IN_PARALLEL) test-programs
	@$(TESTING) tests/run.sh $(UNIT_TESTS) tests/cli/*.bats tests/replay/*.bats tests/live/*.bats

test-unit: $(UNIT_TESTS)
	@$(TESTING) tests/run.sh $(UNIT_TESTS)

test-sanitized: | deps-test+fuzz
	@$(MAKE) $(IN_PARALLEL) $(SANITIZED) test-this-build

# package.bats builds a copy of its own.  The simulations and most of tests/live take minutes under a sanitizer.
test-this-build: test-programs
	@$(TESTING) MOMENTS=200 tests/run.sh $(call slow,$(UNIT_TESTS),$(filter-out %/campaign %/history %/statistics %/large_host,$(UNIT_TESTS))) \
		$(filter-out %/package.bats,$(wildcard tests/cli/*.bats tests/replay/*.bats tests/live/$(call slow,*,runs).bats))

test-libperf: $(PROGRAM) | deps-test+qemu+lab
	@BUILD=$(BUILD) tests/libperf.sh

test-lab: $(PROGRAM) $(PACED) | deps-test+qemu+lab
	@tests/lab/build.sh >/dev/null
	@$(TESTING) tests/run.sh $(call bats_in,tests/lab)

test-hosts: $(PROGRAM) | deps-test+qemu+hosts
	@tests/hosts/build.sh >/dev/null
	@$(TESTING) tests/run.sh $(call bats_in,tests/hosts)

test-stock: $(PROGRAM) | deps-test+qemu+stock
	@$(TESTING) tests/run.sh $(call bats_in,tests/stock)

test-arm64: $(PROGRAM) | deps-test+arm64+lab+stock
	@$(TESTING) tests/run.sh tests/arm64/*.bats

test-git: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/run.sh tests/git/*.bats

lint: | deps-test+lint
	@tests/lint.sh

# What a search finds is luck, so CI only runs the samples through it.
fuzz: | deps-fuzz
	@$(MAKE) $(IN_PARALLEL) -s $(SANITIZED) $(BUILD)/sanitized/fuzzer
	@mkdir -p $(BUILD)/fuzz/corpus
	$(BUILD)/sanitized/fuzzer -max_len=2048 -close_fd_mask=2 -verbosity=0 -artifact_prefix=$(BUILD)/fuzz/ \
		$(call slow,-max_total_time=$(FUZZ_SECONDS) -seed=1 $(BUILD)/fuzz/corpus,-runs=0) tests/samples

benchmark: $(PROGRAM) | deps-test+qemu+lab+benchmark
	@$(TESTING) tests/benchmark/host.sh
	@$(TESTING) tests/benchmark/lab.sh fork exact overhead functions

benchmark-lab: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/benchmark/lab.sh remap same sharing memory stall suite drags coverage corners

benchmark-git: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/benchmark/git.sh
	@$(TESTING) tests/benchmark/gate.sh

benchmark-stock: $(PROGRAM) | deps-test+qemu+stock+lab
	@$(TESTING) tests/benchmark/stock.sh
	@$(TESTING) tests/benchmark/published.sh

-include $(wildcard $(BUILD)/tests/*/*.d)
