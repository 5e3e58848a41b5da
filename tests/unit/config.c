// SPDX-License-Identifier: GPL-2.0-only
/* Which of a config's options name a missing file.  /proc/sys stands in for the tree. */
#include "setup/kernel/kernel.h"
#include "tests/unit/check.h"

static bool is_kept(const char *config)
{
	struct strings left_out = { 0 };

	return same(without_missing_files(config, "/proc/sys", &left_out), config);
}

static void an_option_that_names_a_missing_file_is_left_out(void **state)
{
	assert_false(is_kept("CONFIG_EFI_SBAT_FILE=\"kernel.sbat\"\n"));
	assert_false(is_kept("CONFIG_SYSTEM_TRUSTED_KEYS=\"certs/rhel.pem\"\n"));
	assert_false(is_kept("CONFIG_MODULE_SIG_KEY=\"pkcs11:token=distribution\"\n"));
	assert_false(is_kept("CONFIG_SYSTEM_BLACKLIST_HASH_LIST=\"/no/such/hashes\"\n"));
	assert_false(is_kept("CONFIG_INITRAMFS_SOURCE=\"vm rootfs\"\n"));
	assert_false(is_kept("CONFIG_EXTRA_FIRMWARE=\"no-such.bin\"\n"));
	assert_false(is_kept("CONFIG_ADDED_LATER=\"redhat/table\"\n"));
	assert_false(is_kept("CONFIG_ADDED_LATER=\"table.bin\"\n"));
}

static void files_that_are_there_and_other_strings_are_kept(void **state)
{
	assert_true(is_kept(
		"CONFIG_EFI_SBAT_FILE=\"vm/swappiness\"\nCONFIG_SYSTEM_TRUSTED_KEYS=\"\"\n"));
	assert_true(is_kept("CONFIG_BOOT_CONFIG_EMBED_FILE=\"/proc/version\"\n"));
	assert_true(is_kept(
		"CONFIG_EXTRA_FIRMWARE=\"swappiness\"\nCONFIG_EXTRA_FIRMWARE_DIR=\"vm\"\n"));
	assert_true(is_kept("CONFIG_MODULE_SIG_KEY=\"certs/signing_key.pem\"\n"));
	assert_true(is_kept("CONFIG_MODPROBE_PATH=\"/no/such/modprobe\"\n"));
	assert_true(is_kept(
		"CONFIG_CMDLINE=\"root=/dev/sda1 rd.break\"\nCONFIG_LSM=\"yama,selinux\"\n"));
	assert_true(
		is_kept("CONFIG_LOCALVERSION=\"1.fc\"\nCONFIG_DEFAULT_HOSTNAME=\"a.example\"\n"));
	assert_true(is_kept("CONFIG_NFS_V4_1_IMPLEMENTATION_ID_DOMAIN=\"kernel.org\"\n"));
	assert_true(is_kept("CONFIG_KEYS=y\n# CONFIG_PROC_VMCORE_FILE is not set\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_option_that_names_a_missing_file_is_left_out),
		cmocka_unit_test(files_that_are_there_and_other_strings_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
