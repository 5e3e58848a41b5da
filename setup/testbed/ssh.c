// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of a real host, over ssh.  It needs sh and tar: faultline is sent each time. */
#include "setup/testbed/testbed.h"

/* The kernel ignores this word.  It tells a later run where the host's own command line ends. */
#define APPEND_MARK " faultline.append "
#define SSH_FAILED 255
#define AS_ROOT "export PATH=$PATH:/usr/sbin:/sbin; root=; [ \"$(id -u)\" = 0 ] || root='sudo -n'; "
#define REQUIRE_IMAGE "[ -n \"$image\" ] || { echo $(ls /boot | sed -n s/^vmlinuz-//p); exit 1; }"

struct host {
	const char *name;
	struct strings ssh;
	const char *boot_command; /* NULL: kexec */
	double boot_timeout;
	const char *cmdline, *init_arguments; /* its own, without what was appended */
	struct archive bundle;
};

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
static int run_script(const struct host *host, const char *script, const struct buf *input,
		      const char **answer)
{
	struct buf output;
	const int status = run_child(ssh_command(host, format("echo @faultline; %s", script)),
				     input, &output);

	*answer = trim(xstrdup(text_after(output.text, "@faultline\n") ?: output.text));
	return status;
}

/* The arguments are shell text, in which $dir is the folder that the files are in. */
static const char *unpack_and_run(const char *arguments)
{
	return format(
		AS_ROOT
		"dir=$(mktemp -d \"${TMPDIR:-/var/tmp}/faultline.XXXXXX\" 2>/dev/null || mktemp -d) || exit 3; "
		"trap 'rm -rf \"$dir\"' EXIT; trap 'exit 3' HUP INT TERM PIPE; tar -xmf - -C \"$dir\" || exit 3; "
		"if [ -e \"$dir/ld.so\" ]; then set -- \"$dir/ld.so\" --library-path \"$dir\"; fi; "
		"$root \"$@\" \"$dir/faultline\" %s",
		arguments);
}

static bool is_installed_release(const struct kernel *kernel)
{
	return !strchr(kernel->image, '/') && !exists(kernel->image);
}

static const char *release_of(const struct kernel *kernel)
{
	const char *version = is_installed_release(kernel) ? kernel->image :
							     image_version(kernel->image);

	return version ? text_before(version, " ") : "";
}

/* Sets $image and $initrd to the release's files in /boot, or to nothing. */
static const char *find_installed(const char *release)
{
	return format(
		"r=%s; image=; initrd=; "
		"for f in \"/boot/vmlinuz-$r\" \"/boot/Image-$r\" \"/lib/modules/$r/vmlinuz\"; do [ ! -e \"$f\" ] || image=$f; done; "
		"for f in \"/boot/initrd.img-$r\" \"/boot/initramfs-$r.img\" \"/boot/initrd-$r\"; do [ ! -e \"$f\" ] || initrd=$f; done; ",
		shell_quote(release));
}

static void inspect_host(struct host *host, const struct kernels *kernels)
{
	const char *answer;

	if (!find_program(host->ssh.at[0]))
		die("%s is not installed; install OpenSSH's client", host->ssh.at[0]);
	if (run_script(host, "cat /proc/cmdline", NULL, &answer))
		die("cannot reach %s, which must let us in without a password: %s", host->name,
		    answer);
	host->init_arguments = strstr(answer, " -- ") ?: strchr(answer, '\0');
	host->cmdline = copy_text(answer,
				  (strstr(answer, APPEND_MARK) ?: host->init_arguments) - answer);
	for_each(kernel, kernels) {
		if (!is_installed_release(kernel) && host->boot_command)
			reject("--boot-command boots installed releases, and %s is a file here",
			       kernel->image);
		if (is_installed_release(kernel) &&
		    run_script(host, format("%s" REQUIRE_IMAGE, find_installed(kernel->image)),
			       NULL, &answer))
			reject("'%s' is neither a file here nor a release on %s; installed there: %s",
			       kernel->image, host->name, answer);
	}
}

static const char *start_kexec(const struct host *host, const struct kernel *kernel)
{
	const char *cmdline = format("%s%s%s", host->cmdline,
				     format_if(*kernel->append, APPEND_MARK "%s", kernel->append),
				     host->init_arguments);
	const char *arguments =
		format("__kexec %s %s %s",
		       is_installed_release(kernel) ? "\"$image\"" : "\"$dir/image\"",
		       kernel->initrd ? "\"$dir/initrd\"" : "\"$initrd\"", shell_quote(cmdline));
	struct archive files = { 0 };
	const char *answer;

	push_all(&files, host->bundle);
	archive_add_text(&files, "boot", "");
	if (!is_installed_release(kernel))
		archive_add_file(&files, "image", kernel->image);
	if (kernel->initrd)
		archive_add_file(&files, "initrd", kernel->initrd);

	const struct buf tar = archive_as_tar(files);
	const char *script = format("%s%s", find_installed(release_of(kernel)),
				    unpack_and_run(arguments));
	const int status = run_script(host, script, &tar, &answer);

	return status && status != SSH_FAILED ? answer : NULL;
}

