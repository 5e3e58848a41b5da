/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory, errors, text, files and child processes, for every layer but the workloads. */
#ifndef FAULTLINE_UTIL_H
#define FAULTLINE_UTIL_H

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/compiler.h"
#include "util/marks.h"

/* For qsort(). */
#define CMP(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * alloc.c: every allocation belongs to a pool, and is freed with it, so helpers can return
 * strings freely.  The pool is process_pool, except inside with_pool() or in_pool().  A
 * structure that keeps memory between calls has a pool of its own, and enters it to
 * allocate.  Then it does not matter which pool its caller is in.
 */
struct pool;

extern struct pool *const process_pool;
struct pool *pool_new(void);	    /* owned by the current pool */
void pool_clear(struct pool *pool); /* frees all that it owns */
struct pool *pool_enter(struct pool *pool);
void pool_leave(struct pool *const *outer);

#define POOL_GUARD __attribute__((cleanup(pool_leave), unused))
#define with_pool(owner) WITH_POOL(owner, CONCAT(outer_, __COUNTER__), CONCAT(once_, __COUNTER__))
#define WITH_POOL(owner, outer, once) \
	for (struct pool *outer POOL_GUARD = pool_enter(owner), *once = outer; once; once = NULL)

#define in_pool(owner, expression)                                  \
	({                                                          \
		struct pool *outer_ POOL_GUARD = pool_enter(owner); \
		expression;                                         \
	})

/* Frees all that the statement allocates.  It may still grow a buffer or list that is not empty. */
#define with_temporaries(statement)                         \
	do {                                                \
		struct pool *const temporary_ = pool_new(); \
                                                            \
		in_pool(temporary_, statement);             \
		pool_clear(temporary_);                     \
	} while (0)

