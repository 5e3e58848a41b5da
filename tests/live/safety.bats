#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# However a run ends, the machine is as it was and the results open.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

pool=/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages
long_run=(run page_fault1 --mode process --tasks 2 --size 4M --pages 2M --repeat 1)

setup() {
	needs_root
	cd "$BATS_TEST_TMPDIR" || return
	mkdir scratch
	export TMPDIR=$PWD/scratch
	before=$(machine_state)
	pool_before=$(cat $pool)
	group=
}

teardown() {
	[ -n "${before:-}" ] || return 0
	[ -z "$group" ] || rmdir "$group"
	await no_trial_left
	after=$(machine_state)
	faultline restore
	echo "$pool_before" >$pool
	[ "$after" = "$before" ] && [ -z "$(ls -A scratch)" ]
}

three_tasks() {
	[ "$(pgrep -cx -r R,S faultline-trial)" = 3 ]
}

# A long run waits up to ten seconds for an idle machine, so it is shown a /proc/stat that stands still.
start_long_run() {
	cat /proc/stat >frozen
	# shellcheck disable=SC2016
	unshare -m sh -ec 'mount --bind frozen /proc/stat && exec "$@"' sh "$FAULTLINE" "${long_run[@]}" --time "$@" >log 2>&1 &
	harness=$!
	await three_tasks
}

ends_with() {
	local status=0
	wait "$harness" || status=$?
	output=$(cat log)
	[ "$status" = "$1" ]
}

