/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What we use of QEMU's plugin interface; distributions do not package its header.
 * Only main.c calls the functions whose arguments depend on the version.
 */
#ifndef FAULTLINE_QEMU_API_H
#define FAULTLINE_QEMU_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

struct qemu_tb;
struct qemu_insn;
struct qemu_hwaddr;

struct qemu_info {
	const char *target;
	int oldest_version, version;
};

enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3 };

typedef void run_fn(unsigned int vcpu, void *data);
typedef void access_fn(unsigned int vcpu, uint32_t access, uint64_t address, void *data);
typedef void versioned_fn(void);

extern EXPORTED int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);

/* Before version 7 these two have no third argument, and so ignore it. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, versioned_fn *callback, void *data);
void qemu_plugin_reset(uint64_t id, versioned_fn *callback, void *data);
/* Before version 3 it returns the bytes' address; then it copies them. */
const void *qemu_plugin_insn_data(const struct qemu_insn *insn, void *to, size_t len);

size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb, run_fn *before, int registers,
					  void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, run_fn *before, int registers,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, access_fn *after, int registers,
				      int accesses, void *data);
bool qemu_plugin_mem_is_store(uint32_t access);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(uint32_t access, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const struct qemu_hwaddr *hwaddr);

#endif
