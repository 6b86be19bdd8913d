/* The options' names, and the help that lists them. */
#pragma once

#include <countertop/base/text.h>

typedef enum OptionId {
    OPTION_VIEW,
    OPTION_LOAD_VIEW,
    OPTION_FILTER,
    OPTION_WHERE,
    OPTION_DERIVE,
    OPTION_KIND,
    OPTION_COLUMNS,
    OPTION_MATCH_COLUMNS,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_METRIC,
    OPTION_BY,
    OPTION_CATEGORY,
    OPTION_SCALE,
    OPTION_FOLD_XCDS,
    OPTION_ACROSS,
    OPTION_THRESHOLD,
    OPTION_BASELINE,
    OPTION_FAIL_OVER,
    OPTION_MATCH_METRICS,
    OPTION_PER,
    OPTION_MACHINE,
    OPTION_SET,
    OPTION_PROFILE,
    OPTION_JOIN,
    OPTION_SPLIT,
    OPTION_RANKS,
    OPTION_STACK,
    OPTION_NAME_VALUES,
    OPTION_EVENTS,
    OPTION_PLAN,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_THEME,
    OPTION_MOUSE,
    OPTION_NO_CONFIG,
    OPTION_ASCII,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_FOLLOW,
    OPTION_STRICT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef struct Option {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
} Option;

extern const Option option_table[OPTION_COUNT];

/* Each lists what an option may be given. */
void append_views(Text *text);
void append_normalisations(Text *text);
void append_scales(Text *text);
void append_formats(Text *text);
