#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# From stored call paths and source lines to causes.  tests/lab and tests/stock have the plugin itself.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

point=page_fault1,process,1,8388608,local,cores,base,
columns=boot,workload,mode,tasks,size,numa,pin,pages,params,rep

# Usage: tree FRAME...  Each is PATH=OWN or PATH=OWN*CALLS, after its caller.  A path is a/b/c.
tree() {
	printf '%s\n' "$@" | awk -F '[=*]' '{ depth = split($1, names, "/"); text = text ";" depth " " names[depth] "=" ($3 == "" ? 1 : $3) " " $2 }
		END { print "instructions" text }'
}

# Usage: rows BOOT FRAME...  Of samples.csv: the total, and each function's part.
rows() {
	printf '%s\n' "${@:2}" | awk -F '[=*]' -v start="boot-$1,$point,1" -v boot="$1" '
		{ own[names[split($1, names, "/")]] += $2; sum += $2 }
		END {
			printf "%s,instructions,%.6f,instructions/op,1\n", start, sum * (1 + boot / 1e7)
			for (name in own)
				print start ",instructions." name "," own[name] ",instructions/op,1"
		}'
}

# Usage: kernel LABEL FRAME...  Three boots, in r/.
kernel() {
	local boot folder
	rm -rf "r/$1"
	for boot in 1 2 3; do
		folder=r/$1/boot-$boot
		mkdir -p "$folder"
		printf '%s,1\n' key,value "label,$1" 'engine,QEMU instruction counting' operation.page_fault1,touch | sed '1s/1$/faultline_format/' >"$folder/boot.csv"
		{ echo "$columns,metric,value,unit,faultline_format" && rows $boot "${@:2}"; } >"$folder/samples.csv"
		printf '%s\n' "$columns,pass,version,status,reason,pages_obtained,pages_as_asked,kernel_complaint,faultline_format" \
			"boot-$boot,$point,1,time,1,ok,,4K,yes,,1" >"$folder/trials.csv"
		printf '%s\n' "$columns,tree,faultline_format" "boot-$boot,$point,1,$(tree "${@:2}"),1" >"$folder/paths.csv"
	done
}

# Usage: lines LABEL FRAME...  A frame's name is FUNCTION:LINE, and its file is mm/FUNCTION.c.
lines() {
	local folder
	for folder in "r/$1"/boot-*; do
		printf '%s\n' "$columns,tree,faultline_format" "${folder##*/},$point,1,$(tree "${@:2}"),1" >"$folder/lines.csv"
		printf '%s\n' "${@:2}" | sed -E 's/=.*//; s,.*/,,; s/(.*):.*/&,mm\/\1.c,,,1/; 1i frame,file,hash,text,faultline_format' >"$folder/source.csv"
	done
}

# Usage: text LABEL FRAME TEXT
text() {
	sed -i "s|^\($2,[^,]*\),,,|\1,$(cksum <<<"$3" | cut -c1-8),$3,|" "r/$1"/*/source.csv
}

# Usage: event LABEL METRIC VALUE
event() {
	local folder
	for folder in "r/$1"/boot-*; do
		echo "${folder##*/},$point,1,$2,$3,1/op,1" >>"$folder/samples.csv"
	done
}

# Usage: blames TEXT [BASE OTHER]  The cause begins with it, and has no amount above the whole change.
blames() {
	causes "r/${2:-a}" "r/${3:-b}"
	[[ $output == *"per touch, $1"* ]] || { echo "no '$1' in: $output" && false; }
	grep -oE '(^| )[+-][0-9.]+' <<<"$output" | tr -d +- | awk 'NR == 1 { whole = $1 } $1 > whole { exit 1 }'
}

# Usage: moved KIND  Each such row that moved, with its net change.
moved() {
	explained ".[] | select(.kind == \"$1\" and .moved == \"yes\") | \"\(.name | split(\" \")[0])=\(.net_change * 10 | round / 10)\"" r/a r/b | xargs
}

