/* What deserves attention in a program and in its data, ranked by the time at stake. */
#pragma once

#include <countertop/query/context.h>
#include <countertop/query/selection.h>

/* From this share of its roof on, a kernel is near it. */
enum { NEAR_ROOF_PERCENT = 75 };

/* What the findings of one rule have in common. Its strings are static or interned. */
typedef struct Topic {
    const char *rule;
    const char *subjects; /* what its findings are about, in the plural */
    const char *advice;
    const char *view;
    bool about_data;
} Topic;

/* Where the evidence of a finding is plainest. Any member may be missing. */
typedef struct FindingPlace {
    Value rank;
    Value channel;
    Value row;  /* in the table of dispatches or runs */
    Value gpu;  /* its name, as lanes have it */
    Value from; /* in the units of the column `time`, like the next */
    Value to;
    Value kernel; /* this and the next two are of the dispatch in `row`, unless that only ends a gap */
    Value dispatch;
    Value start;
} FindingPlace;

typedef struct Finding {
    Topic topic;
    const char *subject; /* interned or static, like the next five, which may be NULL */
    const char *kernel;
    const char *metric;
    const char *column; /* that has the metric, where its name is not the formula */
    const char *by;
    const char *sort; /* the order that brings the evidence to the top of its view */
    size_t row;       /* the listing's row, for a finding about one kernel or run */
    double stake;     /* in nanoseconds; NaN where it is not known */
    /* The share of all the time that is at stake or in doubt; it ranks findings, and may be NaN. */
    double share;
    /* The subject's share of all the time; with too little it gets no row, but with NaN it does. */
    double subject_share;
    /* Where it says only that a kernel is near its roof: of how many of its subjects that is true. */
    size_t near_roof;
    FindingPlace place;
    Text headline; /* a few words with the key figure, to follow the subject and a colon */
    Text evidence;
    Text where;
} Finding;

/* A rule that could not run, on the whole selection or on a part of it. Its strings are static or
 * interned. */
typedef struct SkippedRule {
    const char *rule;
    const char *reason;
    const char *remedy;
} SkippedRule;

/* Findings lead to views by name. The views are a later module, so the caller answers for them. */
typedef struct ViewQuestions {
    bool (*exists)(const char *view);
    bool (*lists_dispatches)(const char *view);
} ViewQuestions;

typedef struct FindingsReport {
    ARRAY(Finding) findings; /* the most important first; one of them may stand for the rest of its rule's */
    ARRAY(SkippedRule) skipped;
    size_t skipped_rules; /* the distinct ones among those */
    Value total_ns;       /* the selected kernels' time */
    double total;         /* the same, or that of the runs; NaN where it is not known */
    const char *remark;   /* an interned sentence on a faulty rule; may be NULL */
    const char *footnote; /* interned lines on what was not judged; may be NULL */
} FindingsReport;

/* Applies every rule to a selection that has run. Pair it with findings_report_done, even after a failure. */
bool findings_report(FindingsReport *report, const QueryContext *context, Selection *selection,
                     const ViewQuestions *views, Task *task);
void findings_report_done(FindingsReport *report);

/* By the time at stake, except for the last, which is a doubt about the figures. */
typedef enum Severity { SEVERITY_HIGH, SEVERITY_MEDIUM, SEVERITY_LOW, SEVERITY_DATA } Severity;

Severity finding_severity(const Finding *finding);
const char *severity_name(Severity severity);
