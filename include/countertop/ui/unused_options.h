/* Notices of options that were given and change nothing. */
#pragma once

#include <countertop/io/format.h>
#include <countertop/view/view.h>

/* Notes the options that no view of any of the profiles could use. */
void note_unused_by_profiles(const Engine *engine, Profile *const *profiles, size_t count,
                             const ReadOptions *reading, const Query *query, Notices *notices);
/* Notes the options that another view could use, but that none of these results did. `is_gated` says that the
 * baseline and the threshold also serve --fail-over. */
void note_unused_by_results(Result *const *results, size_t count, bool is_gated, Notices *notices);
