/* The objects of Linux's pmu-events files, of Intel's perfmon files and of `perf list -j`. */
#pragma once

#include <countertop/io/format.h>

typedef enum EntryField {
    ENTRY_EVENT,
    ENTRY_STANDARD, /* names an entry of the architecture's common files */
    ENTRY_CODE,
    ENTRY_MASK,
    ENTRY_ENCODING,
    ENTRY_TYPE,
    ENTRY_COUNTERS,
    ENTRY_UNIT,
    ENTRY_BRIEF,
    ENTRY_DETAILS,
    ENTRY_METRIC,
    ENTRY_EXPRESSION,
    ENTRY_GROUPS,
    ENTRY_SCALE,
    ENTRY_FIELD_COUNT,
} EntryField;

/* Its strings are interned, and NULL where they are absent or empty. */
typedef struct Entry {
    const char *fields[ENTRY_FIELD_COUNT];
    const char *path;
    uint64_t line; /* only of one that has ENTRY_STANDARD; 0 if it is not known */
} Entry;

typedef ARRAY(Entry) EntryArray;

bool entries_are_in(const Input *input);
/* Whether the folder holds one processor's list and nothing else. */
bool entries_fill_folder(const Engine *engine, const char *path);
/* Each completes the entries from the common files in the folders above. */
bool entries_read_file(const Input *input, Task *task, EntryArray *entries);
bool entries_read_folder(const Input *input, Task *task, EntryArray *entries);

/* Splits a ScaleUnit such as 6.1e-5MiB. It may be NULL, and the factor is 1 if it has none. */
double scale_factor(const char *scale, const char **unit);
