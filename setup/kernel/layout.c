// SPDX-License-Identifier: GPL-2.0-only
/* Where builds and distributions put a kernel's image, config and modules. */
#include <glob.h>

#include "setup/kernel/kernel.h"

static struct strings matches_in(const char *folder, const char *pattern)
{
	const char *literal = replace_all(folder, "\\", "\\\\", "*", "\\*", "?", "\\?", "[", "\\[");
	struct strings paths = { 0 };
	glob_t found = { 0 };

	glob(format("%s/%s", literal, pattern), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		strings_add(&paths, xstrdup(found.gl_pathv[i]));
	globfree(&found);
	return paths;
}

/* In a build folder or an unpacked package.  /boot comes late, since it may hold only links. */
struct strings images_in(const char *folder)
{
	for_each_in(pattern, string_list(built_image(), base_name(built_image()),
					 "usr/lib/modules/*/vmlinuz", "lib/modules/*/vmlinuz",
					 "usr/lib/modules/*/Image", "boot/vmlinuz-*",
					 "boot/Image-*", "vmlinuz*")) {
		const struct strings images = matches_in(folder, *pattern);

		if (images.n)
			return images;
	}
	return (struct strings){ 0 };
}

static const char *first_existing(struct strings paths)
{
	for_each(path, &paths)
		if (exists(*path))
			return *path;
	return NULL;
}

static struct kernel_files files_of_build(const char *folder, const char *image)
{
	const char *config = format("%s/.config", folder);
	const int slack = 60; /* seconds: a copy gives each file a time of its own */
	struct stat of_config, of_image;

	if (stat(config, &of_config) || stat(image, &of_image))
		config = NULL;
	else if (of_config.st_mtime > of_image.st_mtime + slack)
		say("%s is newer than %s; was the kernel built since?", config, base_name(image));
	return (struct kernel_files){ .config = config,
				      .vmlinux = first_existing(
					      string_list(format("%s/vmlinux", folder))),
				      .modules = folder };
}

static struct kernel_files files_installed(const char *root, const char *release)
{
	const char *modules =
		first_existing(string_list(format("%s/usr/lib/modules/%s", root, release),
					   format("%s/lib/modules/%s", root, release)));

	return (struct kernel_files){
		.release = release,
		.config = first_existing(string_list(format("%s/boot/config-%s", root, release),
						     format_if(modules, "%s/config", modules))),
		.modules = modules,
	};
}

struct kernel_files files_beside(const char *image)
{
	char path[PATH_MAX];

	if (!realpath(image, path))
		return (struct kernel_files){ 0 };

	const char *folder = folder_of(path), *above = folder_of(folder);
	const char *release = text_after(base_name(path), "-");

	if (same(base_name(folder), "boot") && same(base_name(folder_of(above)), "arch"))
		return files_of_build(folder_of(folder_of(above)), path);
	if (ends_with(above, "/lib/modules")) {
		const char *root = folder_of(folder_of(above));

		return files_installed(ends_with(root, "/usr") ? folder_of(root) : root,
				       base_name(folder));
	}
	if (!release)
		return same(base_name(path), "vmlinux") ? files_of_build(folder, path) :
							  (struct kernel_files){ 0 };

	/* The image and its config may also have been copied out of /boot together. */
	struct kernel_files files = same(base_name(folder), "boot") ?
					    files_installed(above, release) :
					    (struct kernel_files){ .release = release };

	files.config = first_existing(string_list(format("%s/config-%s", folder, release))) ?:
			       files.config;
	return files;
}