void *xalloc(size_t size) __attribute__((returns_nonnull));		 /* zeroed */
void *xrealloc(void *old, size_t size) __attribute__((returns_nonnull)); /* keeps its owner */
void *shared_memory(size_t size); /* zeroed, never freed, and shared with children */
void xfree(void *memory);
void *grow_array(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

#define DEFINE_LIST(name, type) \
	struct name {           \
		type *at;       \
		size_t n;       \
	}
#define LIST(type) DEFINE_LIST(, type)
/* Appends a zeroed item and yields its address, which the next push may move. */
#define push(list)                                                            \
	((list)->at = grow_array((list)->at, (list)->n, sizeof(*(list)->at)), \
	 &(list)->at[(list)->n++])
/* The list's item for an index from map_intern().  A new index appends one. */
#define item_for(list, index)                                           \
	({                                                              \
		const size_t index_ = (index);                          \
		index_ >= (list)->n ? push(list) : &(list)->at[index_]; \
	})
#define for_each(item, list) \
	for (__auto_type item = (list)->at; (list)->n && item < (list)->at + (list)->n; item++)
/* The same, over a list that a call returns. */
#define for_each_in(item, call)                                                  \
	for (__auto_type item##_list = (call); item##_list.n; item##_list.n = 0) \
		for_each(item, &item##_list)
#define push_all(list, from)      \
	for_each_in(pushed, from) \
	*push(list) = *pushed
#define sort_list(list, compare) \
	((list)->n ? qsort((list)->at, (list)->n, sizeof(*(list)->at), compare) : (void)0)

/* error.c */
enum exit_status { EXIT_CLEAN, EXIT_FINDING, EXIT_USAGE, EXIT_UNMEASURED };

extern jmp_buf *die_trap; /* if set, exit_with() jumps there and prints nothing */
extern char die_message[2048];
extern int die_status;			  /* if set, it replaces any status */
extern volatile sig_atomic_t interrupted; /* the signal's number */

_Noreturn void exit_with(enum exit_status status, const char *fmt, ...) PRINTF_LIKE(2, 3);
#define die(...) exit_with(EXIT_UNMEASURED, __VA_ARGS__)
#define reject(...) exit_with(EXIT_USAGE, __VA_ARGS__) /* bad usage or input */
void catch_interrupts(void);

/* text.c */
struct buf {
	char *text;
	size_t len, room;
};

DEFINE_LIST(strings, const char *);

void say_line(const char *text); /* on standard error */
/* Replaces a terminal's last line.  Without a terminal it is printed only if `logged`. */
void show_status(const char *text, bool logged);
#define say(...) say_line(format(__VA_ARGS__))
void buf_add(struct buf *buf, const void *data, size_t len);
char *buf_printf(struct buf *buf, const char *fmt, ...) PRINTF_LIKE(2, 3); /* returns its text */
void buf_item(struct buf *buf, const char *separator, const char *item);   /* skips an empty item */
#define buf_itemf(buf, separator, ...) buf_item(buf, separator, format(__VA_ARGS__))
const char *buf_text(const struct buf *buf);
#define format(...) buf_printf(&(struct buf){ 0 }, __VA_ARGS__)
#define format_if(condition, ...) ((condition) ? format(__VA_ARGS__) : "")
char *copy_text(const char *text, size_t len);
char *xstrdup(const char *text);
char *lower_case(const char *text);
char *text_before(const char *text, const char *stops);	    /* up to the first of `stops` */
const char *text_after(const char *text, const char *mark); /* the first `mark`; or NULL */
char *trim(char *text);
struct strings copy_strings(const char *const *texts); /* up to a NULL */
#define string_list(...) copy_strings((const char *const[]){ __VA_ARGS__, NULL })
#define strings_add_all(list, ...) push_all(list, string_list(__VA_ARGS__))
void strings_add(struct strings *list, const char *text);
#define strings_addf(list, ...) strings_add(list, format(__VA_ARGS__))
bool strings_add_new(struct strings *list, const char *text); /* false if it was there */
int strings_find(struct strings list, const char *text);
struct strings split(const char *text, const char *separators); /* no empty pieces; NULL has none */
char *join(struct strings list, const char *separator);
const char *escape_item(const char *text);	   /* for a list that split_items() reads */
struct strings split_items(const char *text);	   /* at each ; that is not escaped */
struct strings split_cmdline(const char *cmdline); /* as the kernel does: quotes keep spaces */
bool starts_with(const char *text, const char *prefix);
const char *skip_prefix(const char *text, const char *prefix);		/* if it is there */
bool starts_with_one_of(const char *text, const char *const *prefixes); /* up to a NULL */
#define starts_with_any(text, ...) \
	starts_with_one_of(text, (const char *const[]){ __VA_ARGS__, NULL })
bool ends_with(const char *text, const char *suffix);
bool contains_one_of(const char *text, const char *const *needles); /* up to a NULL */
#define contains_any(text, ...) contains_one_of(text, (const char *const[]){ __VA_ARGS__, NULL })
bool matches_any(const char *text, const char *patterns); /* globs, such as "*.c *.h" */
bool is_listed(const char *list, const char *word);	  /* list: " one two "; ignores case */
char *replace_pairs(const char *text, const char *const *pairs); /* from, to, from, to, ... NULL */
#define replace_all(text, ...) replace_pairs(text, (const char *const[]){ __VA_ARGS__, NULL })
const char *shell_quote(const char *text);
size_t character_length(const char *text); /* of the printable UTF-8 character there, or 0 */
char *printable(const char *text);	   /* valid UTF-8 on one line, without control characters */
const char *skip_escape(const char *at);   /* steps over a terminal's escape sequence */
const char *shortened(const char *text, size_t width);
char *file_name_for(const char *text);

static inline bool same(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

#define DIGITS "0123456789"
#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf" /* some locales put it between thousands */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool is_digit(char c)
{
	return isdigit((unsigned char)c);
}

static inline bool is_letter(char c)
{
	return isalpha((unsigned char)c);
}

/* Unlike strchr(), this is false for '\0'. */
static inline bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static inline size_t count_digits(const char *text)
{
	return strspn(text, DIGITS);
}

/* hash.c */
uint64_t hash_bytes(const void *data, size_t len);
const char *hash_text(const char *text);
uint64_t hash_file(const char *path); /* 0 if it cannot be read */

/* quantity.c */
bool parse_count(const char *text, long *count);
bool parse_real(const char *text, double *value);
bool parse_size(const char *text, size_t *bytes); /* 4632K, 1.2T; at most MAX_SIZE */
const char *format_size(size_t bytes);		  /* exact, for parse_size() */
const char *format_bytes(double bytes);		  /* rounded, for people */
const char *format_seconds(double seconds);
const char *plural(size_t count, const char *noun); /* "1 boot", "2 boots" */
double seconds_per(const char *unit);	/* 0 unless it is a time, or a time per something */
double bytes_per(const char *unit);	/* 0 unless it is a size, or a size per something */
bool is_size(const char *unit);		/* kB or bytes/op; but not MB/s */
bool is_time_or_rate(const char *unit); /* as a user's program may give it: ms, MB/s */
#define MAX_SIZE (1ULL << 56)

/* reading.c.  A scan returns the end of what it read, or NULL.  A comma is a decimal mark. */
struct reading {
	double value, step; /* step: what its last digit is worth; 0 if it is exact */
};

double last_place(const char *number, char decimal_mark); /* 0.01 for "2.50" */
const char *scan_decimal(const char *text, struct reading *reading);
const char *scan_duration(const char *text, struct reading *seconds); /* 1m2.5s, 1:02.5, 2 ms, 2 */

/* figure.c: the number at the pattern's last match, in that unit.  Returns a problem, or NULL. */
const char *read_figure(const char *text, const char *pattern, const char *unit, double *figure);

/* map.c.  A map numbers strings in their order of arrival.  Facts are pairs of strings. */
struct map {
	struct strings keys;
	uint32_t *slots;
	size_t nr_slots;
};

size_t map_intern(struct map *map, const char *key);
long map_find(const struct map *map, const char *key);

struct fact {
	const char *key, *value;
};

DEFINE_LIST(facts, struct fact);

void add_fact(struct facts *facts, const char *key, const char *value); /* unless it is NULL */
const char *fact(const struct facts *facts, const char *key);		/* or "" */

/* file.c */
bool read_all(int fd, struct buf *buf);
bool write_all(int fd, const void *data, size_t len);
bool read_bytes(const char *path, struct buf *buf);
char *read_file(const char *path);		/* NULL, with errno, if it cannot be read */
char *read_line(const char *path);		/* the same, trimmed */
char *read_start(const char *path, size_t len); /* the same, padded with zeros to `len` */
long read_number(const char *path);		/* or -1 */
long number_after(const char *text, const char *line_start); /* or -1 */
bool is_folder(const char *path);
bool exists(const char *path);
const char *unused_path(const char *before, const char *after); /* with 1, 2... between them */
struct strings list_folder(const char *path); /* in version order, without hidden entries */
const char *base_name(const char *path);
bool has_extension(const char *path, const char *extension); /* ".csv", in any case */
const char *folder_of(const char *path);
const char *temp_folder(void);

/*
 * gzip.c: an uncompressed file is read as it is.  On failure the text is NULL, and errno is
 * set: to EFBIG if there are over `max` bytes.
 */
#define MAX_CONFIG_BYTES (4 * MIB) /* of a kernel's .config */
struct buf read_gzip(const char *path, size_t max);

/* guarded.c: every change to a user's folder.  As root, each refuses other users' links. */
int open_to_write(const char *path, int flags); /* creates it; -1 if it fails */
/* The file appears whole at end_file(), or not at all.  write_file() makes both calls. */
int begin_file(const char *path);		       /* -1 if it fails */
void end_file(const char *path, int fd, bool written); /* dies if it fails */
void discard_unfinished(const char *path);	       /* what a killed writer left */
void write_file(const char *path, const void *data, size_t len);
void write_text(const char *path, const char *text);
void refuse_foreign_links(const char *path);
bool read_guarded(const char *path, struct buf *buf);  /* for a file that will be published */
bool rename_guarded(const char *from, const char *to); /* within one folder */
bool remove_guarded(const char *path);		       /* a file, or an empty folder */
void remove_flat_folder(const char *path);
void remove_tree(const char *path); /* a file, or a folder and all below it; follows no link */
bool make_folders(const char *path);
void require_writable_folder(const char *path);

/* input.c: a file's bytes, without holding all of a large one in memory */
#define MAX_ROW_BYTES (256 * KIB)

struct input {
	const char *path, *text, *end;
	void *mapping;
	size_t mapped, released;
};

bool is_binary(const char *bytes, size_t len); /* the next two refuse such a file */
struct input open_input(const char *path);
struct input input_from(const char *path, const char *bytes, size_t len);
const char *end_of_line(const char *line, const char *end);   /* at most MAX_ROW_BYTES + 1 on */
const char *skip_line_break(const char *at, const char *end); /* \n, \r or \r\n */
void release_input_before(struct input *input, const char *position);
void close_input(struct input *input);
#define reject_at(path, line, ...) \
	reject("%s:%ld: %.500s", path, (long)(line), printable(format(__VA_ARGS__)))

/* csv.c: a row grows field by field */
void csv_text(struct buf *row, const char *text);
void csv_number(struct buf *row, double value); /* NAN is an empty field */
void csv_end(struct buf *row);

/* tree.c: counts by call path.  The first frame is the root, and each comes after its caller. */
#define MAX_TREE_COUNTS 4

struct frame {
	const char *name;
	size_t caller;
	double calls;		     /* 0 if they were not counted */
	double own[MAX_TREE_COUNTS]; /* without its callees' */
};

struct tree {
	struct strings counts; /* their metrics */
	LIST(struct frame) frames;
	struct map index; /* for frame_in(); a parsed tree has none */
};

struct tree new_tree(struct strings counts);
size_t frame_in(struct tree *tree, size_t caller, const char *name); /* added if it is new */
/* Keeps the frames that have over that share of one of the counts; or fewer, to fit in a row. */
const char *tree_text(const struct tree *tree, const double *least_shares);
bool parse_tree(const char *text, struct tree *tree); /* false if it is damaged */

/* offsets.c */
DEFINE_LIST(offsets, uint32_t);

const char *offsets_text(struct offsets rising); /* cut short if it would not fit in a row */
struct offsets parse_offsets(const char *text);

/* process.c */
struct child_io {
	int in, out, err;   /* -1 is /dev/null */
	const char *folder; /* to run in, if not NULL */
};

const char *find_program(const char *name);		    /* on PATH, or NULL */
const char *find_admin_program(const char *name);	    /* there, or in sbin */
pid_t start_child(struct strings argv, struct child_io io); /* dies with its parent */
bool has_ended(pid_t child);				    /* it still has to be waited for */
int wait_child(pid_t pid); /* its exit status, or 128 plus the signal */
int memory_file(const void *data, size_t len);
const char *path_of_fd(int fd);	      /* for a child to open it by */
struct buf close_memory_file(int fd); /* returns what it held */
int run_child(struct strings argv, const struct buf *input, struct buf *output);
struct strings self_command(void);
const char *self_program(void);

/*
 * failure.c: the cause, if this machine made a program fail, as a full disk does; or NULL.
 * `folder` is where the program wrote, or NULL.
 */
const char *machine_failure(int status, const char *messages, const char *folder);
struct strings in_c_locale(struct strings argv); /* so that its messages can be read */

/* children.c.  A subreaper's children include its orphaned descendants. */
#define ANY_PARENT (-1)

DEFINE_LIST(pids, pid_t);

struct pids list_processes(pid_t parent); /* sorted; none if we have no child */
const char *stopped_descendant(pid_t ancestor, struct pids skipped); /* its name; or NULL */
bool kill_children(struct pids spared); /* false once none is left that we may kill */
void signal_with_descendants(pid_t pid, int signal);

/* named_files.c: the programs and files that a shell command names */
struct named_file {
	/* a word of the command; or WORD>FILE, for a file in that word's script */
	const char *name;
	const char *path;
	struct stat info; /* when it was found */
};

DEFINE_LIST(named_files, struct named_file);

struct strings shell_words(const char *command);
const char *absolute_path(const char *path);
void find_named_files(struct named_files *files, const char *shell_command); /* adds to them */
uint64_t hash_input(const struct named_file *file); /* 0 if it has been written since */

/* archive.c */
struct member {
	const char *path;
	struct buf data; /* a link's target */
	mode_t mode;
};

DEFINE_LIST(archive, struct member);

void archive_add(struct archive *archive, const char *path, mode_t mode, struct buf data);
void archive_add_text(struct archive *archive, const char *path, const char *text);
void archive_add_file(struct archive *archive, const char *path, const char *source);
void archive_add_link(struct archive *archive, const char *path, const char *target);
struct buf archive_as_cpio(struct archive archive);
struct buf archive_as_tar(struct archive archive);
void tar_add(struct buf *out, const struct member *member);
void tar_end(struct buf *out);

/* kernel_log.c.  A log has a message on each line, with or without its time. */
struct kernel_log {
	const char *all, *reports; /* reports: the lines that may belong to an error; or NULL */
};

#define CONSOLE_WITH_PRIORITIES "console_msg_format=syslog" /* a kernel parameter */

struct kernel_log read_kmsg(int kmsg); /* up to its end, without what programs wrote to it */
const char *reports_on_console(const char *console); /* of a guest; as a log */
const char *without_time(const char *log_line);
const char *first_kernel_error(const char *log); /* a warning, oops, stall and so on; or NULL */
const char *first_error_besides_stalls(const char *log);
const char *from_first_oops(const char *log); /* the rest of the log; or NULL */
bool has_stall(const char *log);
bool is_stall(const char *message); /* also a lockup or a hung task */

/* symbols.c: the kernel's symbols */
struct symbol {
	uint64_t address;
	const char *name;
	const char *suffix; /* the compiler's, which differs between builds: "isra.0" or "" */
	bool is_code;
};

DEFINE_LIST(symbols, struct symbol);

struct symbols parse_kallsyms(char *text);		       /* sorted; they point into `text` */
struct symbols symbols_of_kind(struct symbols all, bool code); /* one name for each address */
const struct symbol *symbol_below(struct symbols symbols, uint64_t address); /* or at it; or NULL */
uint64_t address_of(struct symbols symbols, const char *name);		     /* or 0 */

/* Adds a file's entry to a table of operations before main(), in rising order of `rank`. */
#define REGISTER(table, rank, entry)                                                   \
	__attribute__((constructor(1000 + (rank)))) static void register_##entry(void) \
	{                                                                              \
		*push(&(table)) = &(entry);                                            \
	}                                                                              \
	struct pool

/* Generated by the Makefile: the plot scripts, templates and workload sources, and the plugin. */
struct embedded_file {
	const char *path, *text;
};

extern const struct embedded_file embedded_files[];
const char *embedded(const char *path); /* or NULL */
extern const char faultline_version[], embedded_plugin[], embedded_plugin_end[];
extern const char embedded_preload[], embedded_preload_end[];

#endif
