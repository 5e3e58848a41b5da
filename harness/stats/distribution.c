// SPDX-License-Identifier: GPL-2.0-only
/* Student's t and the normal distribution. */
#include "harness/stats/stats.h"

#define TINY 1e-300
#define CACHE_SETS 8192
/* With one way, two keys that every cell needs could evict each other for ever. */
#define CACHE_WAYS 4

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double a, double b)
{
	double c = 1, d = 0, fraction = 1;

	if (x <= 0)
		return 0;
	if (x > (a + 1) / (a + b + 2))
		return 1 - incomplete_beta(1 - x, b, a);
	for (int i = 1; i < 2000 && fabs(c * d - 1) > 1e-14; i++) {
		const int m = i / 2;
		const double term = i % 2 ? -(a + m) * (a + b + m) * x /
						    ((a + 2 * m) * (a + 2 * m + 1)) :
					    m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

		d = 1 + term * d;
		c = 1 + term / c;
		d = 1 / (fabs(d) < TINY ? TINY : d);
		c = fabs(c) < TINY ? TINY : c;
		fraction *= c * d;
	}
	return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) /
	       (a * fraction);
}

double t_tails(double t, double df)
{
	return isinf(df) ? erfc(fabs(t) / M_SQRT2) :
			   incomplete_beta(df / (df + t * t), df / 2, 0.5);
}

/* By bisection, which is slow, so the results are cached. */
double t_critical(double tails, double df)
{
	static struct cached {
		double key[2], t;
	} cache[CACHE_SETS + CACHE_WAYS];
	const double key[2] = { tails, df };
	struct cached *cached = &cache[hash_bytes(key, sizeof(key)) % CACHE_SETS];
	double low = 1e-9, high = 1e18;

	for (int way = 0; way < CACHE_WAYS; way++)
		if (cached[way].key[0] == tails && cached[way].key[1] == df)
			return cached[way].t;
	memmove(cached + 1, cached, (CACHE_WAYS - 1) * sizeof(*cached));
	while (high > low * (1 + 1e-10)) {
		const double middle = sqrt(low * high);

		if (t_tails(middle, df) > tails)
			low = middle;
		else
			high = middle;
	}
	*cached = (struct cached){ { tails, df }, high };
	return high;
}
