// SPDX-License-Identifier: GPL-2.0-only
/* The options that say which kernels boot, and where. */
#include "harness/cli/cli.h"

/* Splits LABEL=VALUE, and finds that label's kernel. */
static struct kernel *kernel_for(const struct kernels *kernels, const char *option,
				 const char **text)
{
	const size_t len = strcspn(*text, "=");
	struct buf labels = { 0 };

	for_each(kernel, kernels) {
		if ((*text)[len] && same(kernel->label, copy_text(*text, len))) {
			*text += len + 1;
			return kernel;
		}
		buf_item(&labels, ", ", kernel->label);
	}
	die(EXIT_USAGE, "bad --%s '%s'; it starts with a kernel's label and =; valid labels: %s",
	    option, *text, buf_text(&labels));
}

struct kernels kernels_from(const struct options *options)
{
	struct kernels kernels = { 0 };
	struct strings labels = { 0 };

	for_each(text, &options->kernels) {
		const size_t len = strcspn(*text, "=");

		if (!len || !(*text)[len] || !(*text)[len + 1])
			die(EXIT_USAGE,
			    "bad --kernel '%s'; valid: LABEL=IMAGE, such as good=arch/x86/boot/bzImage",
			    *text);
		if (!strings_add_new(&labels, copy_text(*text, len)))
			die(EXIT_USAGE, "two kernels are labelled '%.*s'; give each its own label",
			    (int)len, *text);
		*push(&kernels) = (struct kernel){ copy_text(*text, len), *text + len + 1, "",
						   NULL };
	}
	if (!kernels.n)
		die(EXIT_USAGE, "no kernel to boot; give --kernel LABEL=IMAGE for each");
	for_each(option, &options->appends) {
		const char *text = *option;
		struct kernel *kernel = kernel_for(&kernels, "append", &text);

		kernel->append = trim(printable(format("%s %s", kernel->append, text)));
	}
	for_each(option, &options->initrds) {
		const char *file = *option;
		struct kernel *kernel = kernel_for(&kernels, "initrd", &file);

		if (access(file, R_OK))
			die(EXIT_USAGE, "cannot read %s: %s", file, strerror(errno));
		kernel->initrd = file;
	}
	return kernels;
}

struct testbed testbed_from(const struct options *options)
{
	const char *ssh = options->ssh ? options->ssh : getenv("FAULTLINE_SSH");
	const bool wants_kvm = options->accel && same(options->accel, "kvm");
	const double usual_wait = options->host ? 900 : options->exact ? 180 : 60;
	const double boot_timeout = options->boot_timeout ? options->boot_timeout : usual_wait;

	if (options->host && (options->exact || options->cpus || options->memory ||
			      options->nodes || options->accel))
		die(EXIT_USAGE,
		    "--exact, --cpus, --memory, --nodes and --accel describe a guest; leave them out with --host");
	if (!options->host && (options->ssh || options->boot_command || options->initrds.n))
		die(EXIT_USAGE, "--ssh, --boot-command and --initrd go with --host");
	if (wants_kvm && (options->exact || !kvm_works()))
		die(EXIT_USAGE, "--accel kvm: %s; use tcg",
		    options->exact ? "--exact needs emulation" :
				     "no hardware virtualisation here, or no access to /dev/kvm");
	return (struct testbed){
		.guest = {
			.cpus = options->cpus,
			.nodes = options->nodes,
			.memory = options->memory,
			.kvm = wants_kvm || (!options->accel && !options->exact && kvm_works()),
			.exact = options->exact,
		},
		.host = {
			.name = options->host,
			.ssh = split(ssh && ssh[strspn(ssh, " ")] ? ssh : "ssh", " "),
			.boot_command = options->boot_command,
			.boot_timeout = boot_timeout,
		},
		.start_timeout = boot_timeout,
	};
}
