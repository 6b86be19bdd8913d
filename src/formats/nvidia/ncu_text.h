/* The text that ncu prints without --csv, as the rows that it would have written with it. */
#pragma once

#include <countertop/io/csv/csv_walk.h>

/* Whether the text has a line that names a launch, and a metric or a rule's advice under it. */
bool ncu_text_has_launch(Span text);
/* Whether it has a section's table, whatever stands above that. */
bool ncu_text_has_section(Span text);
/* Visits a header with every NcuField, and then a row for each metric and each piece of advice. */
bool ncu_text_walk(const Input *input, Task *task, LineVisit visit, void *context);
