// SPDX-License-Identifier: GPL-2.0-only
/* Whether a word, by its form alone, may say whose machine this is. */
#include <arpa/inet.h>

#include "harness/privacy/privacy.h"

#define FIRST_UNLIKE_RELEASE 10 /* 2.6.32.5-1 is a kernel, and 10.1.2.3-9 a range */
#define HEX "0123456789abcdefABCDEF"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* In the pattern, x is a hexadecimal digit, and - a hyphen or a colon. */
static bool holds_pattern(const char *word, const char *pattern)
{
	for (size_t left = strlen(word); left >= strlen(pattern); word++, left--) {
		size_t i = 0;

		while (pattern[i] &&
		       (pattern[i] == 'x' ? !!strchr(HEX, word[i]) : !!strchr("-:", word[i])))
			i++;
		if (!pattern[i])
			return true;
	}
	return false;
}

/* As in "10.1.2.3-10.1.2.9", "10.9.8.7#53" or "ip-10-9-8-7", but not "5.15.153.1-microsoft". */
static bool holds_ipv4(const char *word)
{
	const char *text = starts_with(word, "ip-") ? replace_all(word + strlen("ip-"), "-", ".") :
						      word;
	const struct strings parts = split(text_before(text, "#-"), ".");
	const char *rest = strchrnul(text, '-');
	struct in_addr address;

	return parts.n >= 4 && (!*rest || !rest[1 + strspn(rest + 1, "0123456789.")]) &&
	       inet_pton(AF_INET, join((struct strings){ .at = parts.at, .n = 4 }, "."),
			 &address) == 1 &&
	       (!*rest || strtol(text, NULL, 10) >= FIRST_UNLIKE_RELEASE);
}

bool is_address(const char *word)
{
	const char *bare = text_before(word, "%/"); /* a zone, or a prefix's length */
	struct in6_addr address;

	return holds_ipv4(bare) || (strlen(bare) > 3 && inet_pton(AF_INET6, bare, &address) == 1) ||
	       holds_pattern(word, "xx-xx-xx-xx-xx-xx") ||
	       holds_pattern(word, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") ||
	       ((starts_with(word, "enx") || starts_with(word, "wlx")) &&
		strspn(word + 3, HEX) == 12);
}

bool is_domain(const char *word, bool any_suffix)
{
	static const char extensions[] =
		" bin bz cc cfg conf cpp csv go gp gz html img js json ko log md mk out pl png py rb rs service sh so svg tar txt xz zst ";
	static const char suffixes[] =
		" app arpa biz cloud com corp dev edu example gov home info int internal intranet invalid lan local localdomain mil net org private site systems tech xyz ";
	const char *dot = strrchr(word, '.');

	if (!dot || dot == word || word[strspn(word, LETTERS "0123456789.-_*")] ||
	    dot[1 + strspn(dot + 1, LETTERS)] || starts_with(word, "profile.") ||
	    strstr(word, ".."))
		return false;
	if (is_listed(extensions, dot + 1))
		return is_domain(copy_text(word, dot - word), any_suffix);
	/*
	 * An unknown suffix counts if it has two letters or follows two labels, but not in a
	 * version.
	 */
	return is_listed(suffixes, dot + 1) ||
	       (any_suffix && !strchr(word, '_') && strcspn(word, LETTERS) < strcspn(word, ".") &&
		strlen(dot + 1) >= 2 && (strlen(dot + 1) == 2 || strchr(word, '.') < dot));
}

/* In a log or a command.  They name disks, hosts and networks. */
bool has_private_value(const char *option)
{
	return starts_with(option, "rd.") ||
	       is_listed(
		       " root resume nfsroot nfsaddrs ip host hostname nis-domain netconsole cryptdevice ostree UUID PARTUUID LABEL PARTLABEL BOOTIF ds url systemd.machine_id systemd.hostname ",
		       option);
}

/* The same on every machine, and needed to repeat a test. */
bool is_public_path(const char *path)
{
	const char *folder = copy_text(path, strrchr(path, '/') + 1 - path);

	return is_listed(" /tmp /tmp/ /var/tmp /dev/shm /scratch /init /op ", path) ||
	       !path[strspn(path, "/.")] ||
	       matches_any(path, "/TASK /IRQ /NMI /SOFTIRQ /EOI /#DF") ||
	       (*path == '/' && !strchr(path + 1, '/') && seconds_per(path + 1)) ||
	       is_listed(" ./ /dev/ /bin/ /sbin/ /usr/bin/ /usr/sbin/ /boot/ ", folder) ||
	       starts_with(path, "/vmlinuz") || starts_with(path, "/proc/") ||
	       starts_with(path, "/sys/kernel/") || starts_with(path, "/sys/devices/system/");
}

/* Of a file in a kernel's tree, as a warning names it: the part within the tree.  Or NULL. */
const char *within_kernel_tree(const char *path)
{
	if (!ends_with(path, ".c") && !ends_with(path, ".h") && !ends_with(path, ".S"))
		return NULL;

	const char *tail = NULL;

	/* The last, since the tree itself may lie below a folder called kernel. */
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		if (is_listed(" arch block drivers fs include kernel lib mm net ",
			      text_before(slash + 1, "/")) &&
		    !(starts_with(slash, "/lib/") && strchr(slash + strlen("/lib/"), '/')) &&
		    !(tail && starts_with(tail, "arch/")))
			tail = slash + 1;
	return tail;
}
