#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What a report must not take to a public list, and what it must.
# shellcheck source=tests/helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

good=$samples/format-1/good
bad=$samples/format-1/bad

# Usage: sent FOLDER  Leaves in $output every name and text of the report, and of its tarball.
sent() {
	mkdir "$1/unpacked"
	tar -xf "$1/report.tar.gz" -C "$1/unpacked"
	# The page's pictures hold any short text, in base64.
	output=$(find "$1" && grep -rIh '' "$1" | sed 's/base64,[^"]*//')
}

@test "a report leaves out hosts, users, domains, addresses and paths everywhere" {
	cp -r "$good" "$bad" .
	sed -i 's/^hostname,[^,]*/hostname,db7.corp.example/; s/(lab@lab)/(alice@builder9)/; s|console=ttyS0|root=UUID=0badf00d-1111-2222-3333-444455556666 resume=/dev/sdz9|' ./*/*/boot.csv
	sed -i "s|^command,.*|command,faultline ab --ssh 'ssh -J gateway5 -i keyfile3' --kernel good=trees/projectx/bzImage --debug good=symbols8 --initrd good=ramdisk8 --dir '/srv/Big Client' --exec /opt/vendor8/run hugetlb_fork,1|" ./*/*/boot.csv
	for file in ./*/*/boot.csv; do printf '%s,1\n' user,alice folder,/home/alice/db7 program./opt/vendor8/run,ab >>"$file"; done
	printf '[ 1.0] %s\n' 'WARNING: CPU: 0 PID: 1 at /build/customer4/linux/mm/hugetlb.c:123 f.part.0+0x1/0x2' 'alice on db7' 'nfs: server files.acme.de not responding' 'eth0: 52:54:00:ab:cd:ef, 192.0.2.77:2049, 2001:db8::77/64.' \
		'fetching https://intranet6/x' \
		'10.77.2.3-10.77.2.9 10.77.8.7#53 ip-10-77-8-7 nas_01.initech.com host=node7, 5.15.153.1-microsoft' 'dev-disk-0ddba11f\x2d1111\x2d2222\x2d3333\x2d444455556666.device' >bad/boot-1/kernel.log
	private='db7|corp\.example|alice|builder9|0badf00d|sdz9|gateway5|keyfile3|projectx|symbols8|ramdisk8|Client|vendor8|acme|ab:cd:ef|192\.0\.2|db8|customer4|intranet6|10[.-]77|initech|node7|0ddba11f'
	faultline report good bad --out open --no-anonymize
	[ "$(grep -rIhoE "$private" open/data | tr - . | sort -u | wc -l)" = "$(tr '|' '\n' <<<"$private" | wc -l)" ]
	faultline report good bad --out r
	tar -xf r/report.tar.gz -C r
	rm r/{,report/}index.html # whose pictures hold any short text, in base64
	fails grep -rIE "\b($private)\b" r
	grep -q REGRESSION r/report.txt
	grep -q 'at mm/hugetlb.c:123 f.part.0+0x1/0x2' r/data/bad/boot-1/kernel.log
	grep -q 5.15.153.1-microsoft r/data/bad/boot-1/kernel.log
	cmp "$bad/boot-1/samples.csv" r/data/bad/boot-1/samples.csv
	[ "$(grep -h ^boot_id r/data/*/*/boot.csv | sort -u | wc -l)" = 12 ]
}

