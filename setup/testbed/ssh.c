// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of a real host, over ssh.  It needs sh and tar: faultline is sent each time. */
#include "setup/testbed/ssh.h"

/* More than ssh takes to notice one, with the options below. */
#define DEAD_CONNECTION_SECONDS 140
#define USUAL_REBOOT_SECONDS 60

static struct strings ssh_command(const struct host *host, const char *script)
{
	struct strings argv = { 0 };

	push_all(&argv, host->ssh);
	/* A connection does not survive a reboot, so none may be shared or waited on for ever. */
	strings_add_all(&argv, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o",
			"ControlPath=none", "-o", "ServerAliveInterval=10", "-o",
			"ServerAliveCountMax=12", "-o", "LogLevel=ERROR");
	/* The login shell may be any; the script is for sh. */
	strings_add_all(&argv, "--", host->name, format("sh -c %s", shell_quote(script)));
	return argv;
}

/* The script's own output follows a mark, so that a banner is not taken for it. */
int run_script(const struct host *host, const char *script, const struct buf *input,
	       const char **answer)
{
	struct buf output;
	const int status = run_child(ssh_command(host, format("echo @faultline; %s", script)),
				     input, &output);

	*answer = trim(xstrdup(text_after(output.text, "@faultline\n") ?: output.text));
	return status;
}

/* The arguments are shell text, in which $dir is the folder that the files are in. */
const char *unpack_and_run(const char *arguments)
{
	return format(
		AS_ROOT
		"dir=$(mktemp -d \"${TMPDIR:-/var/tmp}/faultline.XXXXXX\" 2>/dev/null || mktemp -d) || exit 3; "
		"trap 'rm -rf \"$dir\"' EXIT; trap 'exit 3' HUP INT TERM PIPE; tar -xmf - -C \"$dir\" || exit 3; "
		"if [ -e \"$dir/ld.so\" ]; then set -- \"$dir/ld.so\" --library-path \"$dir\"; fi; "
		"$root \"$@\" \"$dir/faultline\" %s",
		arguments);
}

static struct cpu_counts ask_cpu_counts(const struct host *host)
{
	const struct buf tar = archive_as_tar(host->bundle);
	const char *answer;
	long n[3];

	if (run_script(host, unpack_and_run("__cpus"), &tar, &answer))
		die("cannot run faultline on %s%s: %s", host->name,
		    machine_failure(0, answer, NULL) ?
			    "" :
			    ", which needs root or sudo without a password, and this machine's architecture",
		    answer);

	const struct strings words = split(answer, " ");

	for (size_t i = 0; i < ARRAY_SIZE(n); i++)
		if (words.n != ARRAY_SIZE(n) || !parse_count(words.at[i], &n[i]))
			die("%s answered '%s' when asked for its CPUs", host->name, answer);
	return (struct cpu_counts){ n[0], n[1], n[2] };
}

static const char *running_boot_id(const struct host *host)
{
	const char *answer;

	run_script(host, "cat /proc/sys/kernel/random/boot_id", NULL, &answer);
	return answer;
}

static void ssh_open(struct testbed *bed)
{
	const struct testbed_options *options = &bed->options;
	const struct strings words = split(options->ssh ?: getenv("FAULTLINE_SSH"), " ");
	const bool reboots = !options->kernels.n || options->kernels.at->image;
	struct host *host = bed->state = xalloc(sizeof(*host));

	host->name = bed->description = bed->id = options->host;
	host->ssh = words.n ? words : string_list("ssh");
	host->boot_command = options->boot_command;
	if (reboots)
		bed->reboots_with = host->boot_command ? format("`%s`", host->boot_command) :
							 "kexec";
	else
		host->boot_id = running_boot_id(host);
	host->boot_timeout = options->boot_timeout ?: 900;
	bed->boot_seconds = reboots ? USUAL_REBOOT_SECONDS : 0;
	host->bundle = pack_bundle();
	inspect_host(host, reboots ? &options->kernels : &(struct kernels){ 0 });
	bed->counts = ask_cpu_counts(host);
	add_fact(&bed->facts, "host", host->name);
}

/* Only a new boot shows that the kernel, and not the network or the agent, went down. */
static const char *why_lost(const struct host *host, const char *how_ssh_ended)
{
	say("The connection to %s ended early; asking whether it is still up.", host->name);

	const struct strings now = await_host(host, "");

	if (!now.n)
		return format(
			"ssh %s, and %s has not answered for %.0f s; only its console can tell a crash from a lost network",
			how_ssh_ended, host->name, host->boot_timeout);
	if (same(now.at[BOOT_ID], host->boot_id))
		return format("the connection was lost, and %s is still in the same boot; ssh %s",
			      host->name, how_ssh_ended);
	return NULL;
}

static struct job_result ssh_run(struct testbed *bed, const struct kernel *kernel,
				 const struct job *job)
{
	const struct host *host = bed->state;
	struct archive files = with_job(&host->bundle, "", job);

	archive_add_text(&files, APPEND_FILE, kernel ? kernel->append : "");

	const struct buf tar = archive_as_tar(files);
	struct link link = { .job = job, .min_silence = DEAD_CONNECTION_SECONDS };

	open_link(&link, ssh_command(host, unpack_and_run("__agent \"$dir\"")),
		  memory_file(tar.text, tar.len));

	/* After its last frame, the agent still has its files to remove. */
	struct job_result result = serve_link(&link, host->boot_timeout, 30);

	if (result.started && !result.ended && !result.silence && !result.refusal && !interrupted)
		result.lost = why_lost(host, result.how_it_ended);
	return result;
}

static const struct testbed_ops ssh = {
	.name = "a host; leave it out with --host",
	.selected_by = "host",
	.options = "ssh initrd boot-command boot-timeout",
	.open = ssh_open,
	.run = ssh_run,
	.open_kernel = ssh_open_kernel,
	.reboot = ssh_reboot,
	.budget = 3600,
};
REGISTER(testbeds, 10, ssh);
