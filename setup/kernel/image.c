// SPDX-License-Identifier: GPL-2.0-only
/* What can be learnt from a kernel image without booting it. */
#include <elf.h>
#include <sys/utsname.h>

#include "setup/kernel/kernel.h"

#define HEAD_BYTES (64 * KIB)
#define X86_VERSION_POINTER 0x20e /* Documentation/arch/x86/boot.rst */
#define X86_SETUP_START 0x200
#define X86_MAGIC 0x202
#define ARM64_MAGIC 0x38

const char *machine_arch(void)
{
	static struct utsname system;

	uname(&system);
	return system.machine;
}

static char *read_head(const char *path)
{
	char *head = xalloc(HEAD_BYTES + X86_SETUP_START + 1);
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const bool ok = fd >= 0 && read(fd, head, HEAD_BYTES) >= 0;

	if (fd >= 0)
		close(fd);
	return ok ? head : NULL;
}

const char *image_problem(const struct kernel *kernel)
{
	const bool x86 = same(machine_arch(), "x86_64"), arm64 = same(machine_arch(), "aarch64");
	const char *head = read_head(kernel->image);

	if (!head)
		return strerror(errno);
	if (x86 ? starts_with(head + X86_MAGIC, "HdrS") :
		  !arm64 || starts_with(head + ARM64_MAGIC, "ARMd"))
		return NULL;
	/* QEMU also takes a vmlinux with a PVH entry point, and arm64's compressed images. */
	if (starts_with(head, ELFMAG) && ((const Elf64_Ehdr *)head)->e_type == ET_EXEC &&
	    ((const Elf64_Ehdr *)head)->e_phoff &&
	    ((const Elf64_Phdr *)(head + sizeof(Elf64_Ehdr)))->p_vaddr >> 63)
		return NULL;
	if (arm64 && (starts_with(head, "\x1f\x8b") || is_zboot(head, HEAD_BYTES)))
		return NULL;
	return format("it is not a kernel image for %s; give a bzImage, Image or vmlinuz file",
		      machine_arch());
}

const char *image_version(const char *path)
{
	const char *head = read_head(path);
	uint16_t offset;

	if (!head || !starts_with(head + X86_MAGIC, "HdrS"))
		return NULL;
	memcpy(&offset, head + X86_VERSION_POINTER, sizeof(offset));
	return offset && head[X86_SETUP_START + offset] ? head + X86_SETUP_START + offset : NULL;
}

/* Its owner may well rebuild it or its initrd while we are still booting it, so we boot copies. */
void hold_image(struct kernel *kernel)
{
	struct buf bytes = { 0 };

	if (kernel->initrd && !same(kernel->initrd, NO_INITRD)) {
		if (!read_bytes(kernel->initrd, &bytes))
			reject("cannot read %s: %m", kernel->initrd);
		kernel->initrd = path_of_fd(memory_file(bytes.text, bytes.len));
		bytes.len = 0;
	}
	if (!read_bytes(kernel->image, &bytes))
		return;
	if (is_zboot(bytes.text, bytes.len))
		unpack_zboot(kernel->image, &bytes);
	kernel->held = path_of_fd(memory_file(bytes.text, bytes.len));
	xfree(bytes.text);
}

const char *image_id(const struct kernel *kernel)
{
	const unsigned long long hash = kernel->held ?
						hash_file(kernel->held) :
						hash_bytes(kernel->image, strlen(kernel->image));

	return hash_text(format("%llx %s", hash, kernel->append));
}
