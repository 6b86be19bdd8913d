/* A list's metrics, with their names and formulas in the catalog. */
#pragma once

#include "expression.h"
#include "listed_events.h"

typedef struct ListedMetric {
    const Entry *entry;
    const char *name;   /* in the catalog */
    const char *core;   /* the kind that it is for, in a hybrid processor; otherwise NULL */
    const char *reason; /* why it has no formula; NULL if it has one */
    Term term;          /* before its scale is applied */
    double scale;
    const char *unit;     /* may be NULL */
    bool is_of_first_one; /* perf gives it for each chip or core, and the formula is that of number 0 */
    bool is_started;
} ListedMetric;

typedef struct ListedMetrics {
    ListedMetric *items;
    size_t count;
    HashIndex by_name; /* as the list has it */
} ListedMetrics;

/* Adds a row for each event that a metric names. The entries must outlive the metrics. */
ListedMetrics listed_metrics_translate(const EntryArray *entries, ListedEvents *events);
void listed_metrics_done(ListedMetrics *metrics);
/* By the list's own name, whatever its case. One for the kind of core comes first. NULL if there is none. */
ListedMetric *listed_metrics_find(const ListedMetrics *metrics, Span name, const char *core);
