/* Columns that follow from the kernel's name alone, and so are worked out once for each name. */
#pragma once

#include <countertop/model/table.h>
#include <countertop/query/query.h>

#define CATEGORY_COPY "copy and fill"
#define CATEGORY_COMMUNICATION "communication"
#define CATEGORY_OTHER "other"

/* Each built-in rule in turn, as NAME=REGEX; NULL past the last. */
const char *built_in_category(size_t index);

/* Adds the hidden column `family`: the name without its return type, template arguments and parameters. */
void names_add_family(Table *table, StringPool *strings);
/* Adds the hidden column `category`. The user's rules, each NAME=REGEX, come before the built-in ones, and
 * replace one of the same name. A failure sets the rule at fault. */
bool names_add_category(Table *table, StringPool *strings, const TextList *rules, const char **faulty,
                        Error *error);
