/* Named metrics, rules and limits, written as text. docs/metrics.md describes the form. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/hash.h>
#include <countertop/base/units.h>
#include <countertop/formula/limit.h>
#include <countertop/formula/rule.h>
#include <countertop/model/engine.h>
#include <countertop/model/machine.h>

typedef struct Alternative {
    const char *formula;
    const char *architectures; /* separated by spaces; NULL for those of the metric */
} Alternative;

/* The first alternative that holds for the architecture, and whose counters exist, is used. */
typedef ARRAY(Alternative) Alternatives;

typedef struct Metric {
    const char *name;
    const char *section; /* may be NULL, like the next three */
    const char *unit_name;
    const char *about;
    const char *architectures;
    const char *unless;   /* columns, between spaces, that show other hardware; may be NULL */
    const char *parent;   /* the metric that this is a share of, which is listed before it; may be NULL */
    const char *resource; /* that it keeps busy, and so may limit a kernel; may be NULL, like the next */
    const char *rivals;   /* a word for the summary's metrics of which only those in use are shown */
    unsigned hardware;    /* of Hardware: on any other it is listed only if it can be computed; 0 for any */
    Unit unit;
    Alternatives formulas;
    Alternatives peaks;
    bool is_part;      /* formulas may name it, but it is not listed */
    bool per_channel;  /* its first formula gives a value for each channel */
    bool in_summary;   /* it is on the metrics pane's opening screen */
    bool is_of_list;   /* a list of events gave it, so the built-in metrics do not see it */
    bool per_dispatch; /* --per leaves it as it is */
} Metric;

/* A zeroed one is empty. */
typedef struct Catalog {
    ARRAY(Metric) metrics;
    size_t built_in_count; /* those metrics come first */
    HashIndex by_name;
    ARRAY(ThresholdRule) rules;  /* a later one takes the place of one with its name */
    ARRAY(HardwareLimit) limits; /* likewise */
} Catalog;

/* The built-in entries and the user's. It is read on first use, and belongs to the engine. */
const Catalog *engine_catalog(const Engine *engine);
/* Adds the user's files. Call it before anything uses the engine's catalog. */
void engine_add_metrics(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults);
/* The same for Profile.listed_metrics. */
void engine_add_listed_metrics(const Engine *engine, CatalogFile file, Notices *faults);

/* Adds one file of the user's. An entry with a mistake is left out, and becomes one of the `faults`. */
void catalog_read(Catalog *catalog, StringPool *strings, CatalogFile file, Notices *faults);
void catalog_done(Catalog *catalog);

const Metric *catalog_find(const Catalog *catalog, const char *name);
/* Whether a list such as "gfx90a gfx94x" has the architecture. An x stands for any character. */
bool architectures_include(const char *architectures, const char *architecture);
