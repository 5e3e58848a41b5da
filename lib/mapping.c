// SPDX-License-Identifier: GPL-2.0-only
/* Mappings and files with the page size and alignment that the point asks for. */
#include <linux/mount.h>

#include "lib/internal.h"

#define HUGE_SIZE_SHIFT 26 /* MAP_HUGE_SHIFT and MFD_HUGE_SHIFT, which older headers lack */

size_t pmd_size;

static int huge_size_flag(void)
{
	return (int)((unsigned int)__builtin_ctzl(point.huge_size) << HUGE_SIZE_SHIFT);
}

/* On ppc64le a table of PTEs is smaller than a page, so only the kernel knows. */
size_t page_table_span(void)
{
	if (!pmd_size)
		pmd_size = MAX(read_number(THP_FOLDER "/hpage_pmd_size"), 0);
	if (!pmd_size) /* a kernel without THP */
		pmd_size = base_page * (base_page / sizeof(uint64_t));
	return pmd_size;
}

/* With 64K pages arm64 turns sharing off, and ppc64le never has it. */
bool can_share_tables(void)
{
	return base_page < 64 * KIB;
}

size_t pmd_table_span(void)
{
	return page_table_span() * (base_page / sizeof(uint64_t));
}

static char *reserve(size_t len, size_t alignment, size_t skew)
{
	const size_t room = len + alignment + skew;
	char *start = SYS(
		mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
	const size_t head = -(uintptr_t)start % alignment + skew;

	if (head)
		SYS(munmap(start, head));
	SYS(munmap(start + head + len, room - head - len));
	return start + head;
}

void *reserve_aligned(size_t len, size_t alignment)
{
	return reserve(len, alignment, common_params().alignment == ALIGN_OFF ? page_step() : 0);
}

/* In the default case this is one mmap() and nothing else. */
void *map_file(int fd, size_t len, int prot, int flags)
{
	void *start = NULL;

	if (common_params().alignment != ALIGN_ANY || point.pages == PAGES_THP) {
		start = reserve_aligned(len, MAX(page_table_span(), point.huge_size));
		flags |= MAP_FIXED;
	}
	start = SYS(mmap(start, len, prot, flags, fd, 0));
	if (point.pages == PAGES_THP)
		SYS(madvise(start, len, MADV_HUGEPAGE));
	return start;
}

int anonymous_flags(void)
{
	return MAP_ANONYMOUS | (point.pages == PAGES_HUGETLB ? MAP_HUGETLB | huge_size_flag() : 0);
}

void *map_anonymous(size_t len, int flags)
{
	return map_file(-1, len, PROT_READ | PROT_WRITE, flags | anonymous_flags());
}

void *map_shared_state(size_t len)
{
	return SYS(mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

/* The mount is never attached to a folder, so it goes with the trial, however that ends. */
int open_on_new_mount(const char *type, const char *const *options)
{
	const long context = syscall(SYS_fsopen, type, 0);

	if (context < 0)
		skip("cannot mount %s: %m; it needs root and Linux 5.2", type);
	for (; options && *options; options += 2)
		SYS(syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, options[0], options[1], 0));
	SYS(syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0));

	const int root = (int)SYS(syscall(SYS_fsmount, context, 0, 0));

	return SYS(openat(root, "file", O_CREAT | O_RDWR, 0600));
}

static int open_unlinked(void)
{
	/* Without size=0, a tmpfs may take only half of the memory. */
	static const char *const huge_tmpfs[] = { "huge", "always", "size", "0", NULL };
	char path[PATH_MAX + 32];

	if (common_params().files == FILES_HUGE_TMPFS)
		return open_on_new_mount("tmpfs", huge_tmpfs);
	if (common_params().files == FILES_SHMEM)
		return SYS(memfd_create("faultline", 0));

	int fd = open(shm->folder, O_TMPFILE | O_RDWR, 0600);

	if (fd >= 0)
		return fd;
	snprintf(path, sizeof(path), "%s/faultline.XXXXXX", shm->folder);
	fd = SYS(mkstemp(path));
	SYS(unlink(path));
	return fd;
}

int open_sparse_file(size_t len)
{
	const int fd = point.pages == PAGES_HUGETLB ?
			       SYS(memfd_create("faultline", MFD_HUGETLB | huge_size_flag())) :
			       open_unlinked();

	SYS(ftruncate(fd, (off_t)len));
	return fd;
}

/*
 * A folio is no larger than the write that made it, so the point's pages set the writes'
 * size.  It syncs as it goes, because reclaim under cgroup v1 does not wait for dirty pages.
 */
int open_filled_file(size_t len)
{
	const size_t span = page_table_span();
	const size_t chunk = point.pages == PAGES_BASE ? base_page : MIN(span, MAX(len, 1));
	char *ones = memset(map_shared_state(chunk), 1, chunk);
	const int fd = open_sparse_file(0);

	for (size_t at = 0; at < len;) {
		at += SYS(write(fd, ones, MIN(chunk, len - at)));
		if (at % span == 0 || at == len)
			SYS(fdatasync(fd));
	}
	SYS(munmap(ones, chunk));
	return fd;
}

/* Workers call this, so it cannot use util/'s allocator, which is not thread-safe. */
long number_in_file(const char *path, const char *key)
{
	const int fd = SYS(open(path, O_RDONLY));
	char text[16 * KIB];
	size_t len = 0;

	for (ssize_t more; (more = SYS(read(fd, text + len, sizeof(text) - 1 - len)));)
		len += more;
	text[len] = '\0';
	close(fd);
	return strtol(text_after(text, key) ?: "0", NULL, 10);
}

long huge_pool_count(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), POOL_FOLDER "/%s", point.huge_size / KIB, name);
	return number_in_file(path, "");
}

const char *trial_cgroup(void)
{
	return shm->cgroup;
}

long faults_so_far(void)
{
	struct rusage usage;

	SYS(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_minflt + usage.ru_majflt;
}

long count_mappings(void)
{
	const int fd = SYS(open("/proc/self/maps", O_RDONLY));
	char chunk[4096];
	long lines = 0;

	for (ssize_t len; (len = SYS(read(fd, chunk, sizeof(chunk))));)
		while (len--)
			if (chunk[len] == '\n')
				lines++;
	close(fd);
	return lines;
}
