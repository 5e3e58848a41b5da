// SPDX-License-Identifier: GPL-2.0-only
/* faultline bisect --git: the search for the first bad commit, without git's own state. */
#include "harness/cli/cli.h"

#define MAX_SKIPS 20 /* in a row */
#define MAX_LISTED 50
#define PART 0.1 /* of the slowdown, that is worth telling from none or all */

struct search {
	struct options options;
	struct builder builder;
	struct kernels references;
	const char *point; /* where they differ most */
	double slowdown;   /* there, as a change */
	const char *bad;
	struct strings good, skipped;
};

static const struct cell *gap_of(const struct campaign *campaign)
{
	return campaign->results.n == 2 ? bisect_gap(&campaign->results, &campaign->compare) : NULL;
}

static bool gap_is_known(struct campaign *campaign, unsigned int rounds)
{
	if (rounds < MIN_BOOTS)
		return false;
	if (campaign->incomplete || gap_of(campaign))
		return true;
	return !compare_datasets(&campaign->results, &campaign->compare).verdicts[UNRESOLVED];
}

struct slowdown {
	const struct cell *cell; /* where the second kernel is most clearly slower; or NULL */
	const char *why_none;
};

static struct slowdown compare_pair(const struct search *search, struct kernels two)
{
	struct campaign campaign = { .decided = gap_is_known,
				     .gathers_evidence = search->point &&
							 !search->options.no_explain };

	run_step(&campaign, &search->options, two, search->point);
	if (campaign.results.n == 2)
		print_comparison(&campaign.results, &search->options, BRIEF);

	const struct cell *gap = gap_of(&campaign);

	return (struct slowdown){ gap, gap ? NULL : why_no_gap(&campaign) };
}

/* It boots as the bad reference does. */
static bool add_commit(struct kernels *kernels, const struct search *search, const char *commit)
{
	struct kernel *kernel = push(kernels);

	*kernel = kernel_at(&search->builder, commit);
	kernel->append = search->references.at[SIDE_BAD].append;
	kernel->initrd = search->references.at[SIDE_BAD].initrd;
	return build_kernel(kernel, &search->builder);
}

static enum bisect_status judge_commit(struct search *search, const char *commit)
{
	struct kernels kernels = { 0 };

	push_all(&kernels, search->references);

	/* Our own search can go on with a part of the slowdown, which git's cannot. */
	const struct bisection result =
		add_commit(&kernels, search, commit) ?
			judge_kernel(&search->options, kernels, search->point, BISECT_BAD) :
			(struct bisection){ .status = conclude(BISECT_SKIP,
							       format("%s does not build",
								      short_hash(commit))) };

	/*
	 * If several commits share the slowdown, the next one may lie halfway between the old
	 * references.  So this commit replaces one of them.
	 */
	if (result.between && result.share > PART && result.share < 1 - PART)
		search->references.at[result.status == BISECT_BAD ? SIDE_BAD : SIDE_GOOD] =
			kernels.at[SIDE_NEW];
	if (result.status == BISECT_BAD)
		search->bad = commit;
	else
		strings_add(result.status == BISECT_GOOD ? &search->good : &search->skipped,
			    commit);
	return result.status;
}

static const char *title_of(const struct search *search, const char *commit)
{
	const struct kernel kernel = kernel_at(&search->builder, commit);

	return commit_title(&kernel);
}

/* The good one may be on a branch, such as a stable release, and owe its speed to a fix there. */
static bool merge_bases_are_good(struct search *search)
{
	const char *good = search->good.at[0];

	for_each_in(base, merge_bases(&search->builder.repo, good, search->bad)) {
		if (same(*base, good) || judge_commit(search, *base) != BISECT_BAD)
			continue;
		printf("The merge base is bad already: %s. A commit between it and %s made it better.\n",
		       title_of(search, *base), short_hash(good));
		return false;
	}
	return true;
}

