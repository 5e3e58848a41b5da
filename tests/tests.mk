# SPDX-License-Identifier: GPL-2.0-only
# Tests, linters and benchmarks; docs/development.md describes them.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
HELPERS := $(BUILD)/tests/lab/bare_loop
PACED := $(BUILD)/tests/cli/paced
FUZZ_SECONDS ?= 60
TESTING = FAULTLINE=$(abspath $(PROGRAM)) BUILD=$(abspath $(BUILD)) SANITIZE=$(SANITIZE)

.PHONY: test test-unit test-libperf test-lab test-hosts test-stock test-git lint fuzz benchmark benchmark-lab benchmark-git benchmark-stock
.SECONDARY: $(UNIT_TESTS:=.o)

$(UNIT_TESTS:=.o): | deps-test

$(UNIT_TESTS): %: %.o $(LIBRARY)
	@$(CC) $(ALL_CFLAGS) -o $@ $^ $(ALL_LIBS) -lcmocka

$(HELPERS): %: %.o
	@$(CC) $(ALL_CFLAGS) -o $@ $^

$(PACED): %: %.o $(BUILD)/tests/cli/observer.o $(OBJECTS)
	@$(CC) $(ALL_CFLAGS) -o $@ $^ $(ALL_LIBS)

deps-%:
	@CC='$(CC)' setup/install-deps.sh $(subst +, ,$*)

test: $(PROGRAM) $(UNIT_TESTS) $(PACED)
	@$(TESTING) tests/run.sh $(UNIT_TESTS) tests/cli/*.bats

test-unit: $(UNIT_TESTS)
	@$(TESTING) tests/run.sh $(UNIT_TESTS)

test-libperf: | deps-build+test+qemu+lab
	@tests/libperf.sh

test-lab: $(PROGRAM) $(HELPERS) | deps-test+qemu+lab
	@tests/lab/build.sh >/dev/null
	@$(TESTING) tests/run.sh tests/lab/*.bats

test-hosts: $(PROGRAM) | deps-test+qemu+hosts
	@tests/hosts/build.sh >/dev/null
	@$(TESTING) tests/run.sh tests/hosts/*.bats

test-stock: $(PROGRAM) | deps-test+qemu+stock
	@$(TESTING) tests/run.sh tests/stock/*.bats

test-git: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/run.sh tests/git/*.bats

lint: | deps-build+test+lint
	@tests/lint.sh

fuzz: | deps-build+fuzz
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=clang SANITIZE=fuzzer-no-link,address,undefined $(BUILD)/fuzz/fuzzer
	@mkdir -p $(BUILD)/fuzz/corpus
	$(BUILD)/fuzz/fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -close_fd_mask=2 -seed=1 \
		-artifact_prefix=$(BUILD)/fuzz/ $(BUILD)/fuzz/corpus tests/samples

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/parsers.o $(LIBRARY)
	@$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(ALL_LIBS)

benchmark: $(PROGRAM) $(HELPERS) | deps-test+qemu+lab+benchmark
	@$(TESTING) tests/benchmark/host.sh
	@$(TESTING) tests/benchmark/lab.sh fork exact overhead functions

benchmark-lab: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/benchmark/lab.sh remap same sharing stall suite drags coverage corners

benchmark-git: $(PROGRAM) | deps-test+qemu+lab
	@$(TESTING) tests/benchmark/git.sh

benchmark-stock: $(PROGRAM) | deps-test+qemu+stock
	@$(TESTING) tests/benchmark/stock.sh

-include $(UNIT_TESTS:=.d) $(PACED).d $(BUILD)/tests/cli/observer.d $(BUILD)/tests/fuzz/parsers.d
