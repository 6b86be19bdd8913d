/* Kinds of work, told by a kernel's name. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/query/query.h>

#define CATEGORY_COMMUNICATION "communication"
#define CATEGORY_GEMM "GEMM"
#define CATEGORY_COPY "copy and fill"
#define CATEGORY_OTHER "other"

typedef struct Categories Categories;

/* Each built-in rule in turn, as NAME=REGEX; NULL past the last. */
const char *built_in_category(size_t index);

/* The user's rules, each NAME=REGEX, come before the built-in ones, and replace one of the same name. A
 * failure sets the rule at fault. */
Categories *categories_new(StringPool *strings, const TextList *rules, const char **faulty, Error *error);
void categories_delete(Categories *categories);

/* The name of each rule in turn; NULL past the last. */
const char *category_at(const Categories *categories, size_t index);
/* Whether a name that category_of gave is that of a rule of the user's. */
bool category_is_users(const Categories *categories, const char *name);
/* The interned name of the first rule that matches, or else of CATEGORY_OTHER. NULL if a regex fails. It is
 * for one thread at a time. */
const char *category_of(Categories *categories, const char *kernel, Error *error);
