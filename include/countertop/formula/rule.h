/* The catalog's rules, which make findings from thresholds. docs/findings.md describes the form. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/units.h>
#include <countertop/model/catalog_text.h>

/* Some words of a sentence, and the figure that follows them. */
typedef struct Phrase {
    const char *words;
    const char *formula; /* NULL at the end of the sentence */
    Unit unit;           /* UNIT_NONE for the formula's own */
} Phrase;

typedef ARRAY(Phrase) Sentence;

typedef struct ThresholdRule {
    const char *name;
    NameArray conditions; /* all must hold; each is only worked out if the earlier ones hold somewhere */
    NameArray stakes;     /* formulas in nanoseconds; the first whose inputs are known is used */
    Sentence sentence;
    Sentence headline;  /* may be empty */
    const char *advice; /* may be NULL, like the next six */
    const char *remedy; /* for a profile that lacks the rule's columns */
    const char *architectures;
    const char *view;
    const char *where;
    const char *metric;
    const char *by;
    unsigned hardware; /* as a metric has it */
    bool over_runs;    /* and not over kernels */
    bool about_data;   /* and not about the program */
    bool needs_trace;
    bool is_fallback; /* it stands in for another, so the lack of its counters is not worth telling */
} ThresholdRule;

/* Reads a `rule` entry. Pair it with rule_done, whatever it gives. */
bool rule_read(ThresholdRule *rule, CatalogEntry *entry, Error *error);
void rule_done(ThresholdRule *rule);
