/* The regression gate of --fail-over. docs/baseline.md says what it judges. */
#pragma once

#include <countertop/query/context.h>

/* Fails with ERROR_REGRESSION if the work takes over `percent` more time than in the profile's baseline, and
 * with ERROR_INPUT if nothing could be compared. The query gives the criteria, `per`, and in `by` any groups
 * to judge beside the kernels. */
bool gate_check(const Engine *engine, Profile *profile, const Query *query, double percent, Notices *notices,
                Task *task);