is_gone() {
	! grep -q '^State:.[RS]' "/proc/$1/status"
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

open_folder_for_nobody() {
	home=$(mktemp -d /var/tmp/faultline-test.XXXXXX)
	cp "$FAULTLINE" "$home/faultline"
	chown 65534 "$home"
	cd "$home" || return
}

# Usage: limited CONTROLLER V1_FILE V2_FILE VALUE  Makes a cgroup below ours, in $group.
limited() {
	if [ -d "/sys/fs/cgroup/$1" ]; then
		group=/sys/fs/cgroup/$1$(awk -F: -v name="$1" '$2 ~ "(^|,)" name "(,|$)" { print $3 }' /proc/self/cgroup)/limit-$$
	else
		group=/sys/fs/cgroup/limit-$$
		set -- "$1" "$3" "$3" "$4"
	fi
	mkdir "$group"
	echo "$4" >"$group/$2"
}

in_group() {
	# shellcheck disable=SC2016
	sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" "$FAULTLINE" "$@"
}

@test "SIGINT, SIGTERM, SIGHUP and SIGKILL at seeded moments lose nothing" {
	plan=(run page_fault2 cow --mode process --tasks 2 --size 4M --pages 'thp-64K,2M' --set cgroup=2 --time 0.005 --repeat 3 --label k)
	signals=(INT TERM HUP KILL)
	seed=1
	for ((moment = 0; moment < ${MOMENTS:-40}; moment++)); do
		seed=$(((seed * 1103515245 + 12345) % 2147483648))
		signal=${signals[moment % 4]}
		timeout --foreground -s "$signal" "0.$(printf %03d $((1 + seed / 65536 % 300)))" "$FAULTLINE" "${plan[@]}" >/dev/null 2>&1 || true
		await no_trial_left
		[ "$signal" != KILL ] || faultline restore 2>/dev/null
		[ "$(machine_state)" = "$before" ]
	done
	faultline "${plan[@]}"
	[ "$(field workload results/k results/k | wc -l)" = 4 ]
	[ ! -e "$(echo results/k/*)/unfinished" ]
	# Every run was resumed to its end: no trial is missing, and none was made twice.
	rows=$(tail -n +2 results/k/*/trials.csv | cut -d, -f2-11)
	[ "$(sort -u <<<"$rows")" = "$(sort <<<"$rows")" ]
	[ "$(cut -d, -f1-8 <<<"$rows" | sort | uniq -c | awk '{ print $1 }' | sort -u | wc -l)" = 1 ]
	fails grep -E ',(failed|timed out),' results/k/*/trials.csv
}

@test "the next run undoes what kill -9 left, and a second run at the same time is refused" {
	start_long_run 60
	exits 3 faultline run brk
	names running
	kill -9 "$harness"
	await no_trial_left
	[ "$(cat $pool)" -gt "$pool_before" ]
	exits 0 faultline run brk --tasks 1 --time 0.01 --repeat 1
	names $pool
	[ "$(cat $pool)" = "$pool_before" ]
}

@test "a setting that someone else has changed since is left, and an earlier boot's journal is void" {
	start_long_run 60
	echo $((pool_before + 9)) >$pool
	kill "$harness"
	ends_with 3
	names $pool
	[ "$(cat $pool)" = $((pool_before + 9)) ]
	printf 'another-boot\npool\t%s\t0\t%d\n' $pool $((pool_before + 9)) >/run/faultline.journal
	faultline restore
	[ "$(cat $pool)" = $((pool_before + 9)) ]
	echo "$pool_before" >$pool
}

@test "a pool that is partly someone else's grows by what is lacking, and shrinks by only that" {
	mkdir huge
	echo $((pool_before + 5)) >$pool
	exits 0 unshare -m sh -ec "mount -t hugetlbfs -o pagesize=2M none huge; fallocate -l 8M huge/theirs
		'$FAULTLINE' run --exec 'cat $pool' --pick '.+' --unit op/s --pages 2M --size 6M --repeat 1; du -k huge/theirs"
	names 8192
	values results rate | within 7 $((pool_before + 7))
	[ "$(cat $pool)" = $((pool_before + 5)) ]
	echo "$pool_before" >$pool
}

@test "a worker that is killed fails its trial, and no rate is stored" {
	start_long_run 60
	kill -9 "$(pgrep -nx faultline-trial)"
	ends_with 3
	[ "$(trials results status)" = failed ]
	names 'signal 9'
	fails grep ',rate,' results/*/*/samples.csv
}

@test "a worker that hangs times its trial out" {
	start_long_run 3 --timeout 2
	kill -STOP "$(pgrep -nx faultline-trial)"
	ends_with 3
	[ "$(trials results status)" = 'timed out' ]
}

@test "a program's own children die with a killed harness" {
	"$FAULTLINE" run --exec 'sleep 600 & echo $! >pid; wait' >/dev/null 2>&1 &
	await test -s pid
	kill -9 $!
	await is_gone "$(cat pid)"
}

@test "a full disk keeps the finished trials, and the run resumes" {
	mkdir disk
	exits 0 unshare -m sh -c "mount -t tmpfs -o size=60k none disk
		run() { '$FAULTLINE' run cow --pages 2M --size 2M --tasks 1 --time 0.002 --repeat 60 --out disk --label k; }
		mount -o remount,size=\$((60 + \$(zcat /proc/config.gz 2>/dev/null | wc -c) / 1024))k disk
		run; [ \$? = 3 ] && mount -o remount,size=9m disk && run && cp -r disk/k k"
	names 'No space left on device'
	[ "$(values k rate | wc -l)" = 60 ]
}

@test "a half-written last row is left out, and the next run does not join it" {
	faultline run brk --tasks 1 --time 0.01 --repeat 1 --label k
	printf 'x,brk,process,1,4096,local,cores,default,,2,rate,12' | tee -a results/k/*/samples.csv
	exits 0 faultline compare results/k results/k
	field base_value results/k results/k | equals "$(values results/k rate)"
	names samples.csv
	faultline run brk --tasks 1 --time 0.01 --repeat 1 --label k
	[ "$(grep -c ',rate,' results/k/*/samples.csv)" = 2 ]
	fails grep -v ',\(1\|faultline_format\)$' results/k/*/samples.csv
}

@test "a process limit skips what cannot fit, and fails a trial that meets it mid-fork" {
	limited pids pids.max pids.max 30
	exits 3 in_group run hugetlb_fork --tasks 100 --set touches=2 --repeat 1
	names 'ulimit -u' pids.max
	exits 3 in_group run --exec "$(printf 'sleep 9 & %.0s' {1..60}) wait" --repeat 1
	[ "$(trials results status ,exec,)" = failed ]
	exits 3 in_group run hugetlb_fork --tasks "$((30 - 2))" --set alive=28 --set touches=2 --repeat 1
	names 'fork(): Resource temporarily unavailable'
}

@test "a cgroup's memory limit skips a point instead of killing it" {
	limited memory memory.limit_in_bytes memory.max 200M
	exits 0 in_group run page_fault1 --mode process --tasks 1 --size 4M,1G --time 0.01 --repeat 1
	[ "$(trials results status ",$((4 << 20))," | uniq) $(trials results status ",$((1 << 30))," | uniq)" = 'ok skipped' ]
	names '1.0 GiB'
}

@test "a CPU quota and an affinity mask bound the task counts" {
	limited cpu cpu.cfs_quota_us cpu.max 100000
	exits 0 in_group run brk --dry-run
	[ "$(grep -o 'tasks=[0-9]*' <<<"$output")" = tasks=1 ]
	last=$(($(nproc) - 1))
	taskset -c $last "$FAULTLINE" run --exec "grep -q 'Cpus_allowed_list:.$last\$' /proc/self/status" --pin cores --tasks max --repeat 1 --time 0.01
}

@test "without root, what needs no setting runs, and the rest says what would help" {
	open_folder_for_nobody
	exits 0 as_nobody env TMPDIR="$home" FAULTLINE_NO_SUDO=1 ./faultline run hugetlb_fork page_fault3 --tasks 1 --size 4M --time 0.01 --repeat 1 --explain
	names root sudo echo
	[ "$(trials results status 'page_fault3.*,locks,' | sort -u)" = skipped ]
	values results rate | within 1 1e12
	cd "$BATS_TEST_TMPDIR" && rm -r "$home"
}

@test "sudo is used for the settings alone, and results belong to the user" {
	open_folder_for_nobody
	# Only this mount namespace sees the rule.
	mkdir -m 755 rules
	echo 'nobody ALL=(ALL) NOPASSWD: ALL' >rules/test
	exits 0 unshare -m sh -ec "mount --bind rules /etc/sudoers.d
		setpriv --reuid 65534 --regid 65534 --clear-groups env TMPDIR=$home ./faultline run --exec 'id -u' --pick .+ --unit op/s --pages 2M --size 4M --set cgroup=1 --time 0.01 --repeat 1
		SUDO_UID=65534 SUDO_GID=65534 ./faultline run brk --tasks 1 --time 0.01 --repeat 1 --label root --report report"
	values results rate exec | within 65534 65534
	[ -z "$(find results report ! -uid 65534)" ]
	cd "$BATS_TEST_TMPDIR" && rm -r "$home"
}

@test "with a read-only /sys, points that need a setting are skipped" {
	exits 0 unshare -m sh -ec "mount -o remount,bind,ro /sys; '$FAULTLINE' run cow --pages default,2M --tasks 1 --size 4M --time 0.01 --repeat 1"
	names 'Read-only file system'
	values results rate | within 1 1e12
}

@test "Ctrl-\\, and any other signal that would end it, leaves the pool as it was" {
	for signal in QUIT USR1 ALRM XCPU RTMIN; do
		start_long_run 60
		kill -s $signal "$harness"
		ends_with 3
		[ "$(machine_state)" = "$before" ]
	done
}

@test "a daemon that a program starts ends with its trial, or with a killed harness" {
	# shellcheck disable=SC2016
	daemon='setsid sh -c "sleep 600 & echo \$! >>pids; wait" >/dev/null 2>&1 & until [ -s pids ]; do sleep 0.01; done'
	for ending in true false; do
		# The shell's tee is faultline's child too, and must live to pass on the last line.
		bash -c 'exec "$@" 2> >(tee log)' - "$FAULTLINE" run --exec "$daemon; $ending" --time 0.001 --repeat 1 | cat
		grep -q 'trials ok' log
		is_gone "$(head -1 pids)"
		rm pids
	done
	"$FAULTLINE" run --exec "$daemon; sleep 600" >/dev/null 2>&1 &
	await test -s pids
	kill -9 $!
	await is_gone "$(cat pids)"
}

is_stopped() {
	grep -q '^State:.T' "/proc/$1/status"
}

@test "a trial that was suspended is run again, and not recorded" {
	for signal in TSTP STOP worker; do
		rm -rf results
		set -m # the kernel discards SIGTSTP to an orphaned process group, as ours may be
		start_long_run 2
		set +m # or bash leaves every loop when it sees the job stop
		victim=$harness
		[ $signal != worker ] || victim=$(pgrep -nx faultline-trial)
		kill -s "${signal/worker/STOP}" "$victim"
		await is_stopped "$victim"
		[ $signal != TSTP ] || await no_trial_left
		kill -CONT "$victim"
		await fails kill -0 "$harness"
		output=$(cat log)
		names suspended
		echo "$output"
		[ "$(trials results status)" = ok ]
	done
}

# The process is the command itself, its child, or a daemon.
@test "a trial in which a process of the command was stopped is run again" {
	# shellcheck disable=SC2016
	echo 'mkdir stopped 2>/dev/null || exit 0; kill -STOP $$' >script
	for command in 'exec sh script' 'sh script; true' '[ -e stopped ] || { (setsid sh script &); sleep 600; }'; do
		rm -rf results stopped
		exits 0 faultline run --exec "$command" --time 0.01 --repeat 1 --timeout 30
		names suspended
		[ "$(trials results status)" = ok ]
	done
}

@test "a command that stops its own child every time fails, and another's stopped process does not count" {
	# shellcheck disable=SC2016
	exits 3 faultline run --exec 'sleep 600 & kill -STOP $!; wait' --repeat 1 --timeout 30
	[ "$(trials results status)" = failed ]
	names suspended 10
	"$FAULTLINE" run --exec 'touch begun; until [ -e go ]; do sleep 0.1; done; sleep 0.3' --repeat 1 --out other >log 2>&1 &
	harness=$!
	await test -e begun
	sleep 600 &
	kill -STOP $!
	touch go
	ends_with 0 || { kill -9 $! && false; }
	kill -9 $!
	fails names suspended
}

@test "a trial whose cgroup was frozen is run again" {
	[ -e /proc/self/schedstat ] || skip 'the kernel does not count waits for a CPU'
	local mount
	mount=$(findmnt -nt cgroup2 -o TARGET | head -1)
	[ -n "$mount" ] || skip 'needs cgroup v2'
	group=$mount/frozen-$$
	mkdir "$group"
	in_group run --exec 'echo >>runs; until [ -e go ]; do sleep 0.1; done' --time 0.001 --repeat 1 >log 2>&1 &
	harness=$!
	await test -e runs
	# Twice, since faultline sees only a pause that begins while it sleeps, as it nearly always does.
	for _ in 1 2; do
		echo 1 >"$group/cgroup.freeze"
		sleep 0.8
		echo 0 >"$group/cgroup.freeze"
		sleep 0.05
	done
	touch go
	ends_with 0
	names suspended
	[ "$(trials results status)" = ok ]
	wc -l <runs | within 2 1000
}

@test "root runs no command from a plan that another user has changed" {
	plan=(run --exec true --time 0.01 --repeat 1)
	faultline "${plan[@]}"
	sed -i 's/command=true/command=touch planted/' results/.plans/*
	exits 2 faultline "${plan[@]}"
	names --new-plan
	[ ! -e planted ]
	exits 0 faultline "${plan[@]}" --new-plan
	sed -i "s|,,1\$|,$PWD/elsewhere,1|" results/.plans/*
	exits 0 faultline "${plan[@]}"
	fails grep -r elsewhere results/*
}

@test "root neither writes nor copies through another user's link" {
	plan=(run brk --tasks 1 --time 0.01 --repeat 1 --label k --report report)
	faultline "${plan[@]}"
	boot=$(echo results/k/*)
	mkdir clean
	mv results report clean
	for link in results results/k results/.plans "$boot" "$boot"/{samples.csv,kernel.log,unfinished,.unfinished.part,notes} report report/{data,data/k,summary.png,summary.gp,report.tar.gz}; do
		rm -rf results report private
		cp -r clean/* .
		mkdir private
		echo secret >private/file
		target=$PWD/private/file
		[ ! -d "$link" ] || target=$PWD/private
		rm -rf "$link"
		ln -s "$target" "$link"
		chown -hR 65534 results report
		faultline "${plan[@]}" || true
		[ "$(ls -A private) $(cat private/file)" = 'file secret' ]
		[ -z "$(find results report -type f -exec grep -l '^secret' {} +)" ]
	done
	rm -r results
	cp -r clean/results .
	: >private/empty
	ln -f private/empty "$boot/samples.csv"
	chown 65534 "$boot"
	exits 2 faultline "${plan[@]}"
	names link "$boot/samples.csv"
	[ ! -s private/empty ]

	# Root's own link is followed.
	ln -s private own
	exits 0 faultline "${plan[@]}" --out own --report own-report
	values private rate | within 1 1e12
}

@test "a parameter that the running kernel did not take is recorded" {
	echo 'quiet sysctl.vm.swapiness=10 sysctl.vm.swappiness=10' >cmdline
	exits 0 unshare -m sh -ec "mount --bind cmdline /proc/cmdline; '$FAULTLINE' run brk --tasks 1 --time 0.01 --repeat 1"
	[ "$(fact results refused_parameters)" = sysctl.vm.swapiness=10 ]
}