@test "work that was inlined, split off or renamed is no cause, in either order of the sides" {
	while read -r base other; do
		# shellcheck disable=SC2086
		kernel a fault=1000 fault/alloc=100 ${base//,/ }
		# shellcheck disable=SC2086
		kernel b fault=1000 fault/alloc=110 ${other//,/ }
		blames 'all in alloc, which got longer: 100.0 -> 110.0 a call'
		[ "$(moved function)" = alloc=10 ]
		[ "$(moved path | xargs -n1 | sort | xargs)" = 'fault;alloc=10 fault=10' ]
		blames 'all in alloc, which got shorter' b a
	done <<-END
		walk=300,walk/leaf=200 walk=500
		walk=300,walk/leaf=200,walk/leaf/twig=120 walk=620
		walk=300,walk/leaf=200,walk/leaf/lock=40 walk=500,walk/lock=40
		walk=300,walk/leaf=200*4 walk=450,walk/leaf=50
		walk=9,walk/unmap=300,walk/unmap/lock=40 walk=9,walk/zap=300,walk/zap/lock=40
		walk=300,walk/lock=60*3 walk=100,walk/up=100,walk/up/lock=20,walk/down=100,walk/down/lock=40*2
	END
}

@test "a loss on one path is not set against a gain on another" {
	kernel a fault=1000 fault/stats=100 zap=100 zap/check=50
	kernel b fault=1000 fault/stats=180 zap=100
	blames 'all in stats, which got longer: 100.0 -> 180.0 a call; other changes offset a part of it'
	[ "$(moved function)" = 'stats=80 check=-50' ]
}

@test "a leaf that got longer is the cause, and one that is called more often is its caller's doing" {
	kernel a fault=1000 fault/map=50 fault/map/stat=20 zap=500 zap/stat=40*2
	kernel b fault=1000 fault/map=50 fault/map/stat=30 zap=500 zap/stat=60*2
	blames 'all in stat, which got longer: 20.0 -> 30.0 a call'
	says 'path of 67% of that: zap > stat'
	kernel b fault=1000 fault/map=52 fault/map/stat=60*3 zap=500 zap/stat=40*2
	blames 'all under map, which calls stat more often: 1.00 -> 3.00 times per touch'
	blames 'all under map, which calls stat less often' b a
	kernel b fault=1002 fault/stat=20 fault/map=50 fault/map/stat=20 zap=500 zap/stat=40*2
	blames 'all under fault, which calls stat more often: 0 -> 1.00 times per touch'
	kernel b fault=2000*2 fault/map=100*2 fault/map/stat=40*2 zap=500 zap/stat=40*2
	blames 'all under fault, which runs more often: 1.00 -> 2.00 times per touch'
	kernel a sys=10*10 sys/read=10*9 sys/compact=5000
	kernel b sys=11*11 sys/read=11*10 sys/compact=5150
	blames 'all in compact, which got longer'
}

@test "helpers that are no longer inlined cost what their calls add, and a new function its own work" {
	kernel a sys=10 sys/walk=1000
	kernel b sys=10 sys/walk=400 sys/walk/test=330*8 sys/walk/flush=330*8
	blames 'all under walk, where 2 helpers are no longer inlined: flush, test'
	exits 0 faultline explain r/a r/b
	says 'Work that only moved, by inlining or renaming: flush, test'
	kernel b sys=10 sys/walk=10 sys/walk/range=700 sys/walk/range/commit=1100
	blames 'all in commit, which range now calls'
	blames 'all in commit, which range no longer calls' b a
	kernel b sys=10 sys/walk=1000 sys/walk/{down,up}=30
	blames 'all under walk, which now calls down, up'
	kernel b sys=10 sys/walk=1000 sys/walk/defer=1 sys/walk/defer/enqueue=100
	blames 'all in enqueue, which walk now calls through defer'
	kernel a sys=10 sys/old=1000
	kernel b sys=10 sys/new=1100
	blames 'all under sys, where new takes the place of old'
}

@test "a change that no function holds most of is given by its largest parts" {
	kernel a sys=10 sys/{one,two,three}=100 irq=100
	kernel b sys=10 sys/one=130 sys/two=125 sys/three=120 irq=125
	blames '75% under sys: +30.0 in one, +25.0 in two, +20.0 in three'
	says 'the rest: +25.0 in irq'
	kernel a {one,two,three}=100
	kernel b one=130 two=125 three=120
	blames 'on many paths: +30.0 in one'
	faultline report r/a r/b --out spread
	all_drawn spread
}

@test "lost huge pages and more faults come before any function" {
	for events in 'vmstat.thp_file_alloc 8 0' 'faults 100 4000'; do
		read -r metric base other <<<"$events"
		kernel a write=1000000
		kernel b write=3000000
		event a "$metric" "$base"
		event b "$metric" "$other"
		causes r/a r/b
		[[ $output == "${metric#vmstat.} per touch: "*' in write'* ]]
	done
}

@test "explain indents the paths that differ, and folds them all" {
	kernel a fault=1000 fault/map=50 fault/map/stat=0.25 zap=500 '[user]=7'
	kernel b fault=1000 fault/map=60 fault/map/new=40 zap=500 '[user]=7'
	exits 0 faultline explain r/a r/b
	[ "$(sed -n '/Call paths/,/change$/p' <<<"$output" | cut -c36- | sed '1d; $d')" = $'fault\n map\n  new (new; 1.00 calls)' ]
	says '--debug a=FILE --debug b=FILE'
	[ "$(faultline explain r/a r/b --format folded | grep -v rest | sort | paste -sd'|')" = \
		'[user] 7 7|fault 1000 1000|fault;map 50 60|fault;map;new 0 40|fault;map;stat 0.25 0|zap 500 500' ]
	[ "$(explained '.[] | select(.name == "fault;map") | "\(.base_value) \(.other_value)"' r/a r/b)" = '50.25 100' ]
	exits 2 faultline compare r/a r/b --format folded
}

@test "lines that only shifted have not moved, and a new one is named with the line that it is inlined at" {
	kernel a fault=1000 fault/add=36
	kernel b fault=1000 fault/add=48
	lines a fault:{10,11,12,20}=250 add:5=4 add:6=0 add:6/inc:{1,2}=6 add:7=20
	lines b fault:{11,12,13,25}=250 add:45=4 add:46=0 add:46/inc:{1,4}=6 add:46/inc:3=12 add:47=20
	[ "$(moved line)" = mm/inc.c:3=12 ]
	blames 'all in add'
	says '+12.0 at mm/inc.c:3 in inc, inlined at mm/add.c:46 in add'
	causes r/b r/a
	says '-12.0 at mm/inc.c:3 in inc (kernel b)'
	exits 0 faultline explain r/a r/b
	fails says --debug
}

@test "a new line stands for what is inlined there, and its text tells it from an equal neighbour" {
	kernel a fault=1000 fault/add=10
	kernel b fault=1000 fault/add=15
	lines a fault:1=1000 add:5=5 add:6=0 add:6/atomic:1=5
	lines b fault:1=1000 add:5=5 add:6=0 add:6/atomic:1=5 add:7=0 add:7/atomic:1=5
	text a add:6 'inc(old);'
	text b add:6 'inc(<new>);'
	text b add:7 'inc(old);'
	blames 'all in add'
	# shellcheck disable=SC2016
	says '+5.0 at mm/add.c:6 in add: `inc(<new>);`'
	faultline report r/a r/b --out public
	grep -q mm/add.c:6 public/report.txt
	fails grep -r 'inc(' public
	faultline report r/a r/b --out whole --no-anonymize
	grep -qF 'inc(&lt;new&gt;);' whole/index.html
}

@test "instructions that the compiler moved between lines, or out of line, are no line's change" {
	kernel a fault=1000 fault/add=30
	kernel b fault=900 fault/test=100 fault/add=40
	lines a fault:1=500 fault:2=400 fault:3=0 fault:3/test:8=100 add:5=30
	lines b fault:1=600 fault:2=300 test:9=100 add:5=40
	[ "$(moved line)" = mm/add.c:5=10 ]
}

@test "a report with a finding has a flame graph, and its raw data give the same cause" {
	kernel a fault=1000 fault/alloc=100
	kernel b fault=1000 fault/alloc=200
	faultline report r/a r/b --out with
	all_drawn with
	grep -q '>alloc 100%<' with/flame.svg
	tar -tf with/report.tar.gz | grep flame.png
	[ "$(field cause with/data/*)" = "$(field cause r/a r/b)" ]
	kernel b fault=1000 fault/alloc=100
	faultline report r/a r/b --out without
	[ ! -e without/flame.gp ]
}

@test "a damaged tree is refused by its file and line, and one side without paths still compares" {
	kernel a fault=1000 fault/alloc=100
	kernel b fault=1000 fault/alloc=200
	sed -i 's/;2 alloc/;4 alloc/' r/a/boot-2/paths.csv
	exits 2 faultline compare r/a r/b
	names r/a/boot-2/paths.csv:2
	rm r/a/*/paths.csv
	blames 'all in alloc'
}

@test "the cache lines of a renamed writer are no cause" {
	kernel a fault=1 fault/old_name=40 fault/lock=2
	kernel b fault=1 fault/new_name=50 fault/lock=102
	sed -i 's/instructions/shared_writes/g; s/instruction counting/cache-line tracking/' r/*/*/*.csv
	sed -i -E '/shared_writes\./{p; s/shared_writes\.([a-z_]*)/shared_line.[\1]/}' r/*/*/samples.csv
	[ "$(moved shared_line)" = '[lock]=100 [new_name]=10' ]
	causes r/a r/b
	says 'lines that lock writes'
	fails names new_name
}

@test "the share that is in a function leaves out its callees" {
	kernel a fault=1 fault/map=100 fault/map/alloc=100
	kernel b fault=1 fault/map=170 fault/map/alloc=130
	blames '70% in map, which got longer'
	says 'the rest: +30.0 in alloc'
}

@test "new work is the cause on whichever paths it runs, also beneath a function that is called more" {
	kernel a sys=1000 irq=1 irq/softirq=1
	kernel b sys=1000 irq=1 irq/softirq=1 irq/softirq/callback=30 thread=1 thread/softirq=1 thread/softirq/callback=900
	blames 'all in callback'
}

@test "work that one callee took over from another is not held against it" {
	kernel a sys=10 sys/add=10 sys/add/{old=300,gen=10} sys/alloc=100
	kernel b sys=10 sys/add=10 sys/add/{old=10,gen=320} sys/alloc=200
	blames '83% in alloc'
}

@test "a line that is inlined in two functions is counted in each" {
	kernel a fault=1000 fault/{down,up}=1
	kernel b fault=1000 fault/{down,up}=41
	lines a fault:1=1000 {down,up}:1=1
	lines b fault:1=1000 down:1=1 down:1/add:7=40 up:1=1 up:1/add:7=40
	[ "$(moved line)" = 'mm/add.c:7=40 mm/add.c:7=40' ]
}

@test "the tree leads to a change through callers that are too noisy to show one" {
	kernel a fault=1000 fault/alloc=100
	kernel b fault=1000 fault/alloc=110
	sed -i 's/fault=1 1000/fault=1 900/' r/b/boot-1/paths.csv
	sed -i 's/fault=1 1000/fault=1 1100/' r/b/boot-2/paths.csv
	exits 0 faultline explain r/a r/b
	[ "$(sed -n '/Call paths/,/change$/p' <<<"$output" | cut -c36- | sed '1d; $d')" = $'fault\n alloc' ]
}

@test "what a layout does to both twins is no noise, and lines from other boots still compare" {
	kernel a fault=1000 fault/alloc=100
	kernel b fault=1000 fault/alloc=110
	lines a fault:1=1000 alloc:1=100
	lines b fault:1=1000 alloc:1=110
	echo layouts,varied,1 | tee -a r/*/*/boot.csv
	sed -i 's/alloc=1 1/alloc=1 5/' r/*/boot-1/paths.csv
	rm r/a/boot-[12]/lines.csv r/b/boot-3/lines.csv
	[ "$(moved path | xargs -n1 | sort | xargs)" = 'fault;alloc=10 fault=10' ]
	[ "$(moved line)" = mm/alloc.c:1=10 ]
}