static const char *start_boot_command(const struct host *host, const struct kernel *kernel)
{
	const char *script = format(AS_ROOT "$root env %s %s %s sh -c %s",
				    shell_quote(format("RELEASE=%s", kernel->image)),
				    shell_quote(format("LABEL=%s", kernel->label)),
				    shell_quote(format("APPEND=%s", kernel->append)),
				    shell_quote(host->boot_command));
	const char *answer;
	const int status = run_script(host, script, NULL, &answer);

	/* The reboot itself may cut the connection, or kill the command. */
	if (!status || status >= 128)
		return NULL;
	return format("--boot-command exited with status %d: %s", status, answer);
}

#define QUESTIONS "cat /proc/sys/kernel/random/boot_id; uname -r; uname -v; cat /proc/cmdline"
enum { BOOT_ID, RELEASE, BUILD, CMDLINE, NR_ANSWERS };

/* Returns the answers of a boot other than `old_id`, or none after the timeout. */
static struct strings await_host(const struct host *host, const char *old_id)
{
	const double deadline = now_seconds() + host->boot_timeout;

	while (!interrupted) {
		const char *answer;
		const int status = run_script(host, QUESTIONS, NULL, &answer);
		const struct strings lines = split(answer, "\n");

		if (!status && lines.n >= NR_ANSWERS && !same(lines.at[BOOT_ID], old_id))
			return lines;
		if (now_seconds() > deadline)
			break;
		sleep(2);
	}
	return (struct strings){ 0 };
}

static const char *ssh_reboot(struct testbed *bed, const struct kernel *kernel)
{
	const struct host *host = bed->state;
	const struct strings before = await_host(host, "");

	if (!before.n)
		return format("%s does not answer", host->name);

	const char *refusal = (host->boot_command ? start_boot_command : start_kexec)(host, kernel);

	if (refusal)
		return refusal;

	const struct strings now = await_host(host, before.at[BOOT_ID]);
	const char *version = is_installed_release(kernel) ? NULL : image_version(kernel->image);

	if (!now.n)
		return format(
			"%s did not come back from its reboot within %.0f s; look at its console, or raise --boot-timeout",
			host->name, host->boot_timeout);
	if ((*release_of(kernel) && !same(now.at[RELEASE], release_of(kernel))) ||
	    (version &&
	     !strstr(version, copy_text(now.at[BUILD], strcspn(now.at[BUILD], " ") + 1))))
		return format("%s came back with %s %s, not %s", host->name, now.at[RELEASE],
			      now.at[BUILD], version ?: kernel->image);
	if (!strstr(now.at[CMDLINE], kernel->append))
		return format("%s came back without '%s' on its command line", host->name,
			      kernel->append);
	return NULL;
}

static const char *ssh_check_kernel(const struct kernel *kernel)
{
	return is_installed_release(kernel) ? NULL : image_problem(kernel);
}

static struct cpu_counts ask_cpu_counts(const struct host *host)
{
	const struct buf tar = archive_as_tar(host->bundle);
	const char *answer;
	long n[3];

	if (run_script(host, unpack_and_run("__cpus"), &tar, &answer))
		die("cannot run faultline on %s, which needs root or sudo without a password, and this machine's architecture: %s",
		    host->name, answer);

	const struct strings words = split(answer, " ");

	for (size_t i = 0; i < ARRAY_SIZE(n); i++)
		if (words.n != ARRAY_SIZE(n) || !parse_count(words.at[i], &n[i]))
			die("%s answered '%s' when asked for its CPUs", host->name, answer);
	return (struct cpu_counts){ n[0], n[1], n[2] };
}

static void ssh_open(struct testbed *bed)
{
	const struct testbed_options *options = &bed->options;
	const struct strings words = split(options->ssh ?: getenv("FAULTLINE_SSH"), " ");
	struct host *host = bed->state = xalloc(sizeof(*host));

	host->name = bed->description = bed->id = options->host;
	host->ssh = words.n ? words : string_list("ssh");
	host->boot_command = options->boot_command;
	bed->reboots_with = host->boot_command ? format("`%s`", host->boot_command) : "kexec";
	host->boot_timeout = options->boot_timeout ?: 900;
	host->bundle = pack_bundle();
	inspect_host(host, &options->kernels);
	bed->counts = ask_cpu_counts(host);
	add_fact(&bed->facts, "host", host->name);
}

static struct job_result ssh_run(struct testbed *bed, const struct kernel *kernel,
				 const struct job *job)
{
	const struct host *host = bed->state;

	const struct buf tar = archive_as_tar(with_job(&host->bundle, "", job));
	struct link link = { .job = job };

	open_link(&link, ssh_command(host, unpack_and_run("__agent \"$dir\"")),
		  memory_file(tar.text, tar.len));
	/* After its last frame, the agent still has its files to remove. */
	return serve_link(&link, host->boot_timeout, 30);
}

static const struct testbed_ops ssh = {
	.name = "a host; leave it out with --host",
	.selected_by = "host",
	.options = "ssh initrd boot-command boot-timeout",
	.open = ssh_open,
	.run = ssh_run,
	.check_kernel = ssh_check_kernel,
	.reboot = ssh_reboot,
	.budget = 3600,
};
REGISTER(testbeds, 10, ssh);
