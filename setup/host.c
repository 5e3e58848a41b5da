// SPDX-License-Identifier: GPL-2.0-only
/* A real machine over ssh.  It needs a POSIX shell and tar; faultline is sent each time. */
#include "setup/boot.h"

/* The kernel ignores it, and it tells a later run where the host's own command line ends. */
#define APPEND_MARK " faultline.append "
#define SSH_FAILED 255
#define AS_ROOT "export PATH=$PATH:/usr/sbin:/sbin; root=; [ \"$(id -u)\" = 0 ] || root='sudo -n'; "

static struct strings ssh_command(const struct host *host, const char *script)
{
	struct strings argv = { 0 };

	for_each(word, &host->ssh)
		strings_add(&argv, *word);
	/* A connection does not survive a reboot, so none may be shared or waited on for ever. */
	command_add(&argv, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=15", "-o",
		    "ControlPath=none", "-o", "ServerAliveInterval=10", "-o",
		    "ServerAliveCountMax=12", "-o", "LogLevel=ERROR", NULL);
	/* The login shell may be any; the script is for sh. */
	command_add(&argv, "--", host->name, format("sh -c %s", shell_quote(script)), NULL);
	return argv;
}

/* The script's own output follows a mark, so that a banner is not taken for it. */
static int run_script(const struct host *host, const char *script, const struct buf *input,
		      const char **answer)
{
	const struct strings argv = ssh_command(host, format("echo @faultline; %s", script));
	struct buf output = { 0 };
	const int status = run_child(&argv, input, &output);
	char *mark = strstr(output.text, "@faultline\n");

	*answer = trim(mark ? mark + strlen("@faultline\n") : output.text);
	return status;
}

static struct buf with_faultline(const struct archive *files)
{
	struct archive all = { 0 };

	pack_bundle(&all, "");
	for_each(member, files)
		*push(&all) = *member;
	return archive_as_tar(&all);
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

struct link start_on_host(const struct host *host, const struct archive *files,
			  const char *arguments)
{
	const struct strings argv = ssh_command(host, unpack_and_run(arguments));
	const struct buf tar = with_faultline(files);

	return open_link(&argv, memory_file(tar.text, tar.len));
}

const char *ask_host(const struct host *host, const char *arguments)
{
	const struct buf tar = with_faultline(&(struct archive){ 0 });
	const char *answer;

	if (run_script(host, unpack_and_run(arguments), &tar, &answer))
		die(EXIT_UNMEASURED,
		    "cannot run faultline on %s, which needs root or sudo without a password, and this machine's architecture: %s",
		    host->name, answer);
	return answer;
}

static bool is_installed_release(const struct kernel *kernel)
{
	return !strchr(kernel->image, '/') && !exists(kernel->image);
}

static const char *release_of(const struct kernel *kernel)
{
	const char *version = is_installed_release(kernel) ? kernel->image :
							     image_version(kernel->image);

	return version ? copy_text(version, strcspn(version, " ")) : "";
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

void inspect_host(struct host *host, const struct kernel *kernels, size_t count)
{
	const char *answer;

	if (!find_program(host->ssh.at[0]))
		die(EXIT_UNMEASURED, "%s is not installed; install OpenSSH's client",
		    host->ssh.at[0]);
	if (run_script(host, "cat /proc/cmdline", NULL, &answer))
		die(EXIT_UNMEASURED, "cannot reach %s, which must let us in without a password: %s",
		    host->name, answer);

	const char *mark = strstr(answer, APPEND_MARK), *init_arguments = strstr(answer, " -- ");

	host->cmdline = mark ? format("%.*s%s", (int)(mark - answer), answer,
				      init_arguments ? init_arguments : "") :
			       answer;
	for (const struct kernel *kernel = kernels; kernel < kernels + count; kernel++) {
		const char *problem = is_installed_release(kernel) ? NULL :
								     image_problem(kernel->image);

		if (problem)
			die(EXIT_USAGE, "cannot boot %s: %s", kernel->image, problem);
		if (!is_installed_release(kernel) && host->boot_command)
			die(EXIT_USAGE,
			    "--boot-command boots installed releases, and %s is a file here",
			    kernel->image);
		if (is_installed_release(kernel) &&
		    run_script(
			    host,
			    format("%s[ -n \"$image\" ] || { echo $(ls /boot | sed -n s/^vmlinuz-//p); exit 1; }",
				   find_installed(kernel->image)),
			    NULL, &answer))
			die(EXIT_USAGE,
			    "'%s' is neither a file here nor a release on %s; installed there: %s",
			    kernel->image, host->name, answer);
	}
}

static const char *start_kexec(const struct host *host, const struct kernel *kernel)
{
	const char *init_arguments = strstr(host->cmdline, " -- ");
	const int own = (int)(init_arguments ? (size_t)(init_arguments - host->cmdline) :
					       strlen(host->cmdline));
	const char *cmdline = format("%.*s%s%s%s", own, host->cmdline,
				     *kernel->append ? APPEND_MARK : "", kernel->append,
				     host->cmdline + own);
	const char *arguments =
		format("__kexec %s %s %s",
		       is_installed_release(kernel) ? "\"$image\"" : "\"$dir/image\"",
		       kernel->initrd ? "\"$dir/initrd\"" : "\"$initrd\"", shell_quote(cmdline));
	struct archive files = { 0 };
	const char *answer;

	archive_add_text(&files, "boot", "");
	if (!is_installed_release(kernel))
		archive_add_file(&files, "image", kernel->image);
	if (kernel->initrd)
		archive_add_file(&files, "initrd", kernel->initrd);

	const struct buf tar = with_faultline(&files);
	const int status = run_script(
		host, format("%s%s", find_installed(release_of(kernel)), unpack_and_run(arguments)),
		&tar, &answer);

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
	return status && status < 128 ?
		       format("--boot-command exited with status %d: %s", status, answer) :
		       NULL;
}

enum { BOOT_ID, RELEASE, BUILD, CMDLINE, NR_ANSWERS };

/* Waits until the host answers from another boot than `old_id`; nothing if it does not. */
static struct strings await_host(const struct host *host, const char *old_id)
{
	const double deadline = now_seconds() + host->boot_timeout;

	while (!interrupted) {
		const char *answer;
		const int status = run_script(
			host,
			"cat /proc/sys/kernel/random/boot_id; uname -r; uname -v; cat /proc/cmdline",
			NULL, &answer);
		const struct strings lines = split(answer, "\n");

		if (!status && lines.n >= NR_ANSWERS && !same(lines.at[BOOT_ID], old_id))
			return lines;
		if (now_seconds() > deadline)
			break;
		sleep(2);
	}
	return (struct strings){ 0 };
}

const char *boot_host(const struct host *host, const struct kernel *kernel)
{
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
			      now.at[BUILD], version ? version : kernel->image);
	if (!strstr(now.at[CMDLINE], kernel->append))
		return format("%s came back without '%s' on its command line", host->name,
			      kernel->append);
	return NULL;
}
