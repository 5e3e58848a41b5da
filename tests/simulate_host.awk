# SPDX-License-Identifier: GPL-2.0-only
# For simulate_host.sh: reads `faultline list` and a dry run, and writes each boot's files.

# Park and Miller's generator, because each awk has another rand().
function uniform() {
	state = state * 48271 % 2147483647
	return state / 2147483647
}

function normal() {
	return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform())
}

function bytes(size) {
	return size * 1024 ^ index("KMGT", substr(size, length(size)))
}

# Fills `axis` and `params` from a point's name.
function read_point(name,    words, count, i, pair) {
	count = split(name, words, " ")
	workload = words[1]
	axis["tasks"] = 1
	axis["mode"] = "process"
	axis["size"] = 0
	axis["numa"] = "local"
	axis["pin"] = "cores"
	axis["pages"] = "default"
	params = ""
	for (i = 2; i <= count; i++) {
		split(words[i], pair, "=")
		if (pair[1] in axis)
			axis[pair[1]] = pair[2]
		else
			params = params (params == "" ? "" : ";") words[i]
	}
}

# Gunther's scalability law: tasks wait for each other, and then also slow each other down.
function true_rate(    tasks, alone, waiting, crosstalk) {
	tasks = workload == "hugetlb_fork" ? 1 + log(axis["tasks"]) : axis["tasks"]
	alone = workload ~ /^page_fault|^cow|^dontneed/ ? 460000 : workload ~ /fork|hugetlb/ ? 900 : 80000
	alone *= (axis["pages"] == "thp" ? 4 : 1) * (1 + 8 / log(bytes(axis["size"]) + 4096)) / 1.43
	alone *= axis["numa"] == "remote" ? 0.7 : axis["numa"] == "interleave" ? 0.8 : 1
	waiting = workload == "small_allocs" && params == "" ? 0.3 : workload == "page_fault2" ? 0.02 : 0.004
	crosstalk = axis["mode"] == "thread" ? 0.0008 : workload == "page_fault3" ? 0.00001 : 0.0001
	return alone * tasks / (1 + waiting * (tasks - 1) + crosstalk * tasks * (tasks - 1))
}

function write_facts(file, boot,    levels, count, i, cpus, nodes) {
	count = split(topology, levels, " ")
	cpus = nodes = 1
	for (i = 1; i <= count; i++) {
		if (levels[i] ~ /^\[numa/)
			nodes = cpus
		else
			cpus *= substr(levels[i], index(levels[i], ":") + 1)
	}
	print "key,value,faultline_format" >file
	printf "label,%s,1\nrelease,%s,1\nversion,Linux version %s #1 SMP,1\n", release, release, release >file
	printf "boot_id,%s-%d-%d,1\nkernel_id,%s,1\n", release, seed, boot, release >file
	printf "cpu_model,Simulated CPU,1\ncpus,%d,1\nnodes,%d,1\nmemory,1.5 TiB,1\n", cpus, nodes >file
	print "command,faultline run --suite stress,1\nfaultline,0.1.0,1\ntaint,0,1\narch,x86_64,1" >file
	print "cmdline,ro quiet,1\ngovernor,performance,1\nfilesystem,ext4,1" >file
	print "thp,madvise,1\nthp_defrag,madvise,1\nthp_shmem,never,1" >file
	for (i = 1; i <= nr_facts; i++)
		print facts[i] >file
}

# Half the variance between boots is shared by a workload's points.
function write_boot(boot,    path, i, rep, key, rate, spread, luck) {
	path = folder "/boot-" boot
	system("mkdir -p '" path "'")
	write_facts(path "/boot.csv", boot)
	print "boot," columns ",rep,metric,value,unit,faultline_format" >(path "/samples.csv")
	print "boot," columns ",rep,pass,version,status,reason,pages_obtained,pages_as_asked,kernel_complaint,faultline_format" >(path "/trials.csv")
	for (i = 1; i <= nr_points; i++) {
		read_point(points[i])
		if (!(workload in luck))
			luck[workload] = normal()
		spread = noise / 100 * (axis["tasks"] >= 16 ? 1 : (1 + log(axis["tasks"]) / log(4)) / 3)
		rate = true_rate() * exp(spread * (luck[workload] + normal()) / sqrt(2))
		if (points[i] ~ at && axis["tasks"] + 0 >= from + 0 && axis["tasks"] + 0 <= to + 0)
			rate *= 1 - loss / 100
		key = sprintf("boot-%d,%s,%s,%d,%.0f,%s,%s,%s,%s", boot, workload, axis["mode"], axis["tasks"],
			      bytes(axis["size"]), axis["numa"], axis["pin"], axis["pages"], params)
		for (rep = 1; rep <= 3; rep++) {
			printf "%s,%d,rate,%.8g,%s/s,1\n", key, rep, rate * exp(spread / 2 * normal()), operation[workload] >(path "/samples.csv")
			printf "%s,%d,time,1,ok,,,,,1\n", key, rep >(path "/trials.csv")
		}
	}
}

function add_fact(key, line) {
	sub(/^[^:]*: /, "", line)
	gsub(/"/, "\"\"", line)
	facts[++nr_facts] = key "." listed ",\"" line "\",1"
	return line
}

/^[a-z_0-9]+: / {
	listed = substr($1, 1, length($1) - 1)
	add_fact("workload", $0)
}

/^    one operation: / {
	operation[listed] = add_fact("operation", $0)
}

/^    --tasks: / {
	add_fact("tasks", $0)
}

$1 ~ /^[0-9]+$/ && $2 ~ /^[0-9.]+$/ {
	sub(/ \(and causes\)/, "")
	points[++nr_points] = substr($0, 28)
}

END {
	if (!nr_points)
		exit 1
	columns = "workload,mode,tasks,size,numa,pin,pages,params"
	state = seed % 2147483646 + 1
	for (i = 0; i < 10; i++)
		uniform() # small seeds begin alike
	for (boot = 1; boot <= boots; boot++)
		write_boot(boot)
}
