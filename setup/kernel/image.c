// SPDX-License-Identifier: GPL-2.0-only
/* What can be learnt from a kernel image without booting it. */
#include <elf.h>
#include <sys/utsname.h>

#include "setup/kernel/kernel.h"

#define HEAD_BYTES (64 * KIB)
#define X86_VERSION_POINTER 0x20e /* Documentation/arch/x86/boot.rst */
#define X86_SETUP_START 0x200
#define X86_MAGIC 0x202
#define X86_SETUP_SECTORS 0x1f1
#define X86_PAYLOAD 0x248 /* its offset and length */
#define SECTOR_BYTES 512
#define CONFIG_MARK "IKCFG_ST" /* kernel/configs.c */
#define ARM64_MAGIC 0x38

const char *machine_arch(void)
{
	static struct utsname system;

	uname(&system);
	return system.machine;
}

const char *built_image(void)
{
	return same(machine_arch(), "aarch64") ? "arch/arm64/boot/Image" : "arch/x86/boot/bzImage";
}

static char *read_head(const char *path)
{
	return read_start(path, HEAD_BYTES + X86_SETUP_START);
}

static bool is_bzimage(const char *head)
{
	return starts_with(head + X86_MAGIC, "HdrS");
}

/* An executable whose first segment is in the kernel's half of the address space. */
static bool is_vmlinux(const char *head)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)head;
	const Elf64_Phdr *segment = (const Elf64_Phdr *)(header + 1);

	return starts_with(head, ELFMAG) && header->e_type == ET_EXEC && header->e_phoff &&
	       segment->p_vaddr >> 63;
}

const char *image_problem(const char *path)
{
	const bool x86 = same(machine_arch(), "x86_64"), arm64 = same(machine_arch(), "aarch64");
	const char *head = read_head(path);

	if (!head)
		return strerror(errno);
	if (!x86 && !arm64) /* we know no other format */
		return NULL;
	if (x86 ? is_bzimage(head) : starts_with(head + ARM64_MAGIC, "ARMd"))
		return NULL;
	/* QEMU also takes a vmlinux with a PVH entry point, and arm64's compressed images. */
	if (is_vmlinux(head) ||
	    (arm64 && (starts_with(head, "\x1f\x8b") || is_zboot(head, HEAD_BYTES))))
		return NULL;
	return format(
		"it is not a kernel image for %s; give a bzImage, Image or vmlinuz file, a .deb, an .rpm or a build folder",
		machine_arch());
}

const char *image_version(const char *path)
{
	const char *head = read_head(path);
	uint16_t offset;

	if (!head || !is_bzimage(head))
		return NULL;
	memcpy(&offset, head + X86_VERSION_POINTER, sizeof(offset));
	return offset && head[X86_SETUP_START + offset] ? head + X86_SETUP_START + offset : NULL;
}

static struct buf payload_of(struct buf image)
{
	uint32_t payload[2];

	if (image.len < X86_PAYLOAD + sizeof(payload) || !is_bzimage(image.text))
		return image;
	memcpy(payload, image.text + X86_PAYLOAD, sizeof(payload));

	const size_t sectors = 1 + (unsigned char)image.text[X86_SETUP_SECTORS];
	const size_t start = MIN(sectors * SECTOR_BYTES + payload[0], image.len);

	return (struct buf){ image.text + start, MIN(payload[1], image.len - start), 0 };
}

/* The tool may object to the length after the kernel, but has unpacked it all by then. */
const char *unpack_image(const char *path, struct buf *kernel)
{
	if (!read_bytes(path, kernel))
		die("cannot read %s: %m", path);
	*kernel = payload_of(*kernel);
	return decompress(kernel);
}

static const char *find_config(const char *path)
{
	struct buf image = { 0 };

	unpack_image(path, &image);

	const char *mark = memmem(image.text, image.len, CONFIG_MARK, strlen(CONFIG_MARK));

	if (!mark)
		return NULL;
	mark += strlen(CONFIG_MARK);

	const int packed = memory_file(mark, image.text + image.len - mark);
	const char *config = read_gzip(path_of_fd(packed), MAX_CONFIG_BYTES).text;

	close(packed);
	return text_after(config, "CONFIG_") ? config : NULL;
}

const char *embedded_config(const char *path)
{
	struct pool *unpacked = pool_new();
	const char *found = in_pool(unpacked, find_config(path));
	const char *config = found ? xstrdup(found) : NULL;

	pool_clear(unpacked);
	return config;
}
