/* A column for each metric of an ncu report, in its base unit. */
#pragma once

#include "nvidia_rows.h"
#include "nvidia_units.h"

/* Its strings are interned. */
typedef struct NcuMetric {
    const char *name;
    const char *section; /* empty in the raw form; NULL for a field that identifies the launch */
    Scaling scaling;
} NcuMetric;

typedef struct NcuColumn NcuColumn;

/* Zero it, and set `rows` and `mark`. */
typedef struct NcuMetrics {
    NvidiaRows *rows;
    DecimalMark mark;
    ARRAY(NcuColumn) columns;
    HashIndex by_name;
} NcuMetrics;

bool ncu_metric_is_duration(const NcuMetric *metric);

void ncu_metrics_done(NcuMetrics *metrics);
bool ncu_metrics_have(const NcuMetrics *metrics, const NcuMetric *metric, size_t row);

void ncu_metrics_set(NcuMetrics *metrics, const NcuMetric *metric, size_t row, Span cell,
                     const CsvLine *line);
/* Gives the rows their durations, and whatever else only a metric tells. Metrics that share a name get their
 * sections' too. The result is the model of the GPU, or NULL unless the rows agree on one. */
const char *ncu_metrics_finish(NcuMetrics *metrics);
/* Lets every label be named with its section, so that a formula holds whichever sections were collected. */
void ncu_metrics_add_aliases(const NcuMetrics *metrics, Table *table);
