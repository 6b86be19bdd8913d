/* A question about a profile. It is a plain value, whose strings are all interned, static or NULL, so it is
 * copied by assignment and crosses threads freely. The command line and the panes both build one, and
 * options.h describes the options that set its fields. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/machine_catalog.h>

enum { TEXT_LIST_LIMIT = 64 };

typedef struct TextList {
    size_t count;
    const char *items[TEXT_LIST_LIMIT]; /* NULL past `count` */
} TextList;

/* Fails if the list is full. */
bool text_list_add(TextList *list, const char *interned, Error *error);
void text_list_remove(TextList *list, size_t index);

/* Which rows count, and what columns they gain. Every view of a table shares these. */
typedef struct Criteria {
    TextList patterns;   /* regexes on names; a leading ! inverts */
    TextList conditions; /* formulas */
    TextList derived;    /* NAME=FORMULA */
    TextList kinds;      /* NAME=count, level or attribute */
    TextList categories; /* NAME=REGEX */
    TextList constants;  /* NAME=VALUE, over the machine's */
    const char *steps;   /* a regex for the range or kernel that begins a step */
    const char *machine; /* a known GPU, over what the files say */
} Criteria;

/* Lays the user's machine and constants over the files'. A failure points `faulty` at the text that caused
 * it. */
bool criteria_apply_machine(const Criteria *criteria, const Engine *engine, Machine *machine,
                            const char **faulty, Error *error);

/* query_equals compares its bytes, so every field is as wide as a pointer, which leaves no padding. */
typedef struct Query {
    const char *view;
    Criteria criteria;
    const char *by;             /* comma-separated names */
    const char *metric;         /* a formula */
    const char *metric_pattern; /* a regex on the names and sections of the catalog's metrics */
    const char *per;            /* what counts are divided by */
    const char *plan;           /* comma-separated events, presets or metrics to find groups for */
    const char *terms;          /* of a model: comma-separated formulas, or a /regex/ */
    const char *hold_out;       /* the column whose values a model is tested on, one at a time */
    TextList changes;           /* NAME=PERCENT */
    const char *columns;        /* comma-separated names */
    const char *column_pattern; /* a regex that keeps only some columns after the first */
    const char *sort;           /* a name, after a - for descending */
    const char *scale;          /* of a heatmap */
    size_t fold_xcds;           /* a flag */
    size_t detailed;            /* a flag: the kernel list also computes the distribution of durations */
    const char *toggled;        /* the nodes of the tree that the user has folded or unfolded */
    const char *across;         /* the column that stands in for a heatmap's channels: rank or run */
    double threshold;           /* the least difference that matters, in percent; 0 for the view's own */
    size_t limit;               /* SIZE_MAX for none */
} Query;

bool query_equals(const Query *a, const Query *b);

static inline double query_threshold(const Query *query, double usual)
{
    return query->threshold > 0 ? query->threshold : usual;
}
