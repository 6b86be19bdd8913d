/* What the names in profilers' files mean. It is declared once, in the text files of src/catalog/schema/, and
 * readers copy it onto their columns, where grouping, comparison and findings look. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/column.h>

/* What follows an event's name in the share of the time that it was counted, and in its standard error. */
#define COUNTED_SUFFIX "@counted"
#define STDDEV_SUFFIX "@stddev"
/* What follows the name of a column of advice in the percentage of the row's time that a fix saves, and in
 * one by which it improves only a part of the hardware. */
#define SAVING_SUFFIX "@saving"
#define LOCAL_GAIN_SUFFIX "@local_gain"

/* The same name means different things to different writers. */
typedef enum Vocabulary {
    VOCABULARY_AMD,
    VOCABULARY_CPU,
    VOCABULARY_PERF_UNITS,
    VOCABULARY_PERF_METRICS,
    VOCABULARY_LIKWID_COUNTERS,
    VOCABULARY_LIKWID_METRICS,
    VOCABULARY_NCU_METRICS,
    VOCABULARY_NCU_LABELS,
    VOCABULARY_TABLE,
    VOCABULARY_PASSES,
    VOCABULARY_COUNT,
} Vocabulary;

/* Two counts of the same work disagree if both their ratio and their difference pass these. */
typedef struct Tolerance {
    double ratio;
    double difference;
} Tolerance;

typedef struct SchemaEntry {
    Column column;       /* without a name or a source */
    bool is_whole;       /* its values are whole numbers, so a column with fractions holds something else */
    Tolerance tolerance; /* in the vocabulary of passes */
} SchemaEntry;

typedef struct Schema Schema;

Schema *schema_new(StringPool *strings);
void schema_delete(Schema *schema);

/* An event is found by its plain name. Listed names come before patterns. NULL if it is unknown. */
const SchemaEntry *schema_find(const Schema *schema, Vocabulary vocabulary, const char *name);
/* Gives the column what the entry declares. It keeps its own unit and meaning where the entry has none. */
void schema_apply(const SchemaEntry *entry, Column *column);
/* Finds and applies the entry for the column's name. Without one it gives false, and changes nothing. */
bool schema_describe(const Schema *schema, Vocabulary vocabulary, Column *column);

/* What one of PAPI's presets counts, for a name such as PAPI_TOT_CYC in any case. NULL if it is no preset. */
const char *preset_meaning(const Schema *schema, const char *name);

/* An event without its PMU, modifiers, channel and copy: `cycles` for cpu_core/cycles/u, perf::cycles or
 * cycles:u@2, and TCC_HIT for TCC_HIT[3]. */
Span plain_event(Span name);
