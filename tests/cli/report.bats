#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

fits_a_mail() {
	fails grep -E '^.{79}| $' "$1/report.txt"
}

@test "a regression becomes a mail, pictures that can be redrawn, a page and a tarball" {
	faultline report "$good" "$bad" --out r
	output=$(cat r/report.txt)
	says 'Subject: [REGRESSION] mm: hugetlb_fork'
	says 'already there at the smallest point measured, tasks=20'
	says 'function-call IPIs per child'
	says 'Its settings: process size=1200G pages=2M'
	fails says regzbot
	fits_a_mail r
	fails grep -E '(src|href)="[^d]|<script' r/index.html
	mkdir away
	tar -xf r/report.tar.gz -C away
	cd away/report
	for plot in summary change hugetlb_fork-by-tasks; do
		rm "$plot".{png,svg}
		[ -z "$(gnuplot "$plot.gp" 2>&1)" ]
		[ "$(head -c 4 "$plot.png" | tail -c 3)" = PNG ]
		grep -q hugetlb_fork "$plot.svg"
		grep -c "href=.#gpPt.*translate" "$plot.svg" | within 2 100
	done
	cc reproducer.c
	exits 1 faultline compare data/good data/bad
}

@test "an onset is claimed only above a point that is shown to be unaffected" {
	# Usage: opening VALUES_AT_2_TASKS VALUES_AT_20  Three boots each, where the base has about 100.
	opening() {
		local side values tasks value boot
		for side in 'a|99 100 101|99 100 101|99 100 101' "b|$1|$2|49 50 51"; do
			IFS='|' read -r -a values <<<"$side"
			echo boot,workload,tasks,value,unit >"${values[0]}.csv"
			for tasks in 2 20 200; do
				boot=0
				for value in ${values[${#tasks}]}; do echo "$((++boot)),w,$tasks,$value,op/s"; done
			done >>"${values[0]}.csv"
		done
		faultline report a.csv b.csv --out r
		output=$(head -12 r/report.txt)
	}
	opening '99 100 101' '99 100 101'
	says 'It starts at tasks=200'
	opening '99 100 101' '30 56 100'
	says 'absent at tasks=2 and present at tasks=200'
	opening '30 56 100' '30 56 100'
	says 'may be lower down too: at tasks=20 the change is -45%, unresolved'
	fails says 'starts at'
}

@test "a longer path is more instructions in prose, and slower as a verdict" {
	printf '%s\n' workload,value,unit w,1000,instructions/op >a.csv
	sed s/1000/1200/ a.csv >b.csv
	faultline report a.csv b.csv --out r
	output=$(cat r/report.txt)
	says 'w takes 20% more instructions on b than on a'
	fails says ' 20% slower'
	[ "$(field verdict a.csv b.csv)" = slower ]
}

@test "a race that every kernel has is no regression of the one that hit it" {
	cp -r "$good" hit
	sed -i '2s/,,1$/,it raced; a known problem\, which no release has fixed,1/; 2s/it raced.*fixed/"&"/' hit/boot-1/trials.csv
	exits 1 faultline compare "$good" hit
	faultline report "$good" hit --out r
	output=$(cat r/report.txt)
	says 'it raced'
	fails says REGRESSION
}

@test "regzbot is told only on request, and no regression reads as a cost section" {
	faultline report "$good" "$bad" "$good/boot-1" --out r --introduced 1013af4f585f
	[ "$(grep -C1 '^#regzbot' r/report.txt)" = $'\n#regzbot introduced: 1013af4f585f' ]
	echo mine >r/notes
	faultline report "$bad" "$good" --out r --introduced 1013af4f585f
	output=$(cat r/report.txt)
	says 'No slowdown was found'
	fails says REGRESSION
	fails says regzbot
	[[ -e r/notes && ! -e r/reproducer.c ]]
}

@test "a second report keeps an edited mail, the user's own files, and the data that it is made from" {
	mkdir r
	echo mine >r/summary.png
	cp -r "$good" third
	faultline report "$good" "$bad" third --out r
	echo 'my words' >>r/report.txt
	before=$(find r/data | sort)
	exits 0 faultline report r/data/{good,bad} --out r
	says 'Kept your r/report.txt as report.txt.~1~'
	[ "$(cat r/summary.png.~1~) $(tail -1 r/report.txt.~1~)" = 'mine my words' ]
	[ "$(find r -name '*~' | wc -l)" = 2 ]
	[ -z "$(comm -23 - <(find r/data | sort) <<<"$before")" ]
}

@test "sweeps over size and placement are plotted, for one kernel too" {
	printf '%s\n' workload,tasks,size,numa,value,unit w,1,4K,local,5,op/s w,1,1G,local,4,op/s w,1,4K,remote,3,op/s >a.csv
	exits 0 faultline report a.csv --out r
	fails says 'missing'
	[[ -s r/w-tasks-1-by-size.png && -s r/w-size-4K-tasks-1-by-numa.svg && -s r/summary.png ]]
}

@test "a user's text stays text in scripts, pages, spreadsheets and file names" {
	# shellcheck disable=SC1003,SC2016
	for label in '=`touch pwned`"; system("touch pwned"); "<script>@x %s_^\' "'.system('touch pwned').'../../up$(printf 'long%.0s' {1..40})"; do
		faultline run --exec "true #$label" --tasks 1,2 --time 0.01 --repeat 1 --label "$label" --out "r$((++n))"
		faultline run --exec "true #$label" --tasks 1,2 --time 0.01 --repeat 1 --label plain --out "r$n"
		exits 0 faultline report "r$n" --out "out$n"
		fails says missing
		fits_a_mail "out$n"
		[ "$(field base "r$n" | sort -u)" = "$label" ]
	done
	[ -z "$(find "$BATS_TEST_TMPDIR/.." -name 'pwned*' -o -name 'up*')" ]
	fails grep -r '<script>' --include='*.html' --include='*.svg' .
	fails grep -rE '(^|,)"?=' --include='*.csv' .
}

@test "--anonymize leaves out hosts, users, domains, addresses and paths everywhere" {
	cp -r "$good" "$bad" .
	sed -i 's/^hostname,[^,]*/hostname,db7.corp.example/; s/(lab@lab)/(alice@builder9)/; s|console=ttyS0|root=UUID=0badf00d-1111-2222-3333-444455556666 resume=/dev/sdz9|' ./*/*/boot.csv
	sed -i "s|^command,.*|command,faultline ab --ssh 'ssh -J gateway5 -i keyfile3' --kernel good=trees/projectx/bzImage --dir '/srv/Big Client' --exec /opt/vendor8/run hugetlb_fork,1|" ./*/*/boot.csv
	for file in ./*/*/boot.csv; do printf '%s,1\n' user,alice folder,/home/alice/db7 program./opt/vendor8/run,ab >>"$file"; done
	printf '[ 1.0] %s\n' 'alice on db7' 'nfs: server files.acme.de not responding' 'eth0: 52:54:00:ab:cd:ef, 192.0.2.77:2049, 2001:db8::77/64.' \
		'WARNING: at /build/customer4/linux/mm/hugetlb.c:123 f.part.0+0x1/0x2' 'fetching https://intranet6/x' \
		'10.77.2.3-10.77.2.9 10.77.8.7#53 ip-10-77-8-7 nas_01.initech.com host=node7, 5.15.153.1-microsoft' 'dev-disk-0ddba11f\x2d1111\x2d2222\x2d3333\x2d444455556666.device' >bad/boot-1/kernel.log
	private='db7|corp\.example|alice|builder9|0badf00d|sdz9|gateway5|keyfile3|projectx|Client|vendor8|acme|ab:cd:ef|192\.0\.2|db8|customer4|intranet6|10[.-]77|initech|node7|0ddba11f'
	faultline report good bad --out open
	[ "$(grep -rIhoE "$private" open/data | tr - . | sort -u | wc -l)" = "$(tr '|' '\n' <<<"$private" | wc -l)" ]
	faultline report good bad --out r --anonymize
	tar -xf r/report.tar.gz -C r
	rm r/{,report/}index.html # whose pictures hold any short text, in base64
	fails grep -rIE "\b($private)\b" r
	grep -q REGRESSION r/report.txt
	grep -q 'at mm/hugetlb.c:123 f.part.0+0x1/0x2' r/data/bad/boot-1/kernel.log
	grep -q 5.15.153.1-microsoft r/data/bad/boot-1/kernel.log
	cmp "$bad/boot-1/samples.csv" r/data/bad/boot-1/samples.csv
	[ "$(grep -h ^boot_id r/data/*/*/boot.csv | sort -u | wc -l)" = 12 ]
}

@test "--anonymize covers pasted files, in UTF-16 or through a pipe, and keeps their rows apart" {
	printf '%s\n' '[carol@node12 ~]$ time /srv/apollo/a' 'real 1.00' '[carol@node12 ~]$ time /srv/apollo/b' 'real 1.00' '[carol@node12 ~]$ hostname' node12 >a.txt
	sed '4s/1/3/' a.txt | iconv -t UTF-16 >b.txt
	faultline report a.txt b.txt --out r --anonymize
	[ "$(field verdict r/data/* | xargs)" = 'unresolved slower' ]
	faultline report <(cat a.txt) <(cat b.txt) --out piped --anonymize
	grep -q REGRESSION piped/report.txt
	fails grep -aE 'carol|node12|apollo' {r,piped}/*.{txt,csv,gp,svg} r/data/*
}

@test "--anonymize keeps points apart, and tests' names" {
	printf '%s\n' kernel,workload,params,value,unit {a,b},io.seq.read,url=alpha,1.00,s a,io.seq.read,url=omega,1.00,s b,io.seq.read,url=omega,5.00,s >both.csv
	faultline report both.csv --out r --anonymize
	[ "$(field verdict r/data/* | xargs)" = 'unresolved slower' ]
	grep -q 'REGRESSION.*io.seq.read' r/report.txt
	fails grep -E 'alpha|omega' r/report.txt r/data/*
}

@test "root's report refuses another user's link before it removes the earlier report" {
	needs_root
	ln -s "$bad" link
	chown -h nobody link
	faultline report "$good" "$bad" --out r
	exits 2 env -u SUDO_UID "$FAULTLINE" report "$good" link --out r
	[ -s r/report.txt ]
}

@test "without gnuplot, everything but the pictures is written" {
	exits 0 env PATH=/nowhere "$FAULTLINE" report "$good" "$bad" --out r
	says 'gnuplot is not installed'
	[[ -s r/report.txt && -s r/summary.gp && -s r/report.tar ]]
}
