/* What the column names of rocprof's generations mean. Names match whatever their case and punctuation. */
#pragma once

#include <countertop/model/activities.h>
#include <countertop/model/schema.h>

#define BARRIER_NAME "<barrier packet>"
#define GUID_COLUMN "Guid"         /* by which rocpd knows a process */
#define RANGE_DOMAIN "MARKER_CORE" /* is in the name of the domain of ROCTx's ranges */

#define AGENT_PREFIX "Agent" /* stands before an agent's number in newer CSV files */

/* For the domains of every generation, such as HSA_CORE_API or ACTIVITY_DOMAIN_HSA_API. */
Domain rocprof_domain(const char *name);

/* The standard column that a name stands for, or COLUMN_NONE. */
ColumnId rocprof_column_id(Span name);
bool rocprof_name_means(Span name, ColumnId id);

/* Gives the column what the schema or its standard column says, and makes an unknown number a level.
 * `is_whole` is about its sampled values. */
void rocprof_classify(const Schema *schema, Column *column, bool is_whole);
/* As dispatches_assemble, but first declares how rocprof's columns behave in a join. It adds to
 * `parts->others`. */
Table *rocprof_assemble(DispatchParts *parts);
