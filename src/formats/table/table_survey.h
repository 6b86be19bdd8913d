/* Finds a table of numbers at the start of an input. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct FieldSurvey {
    size_t numbers;
    size_t words;
} FieldSurvey;

/* What the first lines under a header hold. */
typedef struct Survey {
    size_t width;
    size_t rows;
    size_t other_lines;
    FieldSurvey *fields;
} Survey;

/* An input that starts at the header, so that the CSV layer takes no title for it. */
typedef struct Found {
    Input input;
    uint64_t lines_before;
    Survey survey;

} Found;

/* Takes any line of names for a header, so it is for the input of a Found. */
extern const HeaderTest table_header_test;

/* The caller frees the survey's fields, if it is found. */
bool table_survey(const Input *input, Found *found);
/* For an input that holds no table: sets the error if the cause is a row of numbers that its header does not
 * fit. */
bool explain_widths(const Input *input, Error *error);