/* Returns the commits that may be the first bad one. */
static struct strings narrow_down(struct search *search)
{
	/* What breaks one commit often breaks its neighbours, so each skip leaps further. */
	for (size_t leap = 0, skips = 0;;) {
		const struct strings left = bisect_candidates(&search->builder.repo, search->bad,
							      search->good);
		struct strings untried = { 0 };

		for_each(commit, &left)
			if (!same(*commit, search->bad) &&
			    strings_find(search->skipped, *commit) < 0)
				strings_add(&untried, *commit);
		if (!untried.n || skips == MAX_SKIPS)
			return left;
		say("%s left between %s and %s, about %s.", plural(left.n, "commit"),
		    short_hash(search->good.at[search->good.n - 1]), short_hash(search->bad),
		    plural((size_t)ceil(log2(untried.n + 1)), "step"));

		const char *next = untried.at[MIN(leap, (untried.n - 1) / 2)];

		skips = judge_commit(search, next) == BISECT_SKIP ? skips + 1 : 0;
		leap = skips ? MIN(4 * leap + 1, left.n) : 0;
	}
}

/* The steps compared it with the references, so this is the first look at it alone. */
static enum bisect_status announce_commit(const struct search *search)
{
	const char *parent = find_commit(&search->builder.repo, format("%s^", search->bad));
	struct kernels two = { 0 };
	const bool built = parent && add_commit(&two, search, parent) &&
			   add_commit(&two, search, search->bad);
	const struct slowdown own = built ? compare_pair(search, two) :
					    (struct slowdown){ NULL,
							       "it has no parent that builds" };
	const char *loss = loss_noun(search->options.bed.measure->headline);

	if (!own.cell)
		printf("The comparison with its parent did not confirm the %s: %s\n", loss,
		       own.why_none);
	else if (own.cell->test.change / search->slowdown < 1 - 2 * PART)
		printf("It has %.0f%% of the %s; other commits have the rest.\n",
		       100 * own.cell->test.change / search->slowdown, loss);
	printf("%s is the first bad commit\n%s\n", search->bad, title_of(search, search->bad));
	return BISECT_GOOD;
}

static enum bisect_status find_first_bad(struct search *search)
{
	const struct slowdown gap = compare_pair(search, search->references);

	if (!gap.cell)
		return conclude(BISECT_SKIP, gap.why_none);
	search->point = gap.cell->records[0]->id;
	search->slowdown = gap.cell->test.change;
	search->options.yes = true; /* the first step has asked */
	if (!merge_bases_are_good(search))
		return BISECT_SKIP;

	const struct strings left = narrow_down(search);

	if (left.n == 1)
		return announce_commit(search);
	printf("Commits had to be skipped. The first bad one is any of these:\n");
	for (size_t i = 0; i < MIN(left.n, MAX_LISTED); i++)
		printf("  %s\n", title_of(search, left.at[i]));
	if (left.n > MAX_LISTED)
		printf("  and %zu more\n", left.n - MAX_LISTED);
	return BISECT_SKIP;
}

static void check_references(struct search *search)
{
	const char *good = commit_of(&search->references.at[SIDE_GOOD]);

	search->bad = commit_of(&search->references.at[SIDE_BAD]);
	if (!good || !search->bad)
		reject("to search between them, the good and the bad kernel must be commits");
	search->good = string_list(good);
	if (!bisect_candidates(&search->builder.repo, search->bad, search->good).n)
		reject("the good commit has all that the bad one has; give the good one first");
	if (!same(search->references.at[SIDE_GOOD].append, search->references.at[SIDE_BAD].append))
		reject("--append differs between the good and the bad kernel, which no commit explains; give both the same");
}

enum bisect_status bisect_tree(const struct options *options)
{
	struct search search = { *options, .builder = open_builder(options->git, options->config) };
	const struct kernels kernels = search.references = revisions_from(options, &search.builder);

	if (kernels.n != 2 && kernels.n != NR_BISECT_SIDES)
		reject("bisect --git takes two kernels, the good and then the bad; or a third, to judge only that");
	if (kernels.n == 2)
		check_references(&search);
	check_before_building(options);
	for_each(kernel, &kernels)
		if (!build_kernel(kernel, &search.builder))
			return conclude(BISECT_SKIP, format("%s does not build", kernel->label));
	return kernels.n == 2 ? find_first_bad(&search) :
				judge_kernel(options, kernels, NULL, BISECT_SKIP).status;
}
