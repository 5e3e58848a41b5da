// SPDX-License-Identifier: GPL-2.0-only
/* From offsets in a kernel's code to source lines, by addr2line, and from those to their text. */
#include "setup/kernel/kernel.h"

#define KNOWN_FILE "init/main.c" /* start_kernel() is there, so it shows where the tree begins */
#define MAX_TEXT_WIDTH 120

static struct strings ask_addr2line(const struct debug_info *info, struct strings offsets,
				    const char **problem)
{
	struct buf addresses = { 0 };

	buf_printf(&addresses, "%llx\n", (unsigned long long)info->start_kernel);
	for_each(offset, &offsets)
		buf_printf(&addresses, "%llx\n", info->text_start + strtoull(*offset, NULL, 16));

	const struct child_io io = { memory_file(addresses.text, addresses.len), memory_file("", 0),
				     memory_file("", 0), NULL };
	const int status = wait_child(start_child(
		in_c_locale(string_list("addr2line", "-afi", "-e", info->vmlinux)), io));
	const char *said = close_memory_file(io.err).text;

	close(io.in);
	*problem = status ? format("addr2line failed: %s", printable(text_before(said, "\n"))) :
			    NULL;
	return split(close_memory_file(io.out).text, "\n");
}

/* "a/./b/../c" is "a/c". */
static const char *without_dots(const char *path)
{
	struct strings kept = { 0 };

	for_each_in(part, split(path, "/")) {
		if (same(*part, "..") && kept.n)
			kept.n--;
		else if (!same(*part, "."))
			strings_add(&kept, *part);
	}
	return format("%s%s", *path == '/' ? "/" : "", kept.n ? join(kept, "/") : "");
}

/* Each answer is an address, and then two lines for each function, the innermost first. */
static struct inlinings parse_answers(struct strings lines)
{
	struct inlinings all = { 0 };

	for (size_t i = 0; i < lines.n; i++) {
		if (starts_with(lines.at[i], "0x")) {
			push(&all);
			continue;
		}

		const char *function = text_before(lines.at[i], ".");
		const char *place = ++i < lines.n ? lines.at[i] : "", *colon = strrchr(place, ':');

		if (all.n && colon && strtoul(colon + 1, NULL, 10))
			*push(&all.at[all.n - 1]) =
				(struct source_line){ function,
						      without_dots(copy_text(place, colon - place)),
						      strtoul(colon + 1, NULL, 10) };
	}
	return all;
}

/* A generated file may lie outside the tree.  Its folder is the user's own business. */
static const char *within_tree(const char *file, const char *root)
{
	return starts_with(file, root) ? file + strlen(root) : base_name(file);
}

const char *find_source_lines(const struct debug_info *info, struct strings offsets,
			      struct inlinings *found)
{
	const char *problem;
	const struct inlinings all = parse_answers(ask_addr2line(info, offsets, &problem));

	if (problem)
		return problem;

	const char *known = all.n && all.n == offsets.n + 1 && all.at->n ?
				    all.at->at[all.at->n - 1].file :
				    "";

	if (!ends_with(known, KNOWN_FILE))
		return "addr2line cannot read its debug information; try a later binutils";

	const char *root = copy_text(known, strlen(known) - strlen(KNOWN_FILE));

	*found = (struct inlinings){ all.at + 1, offsets.n };
	for_each(inlining, found)
		for_each(line, inlining)
			line->file = within_tree(line->file, root);
	return NULL;
}

/* A file that was edited after the build has other lines. */
static const char *read_unless_newer(const char *path, struct timespec built)
{
	struct stat info;

	if (stat(path, &info) || !S_ISREG(info.st_mode) ||
	    (CMP(info.st_mtim.tv_sec, built.tv_sec) ?: CMP(info.st_mtim.tv_nsec, built.tv_nsec)) >
		    0)
		return NULL;
	return read_file(path);
}

/* A build with O= has a link to its tree. */
static const char *read_source(const struct debug_info *info, const char *file)
{
	if (info->commit)
		return file_at_commit(&info->repo, info->commit, file);
	if (!info->build_folder)
		return NULL;

	const char *link = format("%s/source", info->build_folder);

	return read_unless_newer(format("%s/%s", exists(link) ? link : info->build_folder, file),
				 info->built);
}

struct strings source_text(const struct debug_info *info, const char *file)
{
	char *rest = xstrdup(read_source(info, file) ?: "");
	struct strings lines = { 0 };

	while (rest)
		strings_add(&lines, strsep(&rest, "\n"));
	return lines;
}

const char *line_of_text(struct strings text, unsigned int number)
{
	if (number > text.n)
		return "";
	return shortened(trim(replace_all(text.at[number - 1], "\t", " ", "\r", "")),
			 MAX_TEXT_WIDTH);
}
