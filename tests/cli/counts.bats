#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What the plugin's metrics are put down to.  tests/lab and tests/stock have the plugin itself.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

# Usage: side FILE HEADLINE PART=VALUE...  Three boots.  The parts add up to the headline.
side() {
	local boot part name total
	total=$(printf '%s\n' "${@:3}" | grep -v '^calls\.\|^shared_' | awk -F= '{ sum += $2 } END { print sum + 0 }')
	{
		echo boot,workload,tasks,metric,value,unit
		for boot in 1 2 3; do
			echo "$boot,w,2,$2,$(awk "BEGIN { printf \"%.6f\", $total * (1 + $boot / 1e5) }"),$2/op"
			for part in "${@:3}"; do
				name=${part%=*}
				[[ $name == calls.* || $name == shared_* ]] || name=$2.$name
				echo "$boot,w,2,$name,${part#*=},$2/op"
			done
		done
	} >"$1"
}

cause() {
	field cause a.csv b.csv
}

# Usage: moved  Each part that moved, with its net change, the largest first.
moved() {
	explained '.[] | select(.moved == "yes") | "\(.name)=\(.net_change * 10 | round / 10)"' a.csv b.csv | xargs
}

# Usage: blames NAME...  The cause has these of the parts' names, in this order, and no other.
blames() {
	[ "$(cause | grep -Fowf <(sed -E 's/^([^,]*,){3}[a-z_]*\.([^,:]*).*/\2/; /,/d' a.csv b.csv) | awk '!seen[$0]++' | xargs)" = "$*" ] || { cause && false; }
}

@test "without call paths, a function that grew by more than the whole change is no cause" {
	side a.csv instructions fault=1000 alloc=100 walk=300 leaf=200 'calls.walk|leaf=1'
	side b.csv instructions fault=1000 alloc=110 walk=500
	blames alloc
	causes b.csv a.csv
	names -10.0 alloc
	exits 0 faultline explain a.csv b.csv
	says 'a has no call paths'
	exits 3 faultline explain a.csv b.csv --format folded
	says 'no point has call paths'
}

# The sample is one image of Debian's 6.1, with 18 MiB more or less for its log; only its largest functions are kept.
@test "a change that the size of the per-CPU page lists may account for is incomparable, and no other is" {
	doubt='page lists'
	cp -r "$samples/page-lists" k
	exits 3 faultline compare k/more k/less
	says "$doubt"
	field note k/more k/less | grep -q "$doubt"
	exits 3 faultline history k/more k/less
	says "$doubt"
	cp -r k series
	echo commit,1111,1 | tee -a series/more/*/boot.csv
	echo follows,1111,1 | tee -a series/less/*/boot.csv
	exits 3 faultline compare series
	names patch 595 577
	says "$doubt"
	cp -r k elsewhere
	sed -i 's/rmqueue_bulk/do_anonymous_page_bulk/; s/__free_one_page/zap_one_page/' elsewhere/*/*/samples.csv
	exits 1 faultline compare elsewhere/more elsewhere/less
	fails says "$doubt"
	cp -r k large
	sed -i -E 's/(,instructions,)4/\15/; s/(rmqueue_bulk,)/\11/' large/less/*/samples.csv
	exits 1 faultline compare large/more large/less
	names rmqueue_bulk
	fails says "$doubt"
	sed -i s/577/595/ k/less/*/boot.csv
	exits 1 faultline compare k/more k/less
	fails says "$doubt"
}

@test "a newly shared lock is not taken for another line that lost as much" {
	side a.csv shared_writes f=4 g=1 shared_line.i_mmap_rwsem=4 'shared_line.[g]=1'
	side b.csv shared_writes f=4 g=2.5 shared_line.mmap_lock=4 'shared_line.[g]=2.5'
	cause | cut -d';' -f1 | grep -qw mmap_lock
	side a.csv shared_writes f=5 g=1 'shared_line.[f]=5' 'shared_line.[g]=1'
	side b.csv shared_writes f=2 h=3.1 g=2.5 'shared_line.[f]=2' shared_line.mmap_lock=3.1 'shared_line.[g]=2.5'
	cause | cut -d';' -f1 | grep -qw mmap_lock
}

