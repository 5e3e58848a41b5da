// SPDX-License-Identifier: GPL-2.0-only
/* A distribution's kernel packages, read by its own tools. */
#include <fnmatch.h>

#include "setup/kernel/kernel.h"

#define DEBUG_FILES "*/lib/debug/*"	 /* gigabytes, and no image that boots */
#define VMLINUX "*/lib/debug/*/vmlinux*" /* one file; any others are links to it */

/* Debian's linux-image is empty from 6.19 on. */
static const char *deb_with_image(const char *release)
{
	const bool is_split = strstr(release, "+deb") && strverscmp(release, "6.19") >= 0;

	return format("linux-%s-%s", is_split ? "binary" : "image", release);
}

/* `fields` has a package's name and then its dependencies, one of which has the release in it. */
static const char *deb_to_use(const char *fields)
{
	const struct strings words = split(fields, " ,|\n");

	for_each(word, &words)
		if (starts_with(*word, "linux-binary-") && word != words.at)
			return *word;
	for_each(word, &words)
		if (!fnmatch("linux-*-[0-9]*.*-*", *word, 0))
			return deb_with_image(replace_all(strpbrk(*word, "0123456789"), "-dbgsym",
							  "", "-dbg", ""));
	for_each(word, &words)
		if (starts_with(*word, "linux-image-") && word != words.at)
			return *word;
	return NULL;
}

/* From a requirement such as "kernel-core-uname-r = 6.8.5-301.fc40.x86_64". */
static const char *rpm_to_use(const char *requirements)
{
	for_each_in(line, split(requirements, "\n"))
		if (!fnmatch("kernel*-core-uname-r = *", *line, 0) && !strstr(*line, "modules"))
			return replace_all(*line, "uname-r = ", "");

	const char *release = text_after(requirements, "kernel-uname-r = ");

	return release ? format("kernel-core-%s", text_before(release, "\n")) : NULL;
}

/* Each command is split at spaces.  `archive` and `query` get the package as their last word. */
static const struct package_format {
	const char *magic, *extension;
	const char *archive, *extract, *print_vmlinux, *query;
	const char *(*to_use)(const char *answer);
} formats[] = {
	{ "!<arch>\ndebian", ".deb", "dpkg-deb --fsys-tarfile",
	  "tar -x --no-same-owner --exclude=" DEBUG_FILES,
	  "tar -xO --occurrence --wildcards " VMLINUX,
	  "dpkg-deb --show --showformat=${Package},${Depends}", deb_to_use },
	{ "\xed\xab\xee\xdb", ".rpm", "rpm2cpio",
	  "cpio -id --quiet --no-absolute-filenames --no-preserve-owner -f " DEBUG_FILES,
	  "cpio -i --quiet --to-stdout " VMLINUX, "rpm -qp --requires", rpm_to_use },
};

static const struct package_format *format_of(const char *path)
{
	const char *head = read_start(path, 32);

	for (size_t i = 0; head && i < ARRAY_SIZE(formats); i++)
		if (starts_with(head, formats[i].magic))
			return &formats[i];
	return NULL;
}

bool is_package(const char *path)
{
	return format_of(path);
}

static struct strings command_on(const char *command, const char *path)
{
	struct strings argv = split(command, " ");

	strings_addf(&argv, "%s%s", *path == '/' ? "" : "./", path);
	return argv;
}

/* `command` runs in that folder, and prints to `output`. */
static const char *extract_with(const char *path, const char *command, const char *folder,
				int output)
{
	const struct package_format *kind = format_of(path);
	const struct strings archive = command_on(kind->archive, path),
			     extract = split(command, " ");
	int ends[2];

	for_each_in(tool, string_list(archive.at[0], extract.at[0]))
		if (!find_program(*tool))
			return format("unpacking a %s takes %s, which is not installed",
				      kind->extension, *tool);
	if (pipe2(ends, O_CLOEXEC))
		return strerror(errno);

	const int errors = memory_file("", 0);
	const pid_t writer = start_child(in_c_locale(archive),
					 (struct child_io){ -1, ends[1], errors, NULL });
	const pid_t reader = start_child(in_c_locale(extract),
					 (struct child_io){ ends[0], output, errors, folder });

	close(ends[0]);
	close(ends[1]);

	const int extracted = wait_child(reader), archived = wait_child(writer);
	const char *said = close_memory_file(errors).text;

	/* tar stops reading once it has printed the one file. */
	if (output >= 0 ? !extracted || (!archived && strstr(said, "Not found in archive")) :
			  !extracted && !archived)
		return NULL;

	const char *cause = machine_failure(extracted, said, folder) ?:
				    machine_failure(archived, NULL, NULL);

	if (cause)
		die("cannot unpack %s in %s: %.500s. The package is not at fault. TMPDIR says where it is unpacked.",
		    path, temp_folder(), cause);
	return format("it does not unpack; is it whole? %s", printable(text_before(said, "\n")));
}

const char *unpack_package(const char *path, const char *folder)
{
	return extract_with(path, format_of(path)->extract, folder, -1);
}

const char *unpack_vmlinux(const char *path, int to)
{
	return extract_with(path, format_of(path)->print_vmlinux, temp_folder(), to);
}

/* The packages beside it that hold more of that release, such as linux-base or kernel-modules. */
struct strings companions(const char *package, const char *release, const char *kind)
{
	struct strings paths = { 0 };

	for_each_in(name, list_folder(folder_of(package))) {
		const char *path = format("%s/%s", folder_of(package), *name);
		const char *rest = text_after(*name, format("-%s", release));

		if (rest && strchr("_.", *rest) && strstr(*name, format("-%s-", kind)) &&
		    format_of(path) == format_of(package))
			strings_add(&paths, path);
	}
	return paths;
}

const char *package_to_use(const char *package)
{
	const struct package_format *kind = format_of(package);
	struct buf answer;

	return run_child(command_on(kind->query, package), NULL, &answer) ?
		       NULL :
		       kind->to_use(answer.text);
}
