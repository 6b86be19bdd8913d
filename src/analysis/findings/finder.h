/* What the finders share. A finder applies a few related rules; adding one is a file that defines a Finder,
 * its name at the end of this file, and a row in findings.c. */
#pragma once

#include <countertop/analysis/findings/findings.h>
#include <countertop/analysis/names/name_columns.h>
#include <countertop/analysis/time/lanes.h>
#include <countertop/model/reading.h>
#include <countertop/query/listing.h>
#include <countertop/query/numbers.h>

/* The share of all the time below which a subject is not worth a row. */
#define LEAST_TIME_SHARE 0.005

#define IS_COMMUNICATION "category == '" CATEGORY_COMMUNICATION "'"

typedef struct Findings {
    const QueryContext *context;
    const ViewQuestions *views;
    FindingsReport *report;
    Selection *selection;
    StringPool *strings;
    Listing listing; /* the selection's kernels with their figures, or else its runs */
    Block *names;    /* by row of the listing's table, like the next */
    double *times;   /* in nanoseconds; NaN where not known, like their total */
    double total;
    int64_t origin;      /* of the column `time` on the lanes' clock, once the gaps are being judged */
    const char *warm_up; /* a sentence on what was left out as such; may be NULL */
    ARRAY(Finding) list;
} Findings;

/* The caller fills in the finding before it adds the next. Its subject_share starts as NaN. */
Finding *findings_add(Findings *findings, const Topic *topic, const char *subject, double stake);
/* The same about one row of the listing, which also gives its subject_share. */
Finding *findings_add_row(Findings *findings, const Topic *topic, size_t row, double stake);
/* The same about a counter or metric, which leads to the rows that have it. The name is interned. */
Finding *findings_add_counter(Findings *findings, const Topic *topic, const char *name);
/* Makes a column or metric the one to look at. Its name is interned. */
void finding_point_at(Finding *finding, const char *name, StringPool *strings);
/* Adds NAME == VALUE to the condition for the view that the finding leads to. */
void finding_narrow(Finding *finding, const char *name, Value value);

/* Says that rules could not run, so that their silence does not pass for a clean result. `rules` are
 * separated by spaces. The reason and the remedy are sentences, static or interned. A rule that has nothing
 * to judge, as `straggler` has without ranks, is not skipped. */
void findings_skip(Findings *findings, const char *rules, const char *reason, const char *remedy);
/* Whether all that a formula needs is known. If not, it skips the rules, with `remedy` if columns are
 * lacking. */
bool findings_require(Findings *findings, const char *rules, const char *formula, const char *remedy);
/* Skips the rules for kernels or runs that have no values, if their share of the time is worth a row. */
void findings_skip_unknown(Findings *findings, const char *rules, double share);
/* Skips rules that need single dispatches, where the file has only totals. */
void findings_skip_totals(Findings *findings, const char *rules);
/* Skips the rules if no kernel has a duration, and gives whether any has. */
bool findings_require_times(Findings *findings, const char *rules);
/* Sets whether the dispatches' times show how the program runs, and skips the rules if they do not. */
bool findings_require_trace(Findings *findings, const char *rules, Task *task, bool *traced);
/* The share of all the time that a row of the listing takes; 1 where that is not known. */
double findings_time_share(const Findings *findings, size_t row);

/* Skips the rules for what an attempt to compile one of their formulas lacked. */
void findings_skip_attempt(Findings *findings, const char *rules, const Attempt *attempt, const char *remedy);

/* `architectures` are those for which the formula holds; NULL for all. */
Attempt findings_attempt(const Findings *findings, const char *formula, const char *architectures);
/* A formula in the catalog's terms. False unless all that it needs is known. */
bool findings_compile(const Findings *findings, const char *formula, Compiled *compiled);
/* A formula on each row of a listing, with NaN for missing or unknown. The caller frees them. NULL after a
 * failure. */
double *findings_evaluate(const Findings *findings, const Listing *listing, const char *formula, Task *task);

static inline Label label_real(double real, Unit unit)
{
    return label_number(value_real(real), unit, EVERY_DIGIT);
}

/* A part of a whole, in percent. */
static inline Label label_share(double part, double whole)
{
    return label_real(100 * part / whole, UNIT_PERCENT);
}

/* Three digits of a ratio or a mean, which is all that a sentence needs. */
Label label_rough(double real);

/* The length of a text's first sentence. */
size_t first_sentence_length(const char *text);

/* Sets the selected rows after the warm-up, and the sentence on it. They are NULL where there is none to
 * speak of. */
bool findings_find_steady_rows(Findings *findings, RowSet **steady, Task *task);
/* Part of find_idling, which has set the origin. Appends the name of each GPU that it reports. */
bool find_host_bound(Findings *findings, const Lanes *lanes, NameArray *gpus, Task *task);

/* A finder that looks at every value. All of those share one pass over the file, so each is in two halves. */
typedef struct Inspection {
    Scan scan;
    /* Reports if the pass succeeded, and frees the scan's context. */
    bool (*finish)(Findings *findings, void *context, bool scanned, Task *task);
} Inspection;

Inspection inspect_counts(const Findings *findings);
Inspection inspect_limits(const Findings *findings);
/* Asks the listing for all that the catalog's rules may read, so that it can be folded in that pass too. */
void rules_ask_ahead(Findings *findings);

typedef bool Finder(Findings *findings, Task *task);

Finder find_by_catalog;
Finder find_advice;
Finder find_bounds;
Finder find_idling;
Finder find_odd_calls;
Finder find_stragglers;
Finder find_exposed_communication;
Finder find_pipeline_bounds;
Finder find_time_off_cpu;
Finder find_phases;
Finder find_multiplexing;
Finder find_disagreements;
Finder find_odd_times;
