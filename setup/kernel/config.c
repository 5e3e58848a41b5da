// SPDX-License-Identifier: GPL-2.0-only
/* The config of a kernel that we build.  Where an option is set twice, Kconfig takes the last. */
#include "setup/kernel/kernel.h"

#define MM_MENU "Memory Management options"

static const char *read_text(const char *path)
{
	const struct buf bytes = read_gzip(path, MAX_CONFIG_BYTES);

	if (!bytes.text)
		reject("cannot read --config %s: %s", path,
		       errno == EBADMSG ? "it is cut short or damaged" : strerror(errno));

	const bool binary = is_binary(bytes.text, bytes.len);
	const struct input input = input_from(path, bytes.text, binary ? 0 : bytes.len);

	if (binary || memchr(input.text, '\0', input.end - input.text))
		reject("bad --config '%s': it has a NUL byte, so it is not text; valid: a kernel's .config",
		       path);
	return copy_text(input.text, input.end - input.text);
}

const char *read_user_config(const char *path)
{
	const char *needed = embedded("setup/kernel/guest.config");
	struct strings turned_on = { 0 };
	struct buf config = { 0 };

	for_each_in(each, split(read_text(path), "\r\n")) {
		const char *line = trim(xstrdup(*each));

		if (starts_with_any(line, "CONFIG_", "# CONFIG_"))
			buf_printf(&config, "%s\n", line);
	}
	if (!config.len)
		reject("bad --config '%s': it has no line such as CONFIG_SMP=y; valid: a kernel's .config",
		       path);
	for_each_in(line, split(needed, "\n"))
		if (ends_with(*line, "=y") &&
		    contains_any(config.text, replace_all(*line, "=y", "=m"),
				 format("# %s is not set", text_before(*line, "="))))
			strings_add(&turned_on, text_before(*line, "="));
	if (turned_on.n)
		say("Building in what a guest needs: %s.", join(turned_on, " "));
	return buf_printf(&config, "%s", needed);
}

/* The build would notice that one of these is missing only after compiling everything. */
struct strings tools_for_config(const char *config)
{
	static const struct fact needs[] = {
		{ "DEBUG_INFO_BTF", "pahole" }, { "KERNEL_BZIP2", "bzip2" },
		{ "KERNEL_LZ4", "lz4" },	{ "KERNEL_LZMA", "lzma" },
		{ "KERNEL_LZO", "lzop" },	{ "KERNEL_XZ", "xz" },
		{ "KERNEL_ZSTD", "zstd" },
	};
	struct strings tools = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (strstr(config, format("\nCONFIG_%s=y\n", needs[i].key)))
			strings_add(&tools, needs[i].value);
	return tools;
}

/* Memory management keeps its defaults, so that an option which a patch adds is measured too. */
const char *small_config(const char *all_no)
{
	struct buf config = { 0 };
	bool in_menu = false;

	for_each_in(line, split(all_no, "\n")) {
		if (ends_with(*line, MM_MENU)) /* both its heading and its "end of" line */
			in_menu = !in_menu;
		if (!in_menu)
			buf_printf(&config, "%s\n", *line);
	}
	return buf_printf(&config, "%s%s", embedded("setup/kernel/small.config"),
			  embedded("setup/kernel/guest.config"));
}
