// SPDX-License-Identifier: GPL-2.0-only
/* A kernel packed inside an EFI program, which kexec and most QEMUs cannot unpack. */
#include <endian.h>

#include "setup/kernel/kernel.h"

/* drivers/firmware/efi/libstub/zboot-header.S */
struct zboot_header {
	char dos_magic[4], magic[4];
	uint32_t offset, size, reserved[2];
	char compression[32];
};

bool is_zboot(const char *head, size_t len)
{
	return len >= sizeof(struct zboot_header) && !memcmp(head, "MZ\0\0zimg", 8);
}

static const char *tool_for(const char *compression)
{
	/* By prefix: some kernels say xzkern and zstd22. */
	static const struct fact tools[] = { { "gzip", "gzip" }, { "zstd", "zstd" },
					     { "xz", "xz" },	 { "lzma", "xz" },
					     { "lz4", "lz4" },	 { "lzo", "lzop" } };

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++)
		if (starts_with(compression, tools[i].key))
			return tools[i].value;
	return NULL;
}

void unpack_zboot(const char *path, struct buf *image)
{
	struct zboot_header header;
	struct buf unpacked;

	memcpy(&header, image->text, sizeof(header));

	const size_t offset = le32toh(header.offset), size = le32toh(header.size);
	const char *compression = copy_text(header.compression, sizeof(header.compression));
	const char *tool = tool_for(compression);

	if (!tool)
		reject("cannot boot %s: its compression, '%s', is unknown; give the Image file",
		       path, printable(compression));
	if (offset > image->len || size > image->len - offset)
		reject("cannot boot %s: it is cut short", path);
	if (!find_program(tool))
		die("cannot unpack %s: %s is not installed", path, tool);
	if (run_child(string_list(tool, "-dc"), &(struct buf){ image->text + offset, size, 0 },
		      &unpacked))
		reject("cannot boot %s: it is damaged, and %s cannot unpack it", path, tool);
	xfree(image->text);
	*image = unpacked;
}
