/* What the start of a delimited file says about all of it: the header, the dialect and each field's type. */
#pragma once

#include <countertop/base/number.h>
#include <countertop/io/delimited.h>
#include <countertop/io/format.h>

#define NO_FIELD SIZE_MAX

typedef enum ScanPath { SCAN_PORTABLE, SCAN_AVX2, SCAN_AVX512 } ScanPath;

/* The fastest path that this processor has. */
ScanPath scan_path_best(void);

typedef struct Dialect {
    char delimiter;
    ScanPath path;
    /* The header's number of fields, or 0. Knowing it, the reader can tell two stray quotes from a cell of
     * several lines, and the commas in a kernel's signature from delimiters. */
    size_t width;
    bool has_single_lines; /* a quoted line end is always a fault */
    size_t raw_field;      /* from 1, a field in which the writer does not double quotes; 0 for none */
} Dialect;

typedef enum FieldType {
    FIELD_NUMBER,
    FIELD_WHOLE, /* a 64-bit integer, to which a fraction is rounded */
    FIELD_TEXT,
    FIELD_KERNEL, /* text, demangled and less any spelling of the ".kd" suffix */
} FieldType;

static inline bool field_is_text(FieldType type)
{
    return type == FIELD_TEXT || type == FIELD_KERNEL;
}

typedef struct CsvField {
    const char *name; /* interned and unique; NULL for line numbers and empty columns, which are no data */
    FieldType type;
    bool
        is_key; /* read while indexing, and kept. Only the name may be a FIELD_NUMBER, and is then not kept */
    bool is_wanted;      /* a query will read it, so a number is kept like a key while memory allows */
    bool is_count;       /* a negative value gets a notice */
    bool looks_counted;  /* every sampled value is a whole number */
    const char *example; /* the first sampled value; may be NULL */
    const char *prefix;  /* a word that may stand before the number, with a space; usually NULL */
} CsvField;

typedef struct CsvLayout {
    Dialect dialect;
    DecimalMark mark;
    ARRAY(CsvField) fields;
    const char *header;   /* its fields, joined by line feeds */
    uint64_t header_line; /* or that of a rule under it */
    uint64_t data_offset; /* just after the header's line end */
    size_t name_field;    /* the key that every row must have */
    size_t chunk_bytes;   /* how much one thread scans at a time */
    /* A text key, or 0. It tells the scan that neighbouring records mostly differ only in this field and the
     * next one, which must be no key, as a counter's name and value do in the long form. */
    size_t varying_field;
    bool omits_checkpoints; /* no query will read a few fields that are not kept */
    bool is_read_once;      /* nor any other */
} CsvLayout;

/* How a format knows its header among titles and program output. */
typedef struct HeaderTest {
    const char *word; /* that the line must contain */
    bool (*accepts)(const Fields *fields);
    bool trusts_rows; /* the lines under the header need not hold numbers */
} HeaderTest;

/* Whether a column only numbers the rows: a web page numbers the header too, and pandas leaves its index
 * unnamed. */
bool csv_names_no_data(Span name, size_t field);
/* Whether the line is one such as |---|--:| or ---- ----, which some tables have under their header. */
bool csv_is_rule(Span line);

bool csv_has_header(const Input *input, const HeaderTest *test);
/* The delimiter of that header; NUL if there is none. */
char csv_find_delimiter(const Input *input, const HeaderTest *test);
/* The delimiter at which this line splits into such a header; NUL if there is none. */
char csv_split_header(const Input *input, const HeaderTest *test, Span line, Fields *fields);
/* Types each field as FIELD_NUMBER or FIELD_TEXT from the first rows. The format then refines the types and
 * chooses the keys. */
bool csv_layout_read(CsvLayout *layout, const Input *input, const HeaderTest *test, Error *error);
void csv_layout_done(CsvLayout *layout);
