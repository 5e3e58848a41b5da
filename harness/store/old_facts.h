/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FAULTLINE_OLD_FACTS_H
#define FAULTLINE_OLD_FACTS_H

#include "util/util.h"

void add_stored_fact(struct facts *facts, const char *key, const char *value); /* of boot.csv */
struct facts with_implied_facts(struct facts boot); /* what held before it was recorded */

#endif
