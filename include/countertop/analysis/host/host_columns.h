/* The lazy columns that follow from a row's place on the host. */
#pragma once

#include <countertop/analysis/host/steps.h>

/* Adds the hidden columns launch, launch_delay_ns, operator, range, shapes, operator_flops and step to a copy
 * of the dispatches or activities, and self_ns to the latter. `steps` is the user's pattern, or NULL. */
void host_add_columns(Table *table, LaneOwner owner, Subject subject, const char *steps);

/* Adds two columns to a table with the timeline's rows: the row of a piece of work's launch, or of the first
 * work that a host event launched, and when that row starts. `starts` is the timeline's. */
void host_add_counterpart(Table *table, LaneOwner owner, const Column *starts);
#define COUNTERPART_ROW "counterpart"
#define COUNTERPART_START "counterpart_start"

/* The inputs of some operators, as blocks of text. */
enum { INPUT_SHAPES, INPUT_TYPES, INPUT_ARGUMENTS, OPERATOR_INPUT_COUNT };
/* `rows` are the timeline's, or NO_ROW, and this changes them. The caller releases the blocks. */
bool gather_operator_inputs(const Profile *profile, Task *task, uint32_t *rows, size_t count, Block **inputs);
/* NULL for a missing one. */
const char *operator_input(Block *const *inputs, size_t which, size_t index);