@test "that covers pasted files, in UTF-16 or through a pipe, and keeps their rows apart" {
	printf '%s\n' '[carol@node12 ~]$ time /srv/apollo/a' 'real 1.00' '[carol@node12 ~]$ time /srv/apollo/b' 'real 1.00' '[carol@node12 ~]$ hostname' node12 >a.txt
	sed '4s/1/3/' a.txt | iconv -t UTF-16 >b.txt
	faultline report a.txt b.txt --out r
	[ "$(field verdict r/data/* | xargs)" = 'unresolved slower' ]
	faultline report <(cat a.txt) <(cat b.txt) --out piped
	grep -q REGRESSION piped/report.txt
	fails grep -aE 'carol|node12|apollo' {r,piped}/*.{txt,csv,gp,svg} r/data/*
}

@test "a prompt gives away its user and host, however it looks" {
	for prompt in '\e[01;32mcarol@node12\e[00m:~$' '> carol@node12:~$' '(venv) carol@node12:~$'; do
		rm -rf r
		printf '%b time ./bench -h node12 -U carol\n%sreal 1.00\n' "$prompt" "${prompt%%[^> ]*}" >a.txt
		faultline report a.txt <(cat a.txt) --out r
		sent r
		names ./bench
		fails grep -E 'carol|node12' <<<"$output"
	done
}

@test "points stay apart, and tests keep their names" {
	printf '%s\n' kernel,workload,params,value,unit {a,b},io.seq.read,url=alpha,1.00,s a,io.seq.read,url=omega,1.00,s b,io.seq.read,url=omega,5.00,s >both.csv
	faultline report both.csv --out r
	[ "$(field verdict r/data/* | xargs)" = 'unresolved slower' ]
	grep -q 'REGRESSION.*io.seq.read' r/report.txt
	fails grep -E 'alpha|omega' r/report.txt r/data/*
}

@test "a kernel parameter keeps its value only if it is known to bear on a measurement" {
	cp -r "$good" "$bad" .
	both='rd.iscsi.password=SECRET1 systemd.set_credential=db:SECRET2 ip=SECRET3 acme.token=""SECRET4 SECRET5"" SECRET6= nomad_token=SECRET11 mitigations=off'
	sed -i "/^cmdline,/s/,\(.*\),1/,\"\1 $both -- mem=SECRET7\",1/" ./*/*/boot.csv
	own='acme.key=SECRET8 acme.enable=1 transparent-hugepage=never sysctl.vm.swappiness=10 nosmt'
	sed -i "s/lab=ipi/$own/; /^command,/s/bad=\(.*nosmt\)/'bad=\1'/; s/^hostname,[^,]*/hostname,sysctl/" bad/*/boot.csv
	printf '%s\n' CONFIG_SMP=y 'CONFIG_CMDLINE="x.y=SECRET9 numa=off"' 'CONFIG_MODULE_SIG_KEY="SECRET10"' | tee {good,bad}/boot-1/config.txt
	exits 0 faultline report good bad --out r
	names acme.token acme.key --no-anonymize
	sent r
	fails grep SECRET <<<"$output"
	names numa=off CONFIG_SMP=y
	output=$(<r/report.txt)
	names REGRESSION mitigations=off +acme.enable=1 +transparent-hugepage=never +sysctl.vm.swappiness=10 +nosmt +acme.key
	faultline report good bad --out open --no-anonymize
	sent open
	names SECRET{1..11}
	exits 2 faultline report good bad --out r --anonymize --no-anonymize
}

@test "of a boot's folder, only what a comparison reads and the kernel's errors are sent" {
	cp -r "$samples"/recorded/crashes/{none,warn} .
	echo SECRET1 | tee warn/boot-1/{notes.txt,boot.csv.bak,output.log}
	echo unknown,SECRET2,1 >>warn/boot-1/boot.csv
	echo '[    9.0] audit: SECRET3' | tee -a {none,warn}/boot-1/{kernel,console}.log
	sed -i '1s/$/,remark/; 2,$s/$/,SECRET4/' none/boot-1/samples.csv
	faultline report none warn --out r
	grep -q 'RIP: 0010:__huge_pmd_unshare' r/report.txt r/data/warn/boot-1/kernel.log
	[ "$(field change_pct r/data/{none,warn})" = "$(field change_pct none warn)" ]
	sent r
	fails grep SECRET <<<"$output"
	faultline report none warn --out open --no-anonymize
	sent open
	names SECRET3
	fails names SECRET1
}

@test "a trace is sent whole, with its page dump, and nothing that follows it" {
	cp -r "$samples"/recorded/crashes/{none,warn} .
	printf '[    %s\n' '8.000000] page: refcount:1 mapcount:0' '8.000100] aops:ext4_da_aops ino:c dentry name:"SECRET1"' \
		'8.000200] BUG: Bad page state in process brk  pfn:1234' '8.000300]  <TASK>' '8.000400]  bad_page+0x1/0x2' '8.000500]  </TASK>' \
		'8.000600] audit: SECRET2' '9.000000] BUG: Bad rss-counter state mm:00000000 type:MM_ANONPAGES val:1' '9.900000] usb 1-1: SerialNumber: SECRET3' >>warn/boot-1/kernel.log
	faultline report none warn --out r
	sent r
	fails grep SECRET <<<"$output"
	output=$(<r/data/warn/boot-1/kernel.log)
	names refcount:1 bad_page '</TASK>' rss-counter
}

@test "a label keeps its version, and loses a host's or a user's name in any spelling" {
	printf '%s\n' kernel,workload,metric,value,unit 6.6.87.1,w,/home/carol/lat,1.00,s 6.6.87.2,w,/home/carol/lat,3.00,s >both.csv
	faultline report both.csv --out r
	grep -q 'REGRESSION.* on 6.6.87.2 than 6.6.87.1' r/report.txt
	sent r
	fails grep carol <<<"$output"
	cp -r "$good" nebula_good
	cp -r "$bad" NEBULA-bad
	sed -i 's/^hostname,[^,]*/hostname,nebula/' ./{nebula_good,NEBULA-bad}/*/boot.csv
	faultline report nebula_good NEBULA-bad --out hosts
	sent hosts
	fails grep -i nebula <<<"$output"
	mkdir -p home/{alice,bob}
	echo 'real 1.00' | tee home/{alice,bob}/out.txt
	faultline report home/{alice,bob}/out.txt --out users
	sent users
	fails grep -E 'alice|bob' <<<"$output"
}

