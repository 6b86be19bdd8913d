/* Splits one line of delimited text with libcsv, for headers and small tables. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>

/* A zeroed one is ready, and may be used again and again. */
typedef struct Fields {
    ARRAY(Span) spans; /* unquoted and trimmed; valid until the next use */
    Text storage;
} Fields;

void fields_done(Fields *fields);

/* False if the line's quotes are wrong. A blank line has no fields. */
bool fields_split_line(Fields *fields, Span line, char delimiter);

/* How many there are without the empty ones that pad the line. */
size_t fields_filled(const Fields *fields);

typedef enum Splitting {
    SPLIT_DONE,
    SPLIT_INCOMPLETE, /* the text ended first, and more may follow */
    SPLIT_BAD_QUOTE,
} Splitting;

/* Splits the record that starts `text`, which may span lines, and sets `*length` to its bytes, with the one
 * CR or LF that ends it. `is_last` says that nothing follows the text. */
Splitting fields_split_record(Fields *fields, Span text, char delimiter, bool is_last, size_t *length);
