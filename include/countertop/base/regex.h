/* Regular expressions over names. Safe across threads. */
#pragma once

#include <countertop/base/strings.h>

typedef struct Regex Regex;

typedef enum RegexCase {
    REGEX_EXACT_CASE,
    REGEX_SMART_CASE, /* ignores case unless the pattern has a capital letter */
} RegexCase;

/* NULL, with the column of the fault, for a bad pattern. */
Regex *regex_new(const char *pattern, RegexCase rule, Error *error);
/* For a filter as users write it: smart case, and a leading ! sets `*inverted`. */
Regex *regex_new_filter(const char *filter, bool *inverted, Error *error);
/* Lowers the limit on work to what fits between two frames, for use on the drawing thread. */
void regex_hurry(Regex *regex);
void regex_delete(Regex *regex);

/* A filter with nothing after its !, as while it is being typed, keeps every row. */
static inline bool filter_is_blank(const char *filter)
{
    return !filter || filter[filter[0] == '!'] == '\0';
}

/* Sets matches[i] for each interned name that is not NULL. The expression runs once per distinct name,
 * however many rows and calls repeat it. Fails when the pattern needs too much work. */
bool regex_match_names(Regex *regex, const char *const *names, size_t count, bool *matches, Error *error);

/* Replaces each name by what the first group, or else the whole pattern, matches in it, or by NULL. A regex
 * is for this or for matching, not for both. */
bool regex_capture_names(Regex *regex, StringPool *strings, const char **names, size_t count, Error *error);
bool regex_has_group(const Regex *regex);

/* Tries a pattern, with smart case, on one text. */
bool regex_test(const char *pattern, StringPool *strings, const char *text, bool *matches, Error *error);
