/* Named metrics, written as text. A metric is offered wherever the inputs of one of its formulas exist. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>
#include <countertop/base/units.h>

typedef struct Metric {
    const char *name;
    Unit unit;
    const char *about;
    NameArray formulas; /* alternatives; the first that compiles is used */
} Metric;

typedef ARRAY(Metric) Catalog;

/* Adds the metrics in `text`, which has the form of src/formula/catalog.txt. */
bool catalog_read(Catalog *catalog, StringPool *strings, const char *file, Span text, Error *error);
bool catalog_read_built_in(Catalog *catalog, StringPool *strings, Error *error);
void catalog_done(Catalog *catalog);

const Metric *catalog_find(const Catalog *catalog, const char *name);
