/* Columns that follow from the kernel's name alone, and so are worked out once for each name. */
#pragma once

#include <countertop/analysis/names/categories.h>
#include <countertop/model/table.h>

/* Adds the hidden column `family`: the name without its return type, template arguments and parameters. */
void names_add_family(Table *table, StringPool *strings);
/* Adds the hidden column `category`. A kernel with a collective's arguments is communication, unless a rule
 * of the user's matches it. The rest is as for categories_new. */
bool names_add_category(Table *table, StringPool *strings, const TextList *rules, const char **faulty,
                        Error *error);
