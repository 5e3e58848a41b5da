// SPDX-License-Identifier: GPL-2.0-only
/* Loads the plugin, and hands each translated block to the mode that faultline has asked for. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugin/plugin.h"

#define MAX_BLOCK_INSNS 512
/* The versions of QEMU's interface that changed a call; see qemu_api.h. */
#define COPYING_VERSION 3
#define USER_DATA_VERSION 7

int qemu_plugin_version;
struct watch *watch;
atomic_bool window_open, counting;

static const struct mode *mode;
static decoder *decode;
static uint64_t plugin_id;
static int interface_version;
static atomic_bool arming;

__attribute__((constructor)) static void declare_version(void)
{
	const char *digit = getenv(VERSION_VARIABLE);

	qemu_plugin_version = digit ? *digit - '0' : 1;
}

static void take_mark(unsigned int vcpu, void *data)
{
	const enum mark which = (enum mark)(uintptr_t)data;

	if (which == MARK_START) {
		watch->windows++;
		if (mode->start)
			mode->start();
	}
	if (window_open && mode->take_mark)
		mode->take_mark(which);
	if (which == MARK_START || which == MARK_STOP)
		window_open = which == MARK_START;
	if (which <= MARK_STOP)
		counting = window_open && which != MARK_PAUSE;
}

static uint32_t function_at(uint64_t address)
{
	uint32_t low = 0, high = watch->nr_functions;

	while (high - low > 1) {
		const uint32_t middle = (low + high) / 2;

		if (watch->starts[middle] <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static struct insn describe(struct qemu_insn *handle)
{
	const uint64_t address = qemu_plugin_insn_vaddr(handle);
	const size_t size = MIN(qemu_plugin_insn_size(handle), MAX_INSN_BYTES - 1);
	uint8_t bytes[MAX_INSN_BYTES] = { 0 };
	const void *original = qemu_plugin_insn_data(handle, bytes, size);

	if (interface_version < COPYING_VERSION && size)
		memcpy(bytes, original, size);

	const uint32_t symbol = function_at(address);

	return (struct insn){ .handle = handle,
			      .address = address,
			      .size = size,
			      .function = watch->owners[symbol],
			      .is_entry = address == watch->starts[symbol],
			      .kind = decode(bytes) };
}

static void subscribe(void);

static void arm(void)
{
	static const struct mode *const modes[] = { [WATCH_INSTRUCTIONS] = &instructions_mode,
						    [WATCH_SHARING] = &sharing_mode,
						    [WATCH_STALLS] = &stalls_mode };

	mode = modes[watch->mode];
	subscribe();
}

/*
 * Nothing is instrumented until a mode is set, so the boot runs at full speed.  A reset then
 * drops every translation.  There must be only one reset: after it, QEMU 7.2 never unlocks
 * its list of plugins.
 */
static void translate(struct qemu_tb *tb, void *unused)
{
	struct insn insns[MAX_BLOCK_INSNS];
	const struct block block = { tb, insns, MIN(qemu_plugin_tb_n_insns(tb), MAX_BLOCK_INSNS) };

	if (watch->mode && !mode && !atomic_exchange(&arming, true))
		qemu_plugin_reset(plugin_id, arm, NULL);
	if (!mode || !block.n)
		return;
	for (size_t i = 0; i < block.n; i++) {
		insns[i] = describe(qemu_plugin_tb_get_insn(tb, i));
		if (insns[i].kind >= INSN_MARK && !insns[i].function)
			run_before(&insns[i], take_mark, insns[i].kind - INSN_MARK);
	}
	/* QEMU makes an instruction's callbacks in this order. */
	if (mode->follows_paths)
		instrument_entries(&block, mode->follows_paths);
	mode->instrument(&block);
	if (mode->follows_paths)
		instrument_exits(&block);
}

static void translate_with_id(uint64_t id, struct qemu_tb *tb)
{
	translate(tb, NULL);
}

static void subscribe(void)
{
	qemu_plugin_register_vcpu_tb_trans_cb(plugin_id,
					      interface_version < USER_DATA_VERSION ?
						      (versioned_fn *)translate_with_id :
						      (versioned_fn *)translate,
					      NULL);
}

/* The one argument is watch=FILE. */
int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
	const char *equals = argc == 1 ? strchr(argv[0], '=') : NULL;
	const int fd = equals ? open(equals + 1, O_RDWR | O_CLOEXEC) : -1;

	if (fd < 0)
		return 1;
	watch = mmap(NULL, sizeof(*watch), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	decode = decoder_for(info->target);
	if (watch == MAP_FAILED || !decode)
		return 1;
	plugin_id = id;
	interface_version = info->version;
	subscribe();
	return 0;
}
