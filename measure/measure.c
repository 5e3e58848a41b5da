// SPDX-License-Identifier: GPL-2.0-only
/* The tables of measures and of quantities. */
#include "measure/measure.h"

struct measures measures;
struct quantities quantities;

const struct measure *measure_with_option(const char *option)
{
	for_each(measure, &measures)
		if ((*measure)->option && same((*measure)->option, option))
			return *measure;
	return NULL;
}

const struct measure *measure_with_number(size_t number)
{
	for_each(measure, &measures)
		if ((*measure)->number == number)
			return *measure;
	return NULL;
}

const struct measure *measure_with_engine(const char *engine)
{
	for_each(measure, &measures)
		if ((*measure)->engine && same((*measure)->engine, engine))
			return *measure;
	return NULL;
}

const struct quantity *quantity_in(const char *unit)
{
	for_each(each, &quantities)
		if ((*each)->is_count && !(*each)->is_memory && starts_with(unit, (*each)->metric))
			return *each;
	return is_size(unit) ? &users_memory : default_measure.headline;
}

/* All amounts of memory are in bytes, so only their names tell them apart. */
const struct quantity *quantity_of(const char *metric, const char *unit)
{
	for_each(each, &quantities)
		if ((*each)->is_memory && same(unit, (*each)->unit) &&
		    starts_with(metric, (*each)->metric) &&
		    strchr(".", metric[strlen((*each)->metric)]))
			return *each;
	return quantity_in(unit);
}
