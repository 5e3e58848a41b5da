// SPDX-License-Identifier: GPL-2.0-only
/*
 * A distribution's config names files that its packaging adds to the tree: keys, SBAT data,
 * firmware.  Without them the build fails, so such options are left out.  Kconfig does not
 * say which strings are file names.  We go by the option's name, or by a value that looks
 * like a path.
 */
#include "setup/kernel/kernel.h"

#define FILE_OPTIONS \
	"*_FILE *_FILES *_KEY *_KEYS *_KEYDIR *_SOURCE *_LIST *_WHITELIST *_POLICY *_FIRMWARE"
/* An absolute path in another option, such as /sbin/modprobe, is for the running kernel. */
#define RELATIVE_PATH "[[:alnum:]]*([[:alnum:]_.+-])@(/+([[:alnum:]_./+-])|.+([[:alpha:]]))"
#define FREE_TEXT "*CMDLINE* *HOSTNAME *VERSION* *_SALT *_DOMAIN"
/* The build makes this one. */
#define OWN_KEY "certs/signing_key.pem"

static const char *string_of(const char *line)
{
	return text_before(text_after(line, "=\"") ?: "", "\"");
}

static bool names_file(const char *option, const char *word)
{
	return matches_any(option, FILE_OPTIONS) ||
	       (matches_any(word, RELATIVE_PATH) && !matches_any(option, FREE_TEXT));
}

static const char *path_from(const char *folder, const char *name)
{
	return *name == '/' ? name : format("%s/%s", folder, name);
}

static bool lacks_file(const char *line, const char *config, const char *source)
{
	const char *option = text_before(line, "="), *folder = source;

	if (same(option, "CONFIG_EXTRA_FIRMWARE")) {
		const char *given = strstr(config, "CONFIG_EXTRA_FIRMWARE_DIR=");

		folder = given ? path_from(source, string_of(given)) : "/lib/firmware";
	}
	for_each_in(word, split(string_of(line), " "))
		if (names_file(option, *word) && !same(*word, OWN_KEY) &&
		    access(path_from(folder, *word), R_OK))
			return true;
	return false;
}

const char *without_missing_files(const char *config, const char *source, struct strings *left_out)
{
	struct buf kept = { 0 };

	for_each_in(line, split(config, "\n"))
		if (starts_with(*line, "CONFIG_") && lacks_file(*line, config, source))
			strings_add(left_out, printable(*line));
		else
			buf_printf(&kept, "%s\n", *line);
	return buf_text(&kept);
}
