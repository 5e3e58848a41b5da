// SPDX-License-Identifier: GPL-2.0-only
/* What init has to do in a QEMU guest before anything can be measured. */
#include <linux/random.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <termios.h>

#include "setup/testbed/qemu.h"

#define SEED_BYTES 64
#define VIRTIO_PORTS "/sys/class/virtio-ports"
#define PORT_SECONDS 30

bool is_guest_init(void)
{
	return getpid() == 1 && exists(GUEST_FOLDER "/plan.csv");
}

static void mount_new(const char *type, const char *folder, const char *options)
{
	make_folders(folder);
	mount(type, folder, type, 0, options);
}

/* Only the DIMM's blocks start offline. */
static void name_dimm(void)
{
	for_each_in(name, list_folder("/sys/devices/system/memory")) {
		const char *block = format("/sys/devices/system/memory/%s", *name);
		const char *state = read_line(format("%s/state", block));

		if (state && same(state, "offline") && symlink(block, GUEST_DIMM) == 0)
			return;
	}
}

/* ENODEV: the module is for a CPU feature that we lack.  EEXIST: two others both need it. */
static void load_modules(void)
{
	for_each_in(name, list_folder(GUEST_MODULES)) {
		const char *path = format(GUEST_MODULES "/%s", *name);
		const int fd = open(path, O_RDONLY | O_CLOEXEC);
		const char *parameters = module_parameters(text_after(*name, "-"));

		/* The agent reports a bad value, in the kernel's words. */
		if (syscall(SYS_finit_module, fd, parameters, 0) && errno != ENODEV &&
		    errno != EEXIST && !(*parameters && (errno == EINVAL || errno == ERANGE)))
			die("cannot load the module %s: %m", text_after(*name, "-"));
		close(fd);
		unlink(path);
	}
}

/*
 * An emulated CPU gives no entropy.  Until the pool is seeded, the kernel hashes it anew for
 * each random number, and it takes one for every object of a new slab.  A guest has no secrets.
 */
static void seed_random_pool(void)
{
	struct rand_pool_info *seed = xalloc(sizeof(*seed) + SEED_BYTES);
	const int fd = open("/dev/random", O_WRONLY | O_CLOEXEC);

	*seed = (struct rand_pool_info){ SEED_BYTES * CHAR_BIT, SEED_BYTES };
	if (fd < 0 || ioctl(fd, RNDADDENTROPY, seed))
		die("cannot seed the random pool: %m");
	close(fd);
}

static void start_late_cpus(void)
{
	const char *cmdline = read_file("/proc/cmdline"), *folder = "/sys/devices/system/cpu";

	if (!cmdline || !strstr(cmdline, LATE_CPUS))
		return;

	/* A new CPU calibrates its delay loop by the tick, which an idle first CPU would stop. */
	const pid_t spinner = fork();

	if (!spinner)
		for (;;)
			;
	for_each_in(name, list_folder(folder)) {
		const char *online = format("%s/%s/online", folder, *name);

		if (read_number(online) == 0 && !privileged_write(online, "1"))
			die("cannot start %s: %m", *name);
	}
	if (spinner > 0 && kill(spinner, SIGKILL) == 0)
		wait_child(spinner);
}

/* The kernel ends its lines with "\r\n".  Programs must not, so the host can tell them apart. */
static void keep_carriage_returns_off_console(void)
{
	struct termios console;

	if (tcgetattr(STDERR_FILENO, &console))
		return;
	console.c_oflag = OPOST | OCRNL;
	tcsetattr(STDERR_FILENO, TCSANOW, &console);
}

static int open_serial_port(void)
{
	const char *port = exists("/proc/self") ? qemu_arch()->results_port : "/proc";
	const int fd = open(port, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct termios raw;

	if (fd < 0 || tcgetattr(fd, &raw))
		die("cannot use %s: the kernel needs CONFIG_PROC_FS, CONFIG_DEVTMPFS and CONFIG_SERIAL_8250 built in",
		    port);
	cfmakeraw(&raw);
	raw.c_cc[VMIN] = 0; /* reads do not wait */
	cfsetspeed(&raw, B115200);
	tcsetattr(fd, TCSANOW, &raw);
	return fd;
}

/* The driver adds it in the background. */
static int open_virtio_port(void)
{
	const double deadline = now_seconds() + PORT_SECONDS;

	for (; exists(VIRTIO_PORTS) && now_seconds() < deadline; usleep(10000)) {
		for_each_in(name, list_folder(VIRTIO_PORTS)) {
			const int fd = open(format("/dev/%s", *name), O_RDWR | O_CLOEXEC);

			if (fd >= 0)
				return fd;
		}
	}
	die("this QEMU has only a virtio port for the results, so the kernel needs CONFIG_VIRTIO_PCI and CONFIG_VIRTIO_CONSOLE; build them in, or give --kernel a package that has its modules");
}

int prepare_guest(void)
{
	const char *cwd = read_file(GUEST_FOLDER "/cwd");

	keep_carriage_returns_off_console();
	mount_new("proc", "/proc", NULL);
	mount_new("sysfs", "/sys", NULL);
	mount_new("debugfs", "/sys/kernel/debug", NULL);
	mount_new("devtmpfs", "/dev", NULL);
	mount_new("tmpfs", GUEST_SCRATCH, "size=100%");
	mount_new("cgroup2", "/sys/fs/cgroup", NULL);
	privileged_write("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	load_modules();
	name_dimm();
	make_folders("/tmp");
	setenv("TMPDIR", GUEST_SCRATCH, 1);
	setenv("PATH", read_file(GUEST_FOLDER "/path"), 1);
	if (!make_folders(cwd) || chdir(cwd))
		say("Cannot enter %s: %m", cwd);

	const int fd = exists(GUEST_VIRTIO_PORT) ? open_virtio_port() : open_serial_port();

	seed_random_pool(); /* which patches the kernel's text, so before the other CPUs run it */
	start_late_cpus();
	return fd;
}

/* One run of any of these timers would add 0.1% to a window's count. */
void stop_periodic_work(void)
{
	privileged_write("/proc/sys/vm/stat_interval", "3600");
	privileged_write("/proc/sys/vm/compaction_proactiveness", "0");
	privileged_write("/proc/sys/kernel/soft_watchdog", "0");
}
