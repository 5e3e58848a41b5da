// SPDX-License-Identifier: GPL-2.0-only
/* page_fault1's work with no harness and no counter: the baseline for the harness's share. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/compiler.h"

#define SIZE (128 * MIB)

int main(void)
{
	const size_t step = sysconf(_SC_PAGESIZE);
	uint64_t start = 0;

	for (int cycle = 0; cycle < 2; cycle++) {
		start = now_ns();

		volatile char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (memory == MAP_FAILED)
			return 1;
		for (size_t at = 0; at < SIZE; at += step)
			memory[at] = 1;
		munmap((char *)memory, SIZE);
	}
	printf("each: %.3f ns\n", (double)(now_ns() - start) * step / SIZE);
	return 0;
}