@test "of a pasted file only the values are sent, and its commands are shown first" {
	printf '%s\n' '$ export TOKEN=SECRET1' '$ time ./bench --key=abc' 'real 1.00' >a.txt
	echo 'real 3.00' >b.txt
	exits 0 faultline report a.txt b.txt --out r
	[[ $output == *'./bench --key=abc'*attach* ]]
	[ "$(field table_low_pct r/data/*)" = "$(field table_low_pct a.txt b.txt)" ]
	sent r
	fails grep SECRET <<<"$output"
}

@test "a host or user that is called like a word of the results changes no point" {
	cp -r "$good" "$bad" .
	sed -i 's/^hostname,[^,]*/hostname,read/' ./*/*/boot.csv
	printf '%s,1\n' user,process driven_by,child | tee -a ./*/*/boot.csv
	faultline report good bad --out r
	cmp "$bad/boot-1/samples.csv" r/data/bad/boot-1/samples.csv
	[ -s r/reproducer.c ]
}

@test "a host or user that is called like a folder of the kernel's settings changes no command" {
	cp -r "$good" "$bad" .
	command='cat /proc/sys/vm/swappiness /sys/kernel/mm/ksm/run'
	sed -i "s/^hostname,[^,]*/hostname,vm/; s|^command,.*|command,faultline run --exec '$command',1|" ./*/*/boot.csv
	printf '%s,1\n' user,kernel driven_by,mm | tee -a ./*/*/boot.csv
	faultline report good bad --out r
	[[ $(fact r/data/bad command) == *"$command"* ]]
}

@test "a figure without a verdict is in the mail's opening, without a host's name" {
	printf '%s\n' 'carol@nas:~$ time ./bench' 'copy: 14.0 GB/sec' 'nas latency: 5 ms' 'real 1.00' >a.txt
	sed 's/14.0/9.8/; s/5 ms/6 ms/' a.txt >b.txt
	exits 0 faultline compare a.txt b.txt
	grep -q nas <<<"$output"
	faultline report a.txt b.txt --out r
	output=$(head -7 r/report.txt)
	names 14.0 9.80
	sent r
	fails grep -w nas <<<"$output"
}
