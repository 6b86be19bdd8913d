/* A delimited file from which a format wants a few columns, by name. */
#pragma once

#include <countertop/io/csv/csv_file.h>
#include <countertop/io/csv/csv_layout.h>
#include <countertop/model/durations.h>

enum { MOST_WANTED_FIELDS = 24 };

typedef struct WantedField {
    const char *spellings; /* separated by '|', the preferred one first; case is ignored */
    FieldType type;
    bool is_key;
    bool is_timestamp;
} WantedField;

/* For header tests. */
bool fields_include(const Fields *fields, const char *spellings);

typedef struct NamedCsvForm {
    const HeaderTest *test;
    const WantedField *wanted; /* the first is text that `test` requires; a row without it is left out */
    size_t wanted_count;
    bool has_raw_names; /* the writer does not double the quotes within the first wanted field */
} NamedCsvForm;

typedef struct NamedCsv {
    Table *records;                            /* has at least one row */
    const Column *columns[MOST_WANTED_FIELDS]; /* lazy, in the form's order; NULL where the file has none */
    Block *values[MOST_WANTED_FIELDS];         /* the same in full, and all missing where the file has none */
    Origin origin;
    size_t rows_left_out;
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
} NamedCsv;

/* Scans the file, and leaves `values` unset. Pair either with named_csv_done, whatever it gives. */
bool named_csv_open(NamedCsv *csv, const NamedCsvForm *form, const Input *input, Task *task);
/* For small files: sets `values` too. */
bool named_csv_read(NamedCsv *csv, const NamedCsvForm *form, const Input *input, Task *task);
void named_csv_done(NamedCsv *csv);

/* A profile for the file, with no tables yet. */
Profile *named_csv_profile(const NamedCsv *csv, const Input *input);

/* True, with a notice, if a spreadsheet has saved the field's timestamps with about six digits. */
bool csv_times_are_rounded(const CsvField *field, uint64_t header_line, const Input *input);
/* Fails with the reason why the first row was left out, or else because there was none. */
bool csv_refuse_empty(uint64_t header_line, LeftOut left_out, const Input *input, Error *error);
