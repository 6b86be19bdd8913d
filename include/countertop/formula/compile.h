/* From the text of a formula to nodes of a program. docs/formulas.md describes the language. */
#pragma once

#include <countertop/formula/catalog.h>
#include <countertop/formula/program.h>
#include <countertop/formula/spelling.h>
#include <countertop/model/machine_catalog.h>

/* What names can mean, in the order in which they are tried. It must outlive the compiler. */
typedef struct Scope {
    const Definition *derived;
    size_t derived_count;
    const Table *summary; /* figures of each row's group, such as its kernel's median; may be NULL */
    const Table *table;
    const Catalog *catalog;
    const Machine *machine; /* may be NULL */
    const Engine *engine;   /* whose catalog of machines declares the constants */
} Scope;

/* A value per row, or one per row and channel. It belongs to the compiler. */
typedef struct Compiled {
    const NodeId *nodes;
    size_t count;
    const uint32_t *channels; /* the number of each node's channel; NULL for a single value */
    ColumnType type;
    const char *name; /* these describe a formula that is just a name; NULL otherwise */
    const char *meaning;
    Unit unit;
    bool derived;
} Compiled;

typedef struct Compiler Compiler;

Compiler *compiler_new(StringPool *strings, const Scope *scope);
void compiler_delete(Compiler *compiler);
Program *compiler_program(const Compiler *compiler);

/* An error gives the column in `text`, and suggests the nearest name for an unknown one. */
bool compile_formula(Compiler *compiler, const char *text, Compiled *compiled, Error *error);

#define CAPTURE_COLUMN "capture"

/* For one name, which needs no quoting here. A /regex/ stands for what it captures of the kernel's name. */
bool compile_name(Compiler *compiler, const char *name, Compiled *compiled, Error *error);

/* Leaves one value for every `size` channels, numbered from 0. */
void compiled_group_channels(Compiler *compiler, Compiled *compiled, uint32_t size);

/* Appends the names that a formula has, each once, with [*] where it is written. */
void formula_list_names(const Compiler *compiler, const char *text, NameArray *names);

typedef enum Availability {
    METRIC_UNTRIED,
    METRIC_COMPILING,
    METRIC_READY,
    METRIC_WITHHELD, /* its counters exist, but a constant or the duration does not: every value is missing */
    METRIC_LACKS_COUNTER,
    METRIC_FOREIGN, /* it does not hold for this architecture */
    METRIC_FAULTY,
} Availability;

/* The outcome of compiling a metric. */
typedef struct Attempt {
    Availability availability;
    const char *formula; /* the alternative that was taken, or else the first that was tried */
    const char *reason;  /* why it is not ready, in words that follow its name */
    const char *lacking; /* for METRIC_LACKS_COUNTER, all that must be collected: "A, B (or C)" */
    Compiled compiled;   /* if it is ready or withheld */
} Attempt;

/* For a metric of the scope's catalog. The result belongs to the compiler. */
const Attempt *compile_metric(Compiler *compiler, const Metric *metric);
