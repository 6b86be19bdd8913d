/* What the name of a column in a plain table says about it. */
#pragma once

#include <countertop/model/column.h>
#include <countertop/model/notices.h>

/* Sets the kind, unit and meaning. It is a count only if its name says so and, unless that name is one of a
 * time or an energy, its sampled values are whole. */
void column_classify(Column *column, bool looks_counted);
/* Whether its name says that it holds whole numbers: counted events, or nanoseconds. */
bool column_is_whole(const char *name);
/* The tally's topic is the counter. */
void note_negative_counts(Notices *notices, Tally tally);
