/* What a sheet's columns hold over all its rows, so that a screen can choose their scale and order before it
 * has shown them all. */
#pragma once

#include <countertop/model/row_set.h>
#include <countertop/query/notation.h>
#include <countertop/query/sheet.h>

/* A zeroed one says nothing. */
typedef struct ColumnSurvey {
    Magnitudes magnitudes;
    Value first;
    bool is_done;
    bool varies; /* otherwise every row has `first`, which may be missing */
} ColumnSurvey;

typedef bool ColumnTest(const Column *column);

/* Gives a survey for each of the sheet's columns, and fills in those that `is_wanted`, or all if it is NULL.
 * `rows` are those of the sheet's table that it shows, or NULL for all. The caller frees the result; NULL
 * after a failure. */
ColumnSurvey *sheet_survey(const Sheet *sheet, const RowSet *rows, ColumnTest *is_wanted, Task *task);
