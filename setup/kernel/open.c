// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loads a kernel into memory, from an image, a build folder or a package.  We boot that
 * copy, because the user may well rebuild the kernel while we are still measuring it.
 */
#include "setup/kernel/kernel.h"

/* The config inside the image is preferred, since the file may be from a later build. */
static const char *config_of(const char *file, const char *image)
{
	const char *config = file ? read_gzip(file, MAX_CONFIG_BYTES).text : NULL;

	if (config && strstr(config, "# CONFIG_IKCONFIG is not set"))
		return config;
	return embedded_config(image) ?: config;
}

/* A build that has no debug information is common, and no cause for a message. */
static void take_own_vmlinux(struct kernel *kernel, const char *vmlinux)
{
	const char *problem = open_debug_info(kernel, vmlinux);

	if (problem && !same(problem, NO_DEBUG_INFO))
		say("%s: %s is not used for source lines: %s.", kernel->label, vmlinux, problem);
}

static const char *open_image(struct kernel *kernel, const char *image, const char *drivers)
{
	const struct kernel_files files = files_beside(image);
	const char *problem = image_problem(image);
	struct buf bytes = { 0 };

	if (problem || !read_bytes(image, &bytes))
		return problem ?: strerror(errno);
	if (is_zboot(bytes.text, bytes.len))
		unpack_zboot(kernel->image, &bytes);
	kernel->held = path_of_fd(memory_file(bytes.text, bytes.len));
	xfree(bytes.text);
	kernel->config = config_of(files.config, kernel->held);
	if (files.vmlinux && !kernel->debug.given)
		take_own_vmlinux(kernel, files.vmlinux);
	return read_modules(kernel, modules_wanted(kernel, drivers), files.modules);
}

static const char *open_folder(struct kernel *kernel, const char *folder, const char *drivers)
{
	const struct strings images = images_in(folder);

	if (!images.n)
		return format("there is no %s in it; build it, or give its sources to --git",
			      built_image());
	if (images.n > 1)
		return format("it holds %zu kernels, such as %s and %s; give one", images.n,
			      images.at[0] + strlen(folder) + 1, images.at[1] + strlen(folder) + 1);
	return open_image(kernel, images.at[0], drivers);
}

/* The config and the modules may be packaged apart from the image. */
static const char *unpack_companions(struct kernel *kernel, const char *image, const char *folder,
				     const char *drivers)
{
	const char *release = files_beside(image).release;

	for_each_in(kind, release ? string_list("base", "modules") : (struct strings){ 0 }) {
		const char *config = files_beside(image).config;

		kernel->config = config ? read_file(config) : NULL;
		if (config && !modules_wanted(kernel, drivers).n)
			break;
		for_each_in(path, companions(kernel->image, release, *kind)) {
			const char *problem = unpack_package(*path, folder);

			if (problem)
				return format("%s: %s", *path, problem);
		}
	}
	return NULL;
}

static const char *open_package_in(struct kernel *kernel, const char *folder, const char *drivers)
{
	const char *problem = unpack_package(kernel->image, folder);
	const struct strings images = images_in(folder);

	if (problem)
		return problem;
	if (!images.n) {
		const char *other = package_to_use(kernel->image);

		return format("this package has no kernel image; use %s",
			      other ? printable(other) : "the one that holds vmlinuz");
	}
	problem = unpack_companions(kernel, images.at[0], folder, drivers) ?:
			  open_folder(kernel, folder, drivers);
	if (!problem && !kernel->config)
		say("%s: its config is not in the package. If there is a linux-base or modules package of %s, put that beside it.",
		    kernel->label, files_beside(images.at[0]).release ?: "this release");
	return problem;
}

static char *unpacked;

static void remove_unpacked(void)
{
	if (unpacked)
		run_child(string_list("rm", "-rf", "--", unpacked), NULL, NULL);
	unpacked = NULL;
}

/* Signals are blocked for these few seconds, so that the unpacked files are always removed. */
static const char *open_package(struct kernel *kernel, const char *drivers)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	unpacked = mkdtemp(format("%s/faultline-XXXXXX", temp_folder()));
	if (!unpacked)
		die("cannot unpack %s in %s: %m; set TMPDIR", kernel->image, temp_folder());
	atexit(remove_unpacked);

	const char *problem = open_package_in(kernel, unpacked, drivers);

	remove_unpacked();
	sigprocmask(SIG_SETMASK, &before, NULL);
	return problem;
}

const char *open_kernel(struct kernel *kernel, const char *drivers)
{
	if (kernel->held)
		return NULL;
	if (is_folder(kernel->image))
		return open_folder(kernel, kernel->image, drivers);
	if (is_package(kernel->image))
		return open_package(kernel, drivers);
	return open_image(kernel, kernel->image, drivers);
}

void hold_initrd(struct kernel *kernel)
{
	struct buf bytes = { 0 };

	if (!kernel->initrd || same(kernel->initrd, NO_INITRD))
		return;
	if (!read_bytes(kernel->initrd, &bytes))
		reject("cannot read %s: %m", kernel->initrd);
	kernel->initrd = path_of_fd(memory_file(bytes.text, bytes.len));
	xfree(bytes.text);
}

const char *image_id(const struct kernel *kernel)
{
	const char *name = kernel->image ?: "";
	const unsigned long long hash = kernel->held ? hash_file(kernel->held) :
						       hash_bytes(name, strlen(name));
	struct buf text = { 0 };

	buf_printf(&text, "%llx %s", hash, kernel->append);
	for_each(setting, &kernel->settings)
		buf_item(&text, "\n", strchr(*setting, '=') ? *setting : "");
	return hash_text(text.text);
}
