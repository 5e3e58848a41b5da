/* SPDX-License-Identifier: GPL-2.0-only */
/* What --kernel names, and what can be learnt of it without booting it. */
#ifndef FAULTLINE_KERNEL_H
#define FAULTLINE_KERNEL_H

#include "util/util.h"

#define NO_INITRD "none" /* as --initrd's file: the kernel mounts its root by itself */

/* A module that only some plans need. */
struct spare {
	const char *name;
	struct archive modules; /* those that it depends on, and then itself */
};

struct repository {
	const char *path, *git_folder;
	const char *own_objects; /* a folder for the commits that we make; or NULL */
};

#define MAX_ID_BYTES 64

struct debug_info {
	const char *given;		     /* by --debug; or NULL */
	const char *vmlinux;		     /* to read; NULL if there is none */
	char build_id[2 * MAX_ID_BYTES + 1]; /* in hex */
	uint64_t text_start, start_kernel;
	/* Where the sources may be. */
	const char *commit; /* or NULL */
	struct repository repo;
	const char *build_folder; /* or NULL */
	struct timespec built;
};

struct kernel {
	const char *label;
	/* Or a package, a build folder, or a release on the host.  NULL is the running kernel. */
	const char *image;
	const char *append, *initrd;
	struct strings settings; /* as begin_settings() takes them */
	struct facts facts;	 /* for boot.csv */
	struct debug_info debug;
	/* Set by open_kernel(). */
	const char *held;	/* the file to boot; NULL for a host's release */
	const char *config;	/* NULL if it is unknown */
	struct archive modules; /* by name, each after those that it depends on */
	LIST(struct spare) spares;
};

DEFINE_LIST(kernels, struct kernel);

/*
 * open.c.  `drivers` lists those that a guest needs, as "OPTION=module ...", or is NULL.  A
 * ? after a module makes it a spare, which may be missing.  Returns a problem, or NULL.
 */
const char *open_kernel(struct kernel *kernel, const char *drivers);
void hold_initrd(struct kernel *kernel);
const char *image_id(const struct kernel *kernel);

/* image.c */
const char *machine_arch(void);		     /* uname -m */
const char *built_image(void);		     /* its path within a build folder */
const char *image_problem(const char *path); /* NULL if it looks bootable */
const char *image_version(const char *path); /* "release (builder) build", or NULL */
const char *unpack_image(const char *path,
			 struct buf *kernel);  /* may have worked despite a problem */
const char *embedded_config(const char *path); /* from CONFIG_IKCONFIG; or NULL */

/* debug.c.  `path` is a vmlinux, its folder or a package.  Returns a problem, or NULL. */
#define NO_DEBUG_INFO "it has no debug information; build the kernel with CONFIG_DEBUG_INFO"

const char *open_debug_info(struct kernel *kernel, const char *path);

/* source.c */
struct source_line {
	const char *function, *file; /* the file within its tree */
	unsigned int number;
};

DEFINE_LIST(inlining, struct source_line); /* a line, then the one that it was inlined at... */
DEFINE_LIST(inlinings, struct inlining);

/* Finds one for each offset from _stext, in hex, and sets `root`.  Returns a problem, or NULL. */
const char *find_source_lines(const struct debug_info *info, struct strings offsets,
			      struct inlinings *found);
struct strings source_text(const struct debug_info *info, const char *file); /* its lines */
const char *line_of_text(struct strings text, unsigned int number);	     /* or "" */

/* compression.c */
bool is_zboot(const char *head, size_t len);
void unpack_zboot(const char *path, struct buf *image); /* in place; dies if it cannot */
const char *decompress(struct buf *bytes); /* in place, if it is compressed; a problem, or NULL */

/* layout.c: where builds and distributions put a kernel's files.  Each may be NULL. */
struct kernel_files {
	const char *release, *config, *vmlinux, *modules; /* modules: a folder */
};

struct strings images_in(const char *folder);
struct kernel_files files_beside(const char *image);

/* package.c */
bool is_package(const char *path);
const char *unpack_package(const char *path, const char *folder); /* a problem, or NULL */
const char *unpack_vmlinux(const char *path, int to);		  /* the same */
struct strings companions(const char *package, const char *release, const char *kind);
const char *package_to_use(const char *package); /* if this one has no image; or NULL */

/* modules.c */
struct strings modules_wanted(const struct kernel *kernel, const char *drivers);
const char *read_modules(struct kernel *kernel, struct strings names, const char *folder);

/* git.c: reads a repository, and writes nothing to it.  Commits go by their full hashes. */
#define MAX_PATCHES 200

struct repository open_repository(const char *path);
const char *find_commit(const struct repository *repo, const char *revision); /* or NULL */
const char *short_hash(const char *commit);
const char *commit_field(const struct repository *repo, const char *commit,
			 const char *placeholder);
const char *file_at_commit(const struct repository *repo, const char *commit,
			   const char *file); /* or NULL */
bool is_kernel_source(const struct repository *repo, const char *commit);
bool has_uncommitted_changes(const struct repository *repo);
struct strings series_commits(const struct repository *repo, const char *range); /* base first */
struct strings merge_bases(const struct repository *repo, const char *a, const char *b);
/* The commits that may be the first bad one, `bad` included.  The best to test next comes first. */
struct strings bisect_candidates(const struct repository *repo, const char *bad,
				 struct strings good);
struct strings changed_files(const struct repository *repo, const char *from, const char *to);
void check_out(const struct repository *repo, const char *commit, const char *folder,
	       const char *index);

/* mbox.c */
struct applied {
	struct strings commits;	      /* the base, and each patch up to one that does not apply */
	struct strings subjects_left; /* of that one and those after it */
	const char *error;	      /* what git said of it */
};

/* `onto` may be NULL.  The commits can be read only through `repo`. */
struct applied apply_mbox(struct repository *repo, const char *path, const char *onto);

/* config.c: the config of a kernel that we build */
const char *read_user_config(const char *path); /* adds what a guest needs; dies if it fails */
struct strings tools_for_config(const char *config);
const char *small_config(const char *all_no);

/* config_files.c: leaves out the options that name a missing file */
const char *without_missing_files(const char *config, const char *source, struct strings *left_out);

/* workspace.c.  A tree is the cache's folder for one repository. */
const char *cache_folder(void);
const char *make_cache_folder(const char *path); /* returns it, or dies */
int lock_tree(const char *tree, const char *prefix);
const char *take_workspace(const char *tree); /* reused later only after allow_reuse() */
void allow_reuse(const char *workspace);

/* build.c */
struct builder {
	struct repository repo;
	const char *config; /* NULL for our own */
	const char *recipe; /* a hash of the config, the compiler and its flags */
};

struct builder open_builder(const char *tree, const char *config_file);
/* Returns a build folder, or NULL if the commit does not build.  Dies if this machine fails. */
const char *build_log(const struct builder *builder, const char *commit); /* its path */
struct strings first_build_error(const char *log);			  /* a few lines */
const char *build_commit(const struct builder *builder, const char *commit, const char *prefix);

#endif
