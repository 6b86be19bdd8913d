/* A sample opened as a CsvFile under some setting, and checks of what it holds. */
#pragma once

#include "csv_sample.h"

#include <countertop/io/csv/csv_file.h>

enum { NAME_FIELD = 1, ONE_CHUNK = 1 << 20 };

typedef struct Setting {
    ScanPath path;
    size_t threads;
    size_t chunk_bytes;
    size_t cache_bytes;
    bool with_numbers; /* fields 0 and 2 are typed as numbers, which much of the text is not */
    bool all_numbers;  /* so are all the others, but for the name and the last */
    bool with_repeats; /* records are expected to differ in fields 2 and 3 alone, and all but field 3 are keys
                        */
    bool wants_all;    /* the index keeps the numbers that it can */
} Setting;

typedef struct Opened {
    Engine *engine;
    Task task;
    Notices *notices;
    Table *table;
    size_t rows_left_out;
} Opened;

/* Successive rounds go through every pair of scan path and thread count. */
Setting setting_for(size_t round, size_t file_bytes, uint64_t *seed);
Opened open_with(const char *path, Setting setting);
void opened_done(Opened *opened);
/* A block for each of `count` columns from `first` on, with all the rows. */
Block **read_columns(Opened *opened, size_t first, size_t count);
/* Cells are trimmed inside their quotes too, and an empty one is missing. */
void check_columns(Opened *opened, const Definition *definition, size_t first, size_t count);
/* Everything that a user could see of the file. */
const char *describe(Fixture *fixture, const char *path, Setting setting, size_t *rows_left_out);
