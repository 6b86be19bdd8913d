/* Random delimited text for property tests, and what libcsv makes of it. */
#pragma once

#include "support/support.h"

typedef struct Recipe {
    char delimiter;
    size_t width; /* with three or more, field 1 is never empty, so it can name the row */
    size_t rows;
    size_t odd_one_in;       /* how rarely a field has a doubled quote, a line end or padding */
    size_t malformed_one_in; /* how rarely a record is malformed; 0 for never */
    size_t long_field;       /* the length of one field of the middle row; 0 for nothing special */
} Recipe;

typedef struct CsvSample {
    Text text;             /* a header "f0,f1,...", then the rows; SCAN_PADDING follows it */
    ARRAY(uint64_t) lines; /* on which each record starts, the header too */
} CsvSample;

CsvSample csv_sample_new(const Recipe *recipe, uint64_t *seed);
void csv_sample_done(CsvSample *sample);
/* Makes SCAN_PADDING bytes after the text readable. They are all special, so a scan must not heed them. */
void pad_for_scanning(Text *text);

typedef struct Definition {
    StringPool *strings;
    NameArray fields;        /* of every record in turn */
    IndexArray record_ends;  /* in `fields`; blank lines are no records */
    bool stopped_at_a_fault; /* the records are those before it */
} Definition;

/* Hands the whole text to libcsv in strict mode. The text must not hold NUL. */
Definition definition_of(Span text, char delimiter, StringPool *strings);
void definition_done(Definition *definition);
