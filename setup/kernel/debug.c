// SPDX-License-Identifier: GPL-2.0-only
/* Finds a kernel's debug information, and makes sure that it is of the build that boots. */
#include <elf.h>

#include "setup/kernel/kernel.h"

/* From a line of `readelf -s`: "  12: ffffffff81000000  0 NOTYPE  GLOBAL DEFAULT  1 _stext". */
static uint64_t symbol_in(const struct buf *listing, const char *name)
{
	const char *end = strstr(listing->text, format(" %s\n", name));
	const char *colon = end ? memrchr(listing->text, ':', end - listing->text) : NULL;

	return colon ? strtoull(colon + 1, NULL, 16) : 0;
}

/* Each image has the note with its build ID, as a vmlinux does. */
static const char *build_problem(const char *image, const char *id)
{
	struct buf kernel = { 0 };
	const char *problem = unpack_image(image, &kernel);
	uint8_t bytes[MAX_ID_BYTES];
	size_t len = 0;

	for (; len < strlen(id) / 2; len++)
		bytes[len] = strtoul(copy_text(id + 2 * len, 2), NULL, 16);
	if (memmem(kernel.text, kernel.len, bytes, len))
		return NULL;
	if (problem && !starts_with(buf_text(&kernel), ELFMAG))
		return format("the image does not unpack, so their builds cannot be compared: %s",
			      problem);
	return format("it is of another build; the image lacks its build ID, %s", id);
}

static const char *examine(struct debug_info *info, const char *image)
{
	struct buf listing;

	if (!starts_with(read_start(info->vmlinux, SELFMAG + 1) ?: "", ELFMAG))
		return "it is neither a vmlinux nor a package with one, such as Debian's linux-image-RELEASE-dbg";
	for_each_in(tool, string_list("readelf", "addr2line"))
		if (!find_program(*tool))
			return format("reading it takes %s; install binutils", *tool);
	run_child(in_c_locale(string_list("readelf", "-WSns", info->vmlinux)), NULL, &listing);
	info->text_start = symbol_in(&listing, "_stext");
	info->start_kernel = symbol_in(&listing, "start_kernel");
	if (!info->text_start)
		return "it has no kernel's symbols; is it whole, and not stripped?";
	if (!strstr(listing.text, " .debug_line "))
		return NO_DEBUG_INFO;
	snprintf(info->build_id, sizeof(info->build_id), "%s",
		 text_before(text_after(listing.text, "Build ID: ") ?: "", "\n"));
	if (!*info->build_id)
		return "it has no build ID, so it may be of another build";
	return image ? build_problem(image, info->build_id) : NULL;
}

/* It is held open, because the user may rebuild the kernel while we measure it. */
static const char *hold(struct debug_info *info, const char *path, int *fd)
{
	struct stat of_file;

	*fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (*fd < 0 || fstat(*fd, &of_file))
		return strerror(errno);
	if (!S_ISREG(of_file.st_mode))
		return "it is no file";

	/* Any other vmlinux is a copy, and the tree that it came from may be at another commit. */
	const bool is_in_build = same(base_name(path), "vmlinux") &&
				 exists(format("%s/System.map", folder_of(path)));

	info->build_folder = is_in_build ? folder_of(path) : NULL;
	info->built = of_file.st_mtim;
	if (!is_package(path))
		return NULL;
	close(*fd);
	*fd = open(temp_folder(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (*fd < 0)
		die("cannot unpack %s in %s: %m; set TMPDIR", path, temp_folder());
	return unpack_vmlinux(path, *fd);
}

const char *open_debug_info(struct kernel *kernel, const char *path)
{
	struct debug_info *info = &kernel->debug;
	int fd;
	const char *file = is_folder(path) ? format("%s/vmlinux", path) : path;

	if (file != path && !exists(file))
		return "that folder has no vmlinux";

	const char *problem = hold(info, file, &fd);
	struct pool *scratch = pool_new();

	info->vmlinux = path_of_fd(fd);
	problem = problem ?: in_pool(scratch, examine(info, kernel->held));
	if (problem) {
		problem = xstrdup(problem);
		info->vmlinux = NULL;
		close(fd);
	}
	pool_clear(scratch);
	return problem;
}
