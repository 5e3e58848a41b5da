#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --exec with a name and several figures, and its output.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

once() {
	faultline run --repeat 1 --time 0.01 "$@"
}

@test "each figure has its unit, those with a direction get a verdict, and the name stands for the command" {
	for side in a:10 b:90; do
		SAID="1200 ops; p99=${side#*:} ms; errors 0; rss 12 MB" once --label "${side%:*}" --exec 'printenv SAID' --name store --figure 'ops:op/s:([0-9]+) ops' \
			--figure 'p99:us:p99=([0-9.]+) ms;' --figure 'errors:count:errors ([0-9]+)' --figure 'rss:MB:rss ([0-9]+)' >listed
	done
	values results/b figure.p99 | equals 90000
	values results figure.errors | equals 0
	values results figure.rss | equals 12
	[ "$(field metric results | sort | xargs)" = 'figure.ops figure.p99 figure.rss rate' ]
	# The command's own time is chance, and could lead the mail.
	sed -i -E 's/,rate,[^,]*,/,rate,100.0,/' results/*/*/samples.csv
	exits 1 faultline compare results
	names store p99 9.0x
	[ "$(compared '.cells[] | select(.verdict == "slower") | .metric' results)" = figure.p99 ]
	names 'To confirm it' printenv
	output=$(sed '/^To confirm it/,/^$/d' <<<"$output")
	fails names printenv
	exits 0 faultline report results/a --out alone
	output=$(<alone/report.txt)
	names '12 MiB' rss
	exits 0 faultline report results --out report
	output=$(sed -z "s/'\\\\\n'//g" report/report.txt)
	names store p99 9.0x "--figure='p99:us:p99=([0-9.]+) ms;'"
	exits 0 faultline explain results/a results/b store
	names rss '12 MiB -> 12 MiB'
	once --label c --exec true --name store
	exits 3 faultline compare results/a results/c
	names command
	[ -z "$(find report -name output.log)" ]
}

@test "a program's output is kept with its trial, also when it fails or hangs, as plain text of a bounded size" {
	once --out a --exec 'echo to stdout; echo to stderr >&2'
	[ "$(grep -c '^to std' a/*/*/output.log)" = 2 ]
	grep -q '^--- exec .*repeat 1, time pass$' a/*/*/output.log
	exits 3 once --out b --exec 'printf "red \033[31m nul \0 end\n"; exit 4'
	grep -qxF 'red ?[31m nul ? end' b/*/*/output.log
	exits 3 once --out later --time 5 --exec 'echo first; [ ! -e again ] || { echo second >&2; exit 4; }; touch again'
	[ "$(tail -n +2 later/*/*/output.log | xargs)" = 'first second' ]
	exits 3 once --out c --timeout 0.3 --exec 'echo waiting; sleep 100'
	grep -qx waiting c/*/*/output.log
	once --out d --exec 'seq 2000000' --pick '[0-9]+' --unit op/s
	values d rate | equals 2000000
	[ "$(tail -1 d/*/*/output.log)" = 2000000 ]
	grep -q 'bytes left out' d/*/*/output.log
	wc -c d/*/*/output.log | within 32000 34000
}

@test "an option that replaces an earlier one says so" {
	exits 0 once --exec 'echo 1 a 2 b' --pick '. a' --unit s --pick '. b' --unit s
	names --pick "'. a'" "'. b'" --figure
	fails names --unit
	values results time | equals 2
}

@test "a bad name or figure is refused with its cause" {
	for figure in x x:ms 'x:ms:' ':ms:1' 'x::1' 'a b:ms:1' '=x:ms:1' 'x:ms:(' 'x:IOPS:1'; do
		exits 2 once --exec true --figure "$figure"
		names valid
	done
	exits 2 once --exec true --figure x:ms:1 --figure x:s:2
	names "'x'"
	exits 2 once --exec true --name fork
	exits 2 once --exec true --name '=cmd'
	exits 2 once brk --name x
	exits 3 once --exec 'echo nothing' --figure 'p99:ms:p99=([0-9]+)'
	names 'p99=([0-9]+)'
}

