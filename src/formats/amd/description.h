/* What a file says of its GPU, and the check of that against the known GPUs. */
#pragma once

#include <countertop/io/csv/named_csv.h>

typedef struct Description {
    const Input *input;
    uint64_t line; /* 0 for the file as a whole */
    Machine machine;
    const char *product;        /* such as MI300X_A1 or AMD Instinct MI210; interned, or NULL */
    Value chip_id;              /* the PCI device id */
    unsigned memory_partitions; /* 4 under NPS4; 0 where the file does not say */
} Description;

/* `constant` is the name of a built-in one. A value that it cannot have, such as 0 or N/A, is ignored. */
void description_set(Description *description, const char *constant, Value value);
void description_unset(Description *description, const char *constant);

/* The machine with its model's short name. Constants that contradict the known GPU are doubtful, with a
 * notice; those that the file lacks are the known GPU's, if that is certain and unpartitioned. */
Machine description_check(const Description *description);

typedef Machine (*Describer)(const NamedCsv *csv, const Input *input);

/* Reads a small table, and publishes a profile that has no rows, only the machine. */
bool description_read(const NamedCsvForm *form, Describer describe, const Input *input, Task *task);

#define DESCRIPTION_ALONE \
    "this describes a machine and holds no measurements; open the profile beside it, or its folder"
