/* What the column names of rocprof's generations mean. Names match whatever their case and punctuation. */
#pragma once

#include <countertop/model/dispatches.h>
#include <countertop/model/schema.h>

Role rocprof_role(Span name);
bool rocprof_has_role(Span name, Role role);

/* Gives the column what the schema or its role says, and makes an unknown number a level. `is_whole` is about
 * its sampled values. */
void rocprof_classify(const Schema *schema, Column *column, bool is_whole);