@test "one kernel's most shared lines are listed even if none stands out, and the rest are summed" {
	side a.csv shared_writes f=60 shared_line.lock_{a..l}=5
	faultline report a.csv --out r
	[ "$(grep -c '5.00  the line of lock_' r/report.txt)" = 4 ]
	grep -q '40.0  8 more in samples.csv' r/report.txt
	side a.csv shared_writes f=0.6 shared_line.lock_{a..l}=0.05
	faultline report a.csv --out small
	[ "$(grep -c 'the line of lock_' small/report.txt)" = 4 ]
}

@test "metrics that are only named like the plugin's are judged" {
	for name in instructions.kernel calls.read stalls.frontend; do
		for value in 100 200; do
			echo boot,workload,metric,value,unit >$value.csv
			printf "%s,w,time,5,s\n%s,w,$name,$value,ns\n" 1 1 2 2 3 3 >>$value.csv
		done
		exits 1 faultline compare 100.csv 200.csv
	done
}

@test "a line that only gained its name is no news" {
	side a.csv shared_writes alloc=4 'shared_line.[alloc]=4'
	side b.csv shared_writes alloc=4 'shared_line.zone->lock=4'
	exits 0 faultline compare a.csv b.csv
	fails names 'zone->lock'
	side b.csv shared_writes alloc=4 fault=2 'shared_line.zone->lock=4' shared_line.counter=2
	blames counter
}

@test "string iterations are listed apart, and named as such" {
	side a.csv instructions fault=1000 clear_page=5 clear_page:rep=512
	side b.csv instructions fault=1000 clear_page=5 clear_page:rep=4096
	causes a.csv b.csv
	names string clear_page
	[ "$(moved)" = clear_page=3584 ]
	[ "$(faultline explain a.csv b.csv --format csv | cut -d, -f9,10 | tail -1)" = string,clear_page ]
}

@test "a side with totals alone still compares, and is not taken to have no instructions in any function" {
	side b.csv instructions fault=1000 alloc=110
	side whole.csv instructions fault=1000
	grep -v instructions.fault whole.csv >a.csv
	[ "$(field verdict a.csv b.csv)/$(cause)" = slower/ ]
}

@test "no shared writes at all is a value, and a change below the floor is none" {
	side a.csv shared_writes idle=0
	side b.csv shared_writes fault=0.04
	[ "$(field verdict a.csv b.csv)" = same ]
	side b.csv shared_writes fault=2 shared_line.lock=2 'shared_pair.lock|true|down_read in fault|up_read in zap=2' \
		'shared_pair.lock|false|down_read in fault|lookup (flags)=1'
	exits 1 faultline compare a.csv b.csv
	names '<0.1' 2.00 20.0x
	says 'the line of lock, shared writes per operation: 0 -> 2.00. True sharing: written by down_read in fault; the same bytes used by up_read in zap. False sharing: written by down_read in fault; other bytes used by lookup (flags)'
	output=$(field caveats a.csv b.csv)
	names a 0.1
}

@test "wherever shared writes appear, so does the limit of what they show" {
	side a.csv shared_writes fault=1 shared_line.lock=1
	side b.csv shared_writes fault=3 shared_line.lock=3
	faultline report a.csv b.csv --out r
	faultline report a.csv --out alone
	for command in 'faultline compare a.csv b.csv' 'faultline compare a.csv b.csv --format csv' 'faultline explain a.csv b.csv' \
		'cat r/report.txt' 'cat r/index.html' 'cat r/summary.gp' 'cat r/change.gp' 'cat alone/report.txt' 'cat alone/summary.gp'; do
		output=$($command 2>&1) || true
		says 'not what that costs'
	done
}

@test "the mail's command for one finding keeps the stalls and the guest's shape" {
	cp -r "$samples/format-1" stalled
	sed -i 's/^command,faultline ab/stalls,do_mmap fput+0x1,1\n& --cpus 2/' stalled/*/*/boot.csv
	faultline report stalled/good stalled/bad --out r
	output=$(sed 's/\\$//' r/report.txt)
	names 'faultline ab --stall=do_mmap,fput+0x1 --cpus=2 --kernel=good=GOOD'
}
