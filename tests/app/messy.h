/* Writes a table as people, spreadsheets and jobs leave it. */
#pragma once

#include "support/support.h"

typedef enum Encoding { UTF8, LATIN_1, UTF16_LITTLE, UTF16_BIG } Encoding;
typedef enum Spelling { AS_GIVEN, WITH_ZERO_FRACTION, WITH_EXPONENT } Spelling;

/* A zeroed one gives the clean file. */
typedef struct Mess {
    const char *name;
    const char *separator; /* "  " aligns the columns */
    bool has_decimal_commas;
    const char *grouping;
    Spelling spelling;
    const char *line_end;
    Encoding encoding;
    const char *above;
    const char *inside; /* before the last row */
    const char *below;
    bool repeats_header; /* there too */
    bool quotes_header;
    char (*header_case)(char);
    bool pads_header;
    const char *index_name; /* of a first column that numbers the rows */
    const char *row_end;
    bool lacks_final_line_end;
} Mess;

/* `table` has '~' between its cells, and the first of its lines is the header. */
const char *messy_write(Fixture *fixture, const char *name, const char *table, const Mess *mess);
