#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# One boot of each kernel on a large host: what is found, and how it is said.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

host() {
	"$top/tests/simulate_host.sh" r "$@"
}

lose=(loss=45 'at=^page_fault1 .*size=128M$' from=16)

# Usage: sweeps FILE WORKLOADS [AWK_FACTOR]  One value a point, 1% apart from file to file.
sweeps() {
	local seed
	seed=$(cksum <<<"$1" | cut -c1-6)
	awk -v workloads="$2" -v seed="$seed" 'BEGIN {
		print "workload,tasks,value,unit"
		for (w = 1; w <= workloads; w++)
			for (tasks = 1; tasks <= 128; tasks *= 2) {
				seed = seed * 16807 % 2147483647
				printf "w%d,%d,%.1f,op/s\n", w, tasks, 1e6 * (0.99 + seed % 200 / 1e4) * ('"${3:-1}"')
			}
	}' >"$1"
}

slower() {
	faultline compare "$@" --format csv 2>/dev/null | awk -F, '/,slower,/ { print $1 }' | uniq -c | xargs
}

@test "a loss over neighbouring task counts is called, said once, and the command that confirms it is printed" {
	host 6.18.0
	host 6.19.0 "${lose[@]}"
	exits 1 faultline compare r
	[ "$(slower r)" = '12 page_fault1' ]
	says 'page_fault1 process size=128M, 16 to 192 '
	says 'To confirm it, boot each kernel once more and run: faultline run --suite stress'
	faultline report r --out report
	output=$(<report/report.txt)
	says 'With 16 to 192 '
	says 'To confirm it, boot each kernel once more and run: faultline run --suite stress'
	host 6.18.0 boots=2
	host 6.19.0 boots=2 "${lose[@]}"
	exits 1 faultline compare r
	[ "$(slower r)" = '12 page_fault1' ]
	fails names confirm
	fails names provisional
}

@test "with no regression, the result says how large a loss could have been seen" {
	host 6.18.0
	host 6.18.1
	exits 0 faultline compare r
	says 'No regression found. Losses under '
	limit=$(xargs <<<"${output##*Losses under }" | cut -d% -f1)
	within 15 30 <<<"$limit"
	faultline report r --out report
	output=$(<report/report.txt)
	says "No regression found against 6.18.0. Losses under $limit% could not have been seen"
	rm -r r/6.18.1
	host 6.18.1 loss=$((limit + 8)) 'at=^small_allocs' from=16
	exits 1 faultline compare r
}

@test "a workload that is too noisy to judge is named" {
	sweeps a.csv 8
	sweeps b.csv 8
	printf 'wild,64,%s,op/s\n' 500.0 1000.0 2000.0 | tee -a a.csv b.csv
	exits 0 faultline compare a.csv b.csv
	says 'wild was too noisy to judge; run it again.'
}

@test "few workloads, or --boot-noise, leave the noise assumed" {
	sweeps a.csv 8
	sweeps b.csv 8 'w == 1 && tasks >= 16 ? 0.8 : 1'
	[ "$(slower a.csv b.csv)" = '4 w1' ]
	exits 1 faultline compare a.csv b.csv
	says 'faultline compare BASE/ OTHER/'
	exits 0 faultline compare a.csv b.csv --boot-noise 15
	sed -i '/^w[4-8]/d' a.csv b.csv
	exits 0 faultline compare a.csv b.csv
	names assumed
	says 'maybe 2'
}

@test "a kernel that is slower everywhere is not taken for a noisy one" {
	sweeps a.csv 8
	sweeps b.csv 8 '0.72 - w / 50'
	[ "$(slower a.csv b.csv | wc -w)" = 16 ]
}

@test "a history has the loss that its two kernels show" {
	host 6.18.0
	host 6.19.0 "${lose[@]}"
	host 6.19.1
	exits 0 faultline history r
	says 'slower between 6.18.0 and 6.19.0, recovered in 6.19.1'
	faultline report r --out report
	grep -q 'REGRESSION.*page_fault1' report/report.txt
	fails grep averaged report/report.txt
	host 6.17.0
	faultline report r/6.{17.0,18.0,19.0,19.1} --out report
	tr '\n' ' ' <report/report.txt | grep -q 'values are averaged over neighbouring kernels'
}

@test "a loss in every workload with many tasks is called, or else said to be there" {
	host 6.18.0
	host 6.19.0 seed=1 loss=45 from=16
	exits 1 faultline compare r
	host 6.19.0 seed=1 loss=18 from=16
	exits 0 faultline compare r
	says 'No clear verdict. Most workloads are about '
}

@test "the command that confirms a finding is that of the run which measured it" {
	host 6.18.0
	host 6.19.0 "${lose[@]}"
	sed -i '1a label,6.18.0,1\ncommand,faultline run brk,1\nworkload.brk,a trial run,1' r/6.18.0/boot-1/boot.csv
	exits 1 faultline compare r
	says 'once more and run: faultline run --suite stress'
	fails names brk
}

@test "a hugetlb pool that came up a little short is the same setting" {
	host 6.18.0 boots=2
	host 6.19.0 boots=2 "${lose[@]}"
	pool=/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages
	echo "$pool,1000,1" | tee -a r/*/boot-1/boot.csv
	echo "$pool,998,1" | tee -a r/*/boot-2/boot.csv
	exits 1 faultline compare r
	sed -i s/,998,/,0,/ r/6.19.0/boot-2/boot.csv
	exits 3 faultline compare r
}

@test "the mail says which node was remote" {
	host 6.18.0
	sed -i /^remote_nodes,/d r/*/*/boot.csv
	echo 'remote_nodes,0>4:32 1>5:32,1' >>r/6.18.0/boot-1/boot.csv
	faultline report r --out report
	output=$(<report/report.txt)
	says 'remote for node 0 is node 4, at distance 32'
}

@test "several suspected losses are no clear verdict" {
	sweeps a.csv 3
	sweeps b.csv 3 'w == 1 && tasks >= 32 ? 0.65 : 1'
	exits 0 faultline compare a.csv b.csv
	says 'No clear verdict'
	sweeps b.csv 3 'w == 1 && tasks == 32 ? 0.65 : 1'
	exits 0 faultline compare a.csv b.csv
	says 'No regression found'
}

@test "the mail names the other workloads that are slower, and its table leads with them" {
	sweeps a.csv 30
	sweeps b.csv 30 'tasks < 16 ? 1 : w == 17 ? 0.5 : w == 29 ? 0.6 : 1'
	sed -i 's/^w25,/page_fault1,/' a.csv b.csv
	faultline report a.csv b.csv --out report
	output=$(<report/report.txt)
	says 'Also slower: w29.'
	[ "$(sed -n '/^Change on/,/^$/s/ .*//p' report/report.txt | sed -n 3,5p | xargs)" = 'w17 w29 page_fault1' ]
}
