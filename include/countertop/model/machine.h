/* The hardware that a profile was taken on, as the constants that formulas name with a $. A plain value.
 * Which constants exist is declared in the catalog of machines. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/base/value.h>

/* How many constants the catalog and the user's files may declare together. */
enum { MOST_CONSTANTS = 64 };

typedef struct ConstantDefinition {
    size_t index;            /* in the order of declaration, and in every machine's constants */
    const char *name;        /* in lower case and without its $, such as cu_count */
    const char *meaning;     /* a phrase */
    const char *examples;    /* of its values if they are text, separated by spaces; NULL for a number */
    const char *measured_in; /* the file that gives it if it is a measurement; NULL otherwise */
    double tolerance;        /* the fraction by which it varies between boards of one model */
    bool is_divided;         /* among the dies, so that a partition has its share */
} ConstantDefinition;

/* A zeroed one is missing. */
typedef struct Constant {
    Value value;
    const ConstantDefinition *definition;
    const char *source; /* a file's name, "the known MI300X" or "--set" */
    bool doubtful;      /* it contradicts the known machine, so nothing may be computed from it */
    bool from_catalog;  /* and not from the profile's files or --set */
} Constant;

/* The kinds of processor, as bits, since a stack may have several. */
typedef enum Hardware {
    HARDWARE_CPU = 1 << 0,
    HARDWARE_AMD_GPU = 1 << 1,
    HARDWARE_NVIDIA_GPU = 1 << 2
} Hardware;

/* Whether two sets of Hardware exclude each other. An empty one stands for any. */
static inline bool hardware_differs(unsigned a, unsigned b)
{
    return a && b && !(a & b);
}

/* A zeroed one describes nothing. What it points to lives as long as the engine. */
typedef struct Machine {
    const char *model; /* such as MI300X; may be NULL */
    Constant constants[MOST_CONSTANTS];
    unsigned hardware; /* the GPUs that the formats of its files are for */
} Machine;

/* A constant's name without any leading $. */
Span constant_plain_name(Span name);
/* Whether it can have this value: a number above zero, or text that starts with the letters of an example. */
bool constant_accepts(const ConstantDefinition *definition, Value value);
/* Reads a value that it accepts. */
bool constant_parse(const ConstantDefinition *definition, StringPool *strings, Span text, Value *value,
                    Error *error);

static inline bool constant_is_measured(const Constant *constant)
{
    return constant->definition && constant->definition->measured_in;
}

/* Ignores case and a leading $. NULL where the machine lacks it. */
const Constant *machine_find(const Machine *machine, const char *name);
/* Missing where the machine lacks it. This and the next also give a value that is in doubt. */
Value machine_value(const Machine *machine, const char *name);
/* $arch, such as gfx90a, or NULL. */
const char *machine_architecture(const Machine *machine);

void machine_put(Machine *machine, Constant constant);
/* Copies what `other` has and `machine` lacks. A profile's own measurement also replaces the catalog's. */
void machine_merge(Machine *machine, const Machine *other);
/* Whether they describe the same hardware. Sources do not count, nor do measurements, which never repeat. */
bool machine_equals(const Machine *a, const Machine *b);
