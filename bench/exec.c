// SPDX-License-Identifier: GPL-2.0-only
/* The user's own program, given with --exec.  It is run again until the window is over. */
#include "lib/workload.h"

#define OUTPUT_TAIL (1 << 20)

PARAM_OPTION(command, OPTION_EXEC, "a shell command; {tasks}, {size} and {mode} are filled in");
PARAM_OPTION(pick, OPTION_PICK, "a regular expression that finds the figure in its output");
PARAM_OPTION(unit, OPTION_UNIT, "the unit of that figure");
PARAM_OPTION(name, OPTION_NAME, "what tables show in place of the command");
PARAM_OPTION(figures, OPTION_FIGURE, "further figures, each as NAME:UNIT:REGEX");
PARAM_NUMBER(swap_mib, 0, 0, 1 << 24, "the swap that it needs");
PARAM_NUMBER(limit_mib, 0, 0, 1 << 24, "the limit of its memory cgroup; 0 is none");

static char *script;
static struct figure {
	char metric[32], *unit, *pattern;
	double sum;
} further[MAX_FIGURES + 1];

/* Figures are separated by ';'.  A backslash escapes the next character. */
static void parse_figures(void)
{
	const char *c = figures;

	for (struct figure *figure = further; *c && figure < further + MAX_FIGURES; figure++) {
		char *text = map_shared_state(strlen(c) + 1), *to = text;

		for (; *c && *c != ';'; c++)
			*to++ = *c == '\\' && c[1] ? *++c : *c;
		if (*c)
			c++;
		snprintf(figure->metric, sizeof(figure->metric), "figure.%s", strsep(&text, ":"));
		figure->unit = strsep(&text, ":");
		figure->pattern = text;
		if (!text)
			fail("%s is not NAME:UNIT:REGEX; use --figure", figure->metric);
	}
}

static void setup(void)
{
	size_t len;
	FILE *out = open_memstream(&script, &len);

	for (const char *c = command; *c; c++) {
		if (!strncmp(c, "{tasks}", 7))
			fprintf(out, "%u", point.tasks);
		else if (!strncmp(c, "{size}", 6))
			fprintf(out, "%zu", point.size);
		else if (!strncmp(c, "{mode}", 6))
			fputs(point.mode == MODE_THREAD ? "thread" : "process", out);
		else if (fputc(*c, out) != EOF)
			continue;
		c = strchrnul(c, '}');
	}
	fclose(out);
	parse_figures();
}

static char *tail_of(int output, off_t limit)
{
	static char text[OUTPUT_TAIL + 1];

	text[SYS(pread(output, text, MAX(limit, 0), MAX(lseek(output, 0, SEEK_END) - limit, 0)))] =
		'\0';
	return text;
}

/* If the shell is stopped, we raise SIGCONT, which tells the harness to run the trial again. */
static int wait_for_shell(pid_t shell)
{
	for (int status;;) {
		SYS(waitpid(shell, &status, WUNTRACED | WCONTINUED));
		if (WIFEXITED(status) || WIFSIGNALED(status))
			return status;
		raise(SIGCONT);
	}
}

static void cycle(struct worker *w)
{
	static double sum;
	/* Keeping output takes time.  With no figure to pick, only the first run's is kept. */
	const bool picks = *pick || *figures;
	const int output = kept_output();
	const off_t kept = picks ? 0 : SYS(lseek(output, 0, SEEK_END));

	if (picks)
		SYS(ftruncate(output, SYS(lseek(output, 0, SEEK_SET))));

	const uint64_t start = now_ns();

	confine_to_tasks();

	const pid_t child = SYS(fork());

	if (!child) {
		const int null = SYS(open("/dev/null", O_RDWR | O_CLOEXEC));

		SYS(dup2(null, STDIN_FILENO));
		SYS(dup2(picks || !w->ops ? output : null, STDOUT_FILENO));
		SYS(dup2(output, STDERR_FILENO));
		SYS(execl("/bin/sh", "sh", "-c", script, NULL));
	}

	const int status = wait_for_shell(child);

	account(w, "run_time", now_ns() - start, "ns");
	if (status)
		fail("the command ended with %s %d: %s", WIFEXITED(status) ? "status" : "signal",
		     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
		     tail_of(output, MIN(lseek(output, 0, SEEK_END) - kept, 200)));
	if (!picks && w->ops)
		SYS(ftruncate(output, kept));
	op_done(w);

	const char *said = picks ? tail_of(output, OUTPUT_TAIL) : "";

	if (*pick) {
		sum += pick_figure(said, pick, unit);
		own_figure(sum / w->ops, unit);
	}
	for (struct figure *figure = further; figure->pattern; figure++) {
		figure->sum += pick_figure(said, figure->pattern, figure->unit);
		gauge(figure->metric, figure->sum / w->ops, figure->unit);
	}
}

static void declare_needs(struct needs *needs)
{
	/* With hugetlb pages, the size is the pool that the program is given. */
	needs->shared = point.pages == PAGES_HUGETLB ? point.size : 0;
	needs->swap = swap_mib * MIB;
	needs->memory_limit = limit_mib * MIB;
	if (!*command)
		needs->unfit = "has no command; give --exec COMMAND";
	if (strstr(command, "{size}") && !point.size)
		needs->unfit = "the command uses {size}; give --size";
}

WORKLOAD({
	.summary = "your own program, given with --exec",
	.op = "run",
	.tasks = "{tasks}, and with --pin the CPUs allowed",
	.size = "{size} in bytes; with --pages 2M, the pool",
	.version = 1,
	.flags = OWN_TASKS | FOREIGN_PROGRAM | TAKES_HUGETLB,
	.defaults = "pin=none",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
