/* What the families of findings share. Adding a family is a file with a `Finder`, and a row in findings.c. */
#pragma once

#include "numbers.h"

/* What the findings of one rule have in common. Its strings are static or interned. */
typedef struct Topic {
    const char *rule;
    const char *subjects; /* what they are, in the plural */
    const char *advice;
    const char *view;
    bool about_data;
} Topic;

typedef struct Finding {
    Topic topic;
    const char *subject; /* interned or static, like the next three, which may be NULL */
    const char *kernel;
    const char *metric;
    const char *by;
    Value rank;   /* missing unless the subject is one */
    double stake; /* in nanoseconds; NaN where it is not known */
    double share; /* of all the time: what is at stake, or in doubt. It ranks the finding, and may be NaN */
    double reach; /* the share that the subject takes: too little is not worth a row. NaN always is */
    Text evidence;
    Text where;
} Finding;

/* A rule that could not run, on the whole selection or on a part of it. Its strings are static or interned.
 */
typedef struct SkippedRule {
    const char *rule;
    const char *reason;
    const char *way_on;
} SkippedRule;

typedef struct Findings {
    Result *result;
    Selection *selection;
    StringPool *strings;
    Listing listing; /* the selection's kernels with their figures, or else its runs */
    Block *names;    /* by row of the listing's table, like the next */
    double *times;   /* in nanoseconds; NaN where not known, like their total */
    double total;
    ARRAY(Finding) list;
    ARRAY(SkippedRule) skipped;
} Findings;

/* The finding is the caller's to fill in, until the next is added. Its reach starts as NaN. */
Finding *findings_add(Findings *findings, const Topic *topic, const char *subject, double stake);
/* The same about one row of the listing, which is its reach. */
Finding *findings_add_row(Findings *findings, const Topic *topic, size_t row, double stake);
/* Adds NAME == VALUE to the condition that it leads to. */
void finding_narrow(Finding *finding, const char *name, Value value);

/* Says that a rule could not run, so that its silence does not pass for a clean result. The reason and the
 * way on are sentences, static or interned: "The dispatches have no durations." and "Profile with timestamps
 * on." A rule that has nothing to judge, as `straggler` has without ranks, says nothing. */
void findings_skip(Findings *findings, const char *rule, const char *reason, const char *way_on);

/* A formula in the catalog's terms. False unless all that it needs is known. */
bool findings_compile(const Findings *findings, const char *formula, Compiled *compiled);
/* A formula on each row of a listing, with NaN for missing or unknown. The caller frees them. NULL after a
 * failure. */
double *findings_evaluate(const Findings *findings, const Listing *listing, const char *formula, Task *task);
/* Whether the dispatches' times show how the program runs: counting makes kernels run apart, with gaps. */
bool findings_are_traced(const Findings *findings, Task *task, bool *traced);

static inline Label label_real(double real, Unit unit)
{
    return label_number(value_real(real), unit, EVERY_DIGIT);
}

/* Three digits of a ratio or a mean, which is all that a sentence needs. */
Label label_rough(double real);

typedef bool Finder(Findings *findings, Task *task);

Finder find_by_catalog;
Finder find_bounds;
Finder find_idling;
Finder find_odd_calls;
Finder find_stragglers;
Finder find_odd_counts;
Finder find_multiplexing;
Finder find_disagreements;
Finder find_odd_times;
