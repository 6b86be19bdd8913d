/* What the name of a column in a plain table says about it. */
#pragma once

#include <countertop/model/notices.h>
#include <countertop/model/schema.h>

/* Gives the column what the schema says of its name, and makes an unknown one a level. `is_whole` is about
 * its sampled values: an event with fractions is a mean or a rate, and so no count. */
void column_classify(const Schema *schema, Column *column, bool is_whole);
/* Whether its name says that it holds whole numbers: counted events, or nanoseconds. */
bool column_is_whole(const Schema *schema, const char *name);
/* The tally's topic is the counter. */
void note_negative_counts(Notices *notices, Tally tally);
