// SPDX-License-Identifier: GPL-2.0-only
/* On a host: load a kernel and switch to it.  The boot loader's configuration is never touched. */
#include <linux/kexec.h>
#include <sys/reboot.h>

#include "setup/testbed/testbed.h"

static void load_kernel(const char *image, const char *initrd, const char *cmdline)
{
	const int image_fd = open(image, O_RDONLY | O_CLOEXEC);
	const int initrd_fd = *initrd ? open(initrd, O_RDONLY | O_CLOEXEC) : -1;
	struct strings tool = string_list("kexec", "-l", image,
					  format("--command-line=%s", cmdline));
	struct buf output = { 0 };

	if (image_fd < 0 || (*initrd && initrd_fd < 0))
		die("cannot read %s: %m", image_fd < 0 ? image : initrd);
	if (syscall(SYS_kexec_file_load, image_fd, initrd_fd, strlen(cmdline) + 1, cmdline,
		    *initrd ? 0 : KEXEC_FILE_NO_INITRAMFS) == 0)
		return;

	/* kexec-tools can use the older system call. */
	const char *refusal = strerror(errno);

	if (*initrd)
		strings_addf(&tool, "--initrd=%s", initrd);
	if (!find_program("kexec") || run_child(tool, NULL, &output))
		die("cannot load %s (kexec_file_load: %s) %s; install kexec-tools there, or use --boot-command",
		    image, refusal, buf_text(&output));
}

/* Returns at once, so that ssh can end properly; a detached child switches a moment later. */
int kexec_main(const char *image, const char *initrd, const char *cmdline)
{
	if (!exists(format("%s/boot", folder_of(self_program()))))
		reject("__kexec is for `faultline ab --host` alone");
	load_kernel(image, initrd, cmdline);
	signal(SIGHUP, SIG_IGN);
	if (daemon(0, 0))
		die("cannot detach: %m");
	sleep(2);
	if (is_folder("/run/systemd/system"))
		execlp("systemctl", "systemctl", "kexec", NULL);
	/* With no service manager to stop things, at least leave the filesystems clean. */
	sync();
	privileged_write("/proc/sysrq-trigger", "u");
	sleep(1);
	return reboot(RB_KEXEC) ? EXIT_UNMEASURED : EXIT_CLEAN;
}
