// SPDX-License-Identifier: GPL-2.0-only
/* Compressed kernels and modules, each unpacked by the program that the kernel's build used. */
#include <endian.h>

#include "setup/kernel/kernel.h"

static const struct compression {
	const char *name, *magic, *tool;
} compressions[] = {
	{ "gzip", "\x1f\x8b", "gzip" },	      { "zstd", "\x28\xb5\x2f\xfd", "zstd" },
	{ "xz", "\3757zXZ", "xz" },	      { "lzma", "\x5d", "xz" },
	{ "lz4", "\x02\x21\x4c\x18", "lz4" }, { "lzo", "\x89LZO", "lzop" },
	{ "bzip2", "BZh", "bzip2" },
};

static const char *run_tool(const char *tool, struct buf packed, struct buf *unpacked)
{
	if (!find_program(tool))
		return format("%s is not installed", tool);

	const struct child_io io = { memory_file(packed.text, packed.len), memory_file("", 0),
				     memory_file("", 0), NULL };
	const int status = wait_child(start_child(in_c_locale(string_list(tool, "-dc")), io));
	const char *cause = machine_failure(status, close_memory_file(io.err).text, NULL);

	close(io.in);
	*unpacked = close_memory_file(io.out);
	if (cause)
		die("this machine stopped %s from unpacking a kernel or module: %.500s", tool,
		    cause);
	return status ? format("it is damaged, and %s cannot unpack it", tool) : NULL;
}

const char *decompress(struct buf *bytes)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++)
		if (starts_with(buf_text(bytes), compressions[i].magic))
			return run_tool(compressions[i].tool, *bytes, bytes);
	return NULL;
}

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

/* Only the start of the name counts, since some kernels say "xzkern" and "zstd22". */
static const char *tool_for(const char *compression)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++)
		if (starts_with(compression, compressions[i].name))
			return compressions[i].tool;
	return NULL;
}

/* An EFI program with a compressed kernel inside.  kexec and most QEMUs cannot unpack it. */
void unpack_zboot(const char *path, struct buf *image)
{
	struct zboot_header header;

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

	const char *problem = run_tool(tool, (struct buf){ image->text + offset, size, 0 }, image);

	if (problem)
		reject("cannot boot %s: %s", path, problem);
}