@test "a noise floor on either side keeps a change within it from being called, or suspected" {
	for side in a:300 b:100; do
		OPS=${side#*:} once --label "${side%:*}" --exec 'printenv OPS' --pick .+ --unit op/s
	done
	exits 1 faultline compare results
	sed -i -n 'p; s/,rate,100,op.s,/,noise_floor,70,%,/p' results/b/*/samples.csv
	exits 0 faultline compare results
	[ "$(field verdict results) $(field suspect results)" = 'unresolved no' ]
}

@test "a point is incomparable if its program, script or input has changed, and no other point is" {
	printf '%s\n' '#!/bin/sh' true >'my tool'
	chmod +x 'my tool'
	printf '%s\n' "'./my tool'" 'date +%N >>log' >s.sh
	touch input log
	label=0
	once brk --tasks 1 --exec 'sh s.sh <input' --label 0
	for changed in '' s.sh 'my tool' input; do
		[ -z "$changed" ] || echo '# edited' >>"$changed"
		once brk --tasks 1 --exec 'sh s.sh <input' --label $((++label))
		sides=("results/$((label - 1))" "results/$label" --boot-noise 1000)
		exits $((${#changed} ? 3 : 0)) faultline compare "${sides[@]}"
		[ "$(compared '.cells[] | select(.verdict == "incomparable") | .workload' "${sides[@]}")" = "${changed:+exec}" ]
		[ -z "$changed" ] || names "$changed"
	done
	faultline report results/{2,3} --out r
	exits 3 faultline compare r/data/{2,3} --boot-noise 1000
}

@test "runs of one label with two builds of a program are not pooled" {
	for build in 1 2; do
		echo "# $build" >s.sh
		once --exec 'sh s.sh' --label a
	done
	once --exec 'sh s.sh' --label b
	exits 3 faultline compare results
	output=$(field note results)
	names a s.sh
}

@test "a report shows the command before it says to attach anything, and has none of its output" {
	export TOKEN=SECRET1
	exits 3 once --label a --name store --exec 'printenv TOKEN; false --password=abc'
	once --label a brk --tasks 1
	grep -q SECRET1 results/a/*/trials.csv
	# This machine's own name may be one that identifies nobody, and those are kept.
	sed -i 's/^hostname,[^,]*/hostname,nebula/' results/a/*/boot.csv
	grep -q nebula results/a/*/boot.csv
	exits 0 once --label b brk --tasks 1 --report r
	[[ $output == *'false --password=abc'*attach* ]]
	fails grep -rI SECRET1 r
	fails grep -E 'nebula|^user,' r/data/*/*/boot.csv
	fails grep REGRESSION r/report.txt
	# The copy has every fact that a comparison needs.
	[ "$(faultline compare r/data/{a,b} --format csv 2>/dev/null | cut -d, -f1-26)" = "$(faultline compare results --format csv 2>/dev/null | cut -d, -f1-26)" ]
}

@test "a script is found wherever the command looks for it" {
	mkdir sub
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' '"$(dirname "$0")"/t1.sh' >sub/outer
	printf '%s\n' '#!/bin/sh' >sub/t1.sh
	chmod +x sub/*
	# shellcheck disable=SC2016,SC2088
	for command in 'cd sub && ./t1.sh' '~/sub/t1.sh' '${HOME}/sub/t1.sh' '"$PWD"/sub/t1.sh' 'sub/t{tasks}.sh' 'PATH=sub:$PATH t1.sh' sub/outer; do
		rm -rf results
		for label in a b; do
			echo "# $label" >>sub/t1.sh
			HOME=$PWD once --tasks 1 --exec "$command" --label $label
		done
		exits 3 faultline compare results
		names t1.sh
	done
}

@test "a picked size is the program's result, and its peak RSS is recorded without one" {
	for side in a:30 b:120; do
		SAID="rss=${side#*:} MB" once --label "${side%:*}" --exec 'printenv SAID' --pick 'rss=([0-9]+)' --unit MB >listed
	done
	[ "$(field metric results)" = memory ]
	exits 1 faultline compare results
	says '4.0x more memory'
	rm -r results
	once --exec 'dd if=/dev/zero of=/dev/null bs=40M count=1' >listed
	values results task_rss | within $((40 << 20)) $((60 << 20))
}
