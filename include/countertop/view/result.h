/* A view's answer to a query: a sheet, and the data of its picture if it has one. */
#pragma once

#include <countertop/analysis/names/legend.h>
#include <countertop/query/context.h>
#include <countertop/query/selection.h>
#include <countertop/query/sheet.h>
#include <countertop/query/small_table.h>
#include <countertop/view/survey.h>

typedef struct View View;

/* One kind of picture data. The header that declares it also has its accessor, such as result_heatmap. */
typedef struct PictureType {
    void (*release)(void *picture);
} PictureType;

/* It owns all that it needs, does not change once built, and may cross threads. */
typedef struct Result {
    References references;
    const View *view;
    const Engine *engine;
    Profile *profile;
    Query query;
    Subject subject;      /* which of the profile's tables the criteria chose rows from */
    QueryContext context; /* the four above, as analyses take them */
    Sheet sheet;          /* with a picture, the picture's header says what the sheet holds */
    bool is_grouped;      /* each row of the sheet stands for a group of rows */
    bool says_little;     /* its rows add nothing to other views, so a whole report leaves it out */
    void *picture;        /* may be NULL */
    const PictureType *picture_type;
    Legend *legend;  /* only with the picture of a view that colours kernels */
    size_t selected; /* the rows that meet the criteria */
    size_t available;
    size_t undivided;      /* the selected rows that lack what `per` divides their counts by */
    Value total_ns;        /* the selection's time, where the view has summed it */
    Value longest_percent; /* the greatest share that one kernel has of that time */
    const char *metric;    /* what the correlations are with */
    const char *remark;    /* an interned sentence that must be read with the rows; may be NULL */
    const char *footnote;  /* interned lines on what the rows leave out, which are no notice; may be NULL */
    Block *kernels;        /* in a picture with a row per kernel, the kernel at each position */
    ColumnSurvey *surveys; /* in a picture, by column of the sheet; may be NULL */
    Block *
        *totals; /* likewise: one row for all the sheet's, and then its doubts. Any may be NULL, as may all */
} Result;

Result *result_retain(Result *result);
void result_release(Result *result);

static inline bool result_is_grouped(const Result *result)
{
    return result->is_grouped;
}

/* NULL if that column of the sheet was not surveyed. */
static inline const ColumnSurvey *result_survey(const Result *result, size_t column)
{
    return result->surveys && result->surveys[column].is_done ? &result->surveys[column] : NULL;
}

/* NULL unless the result has a picture of that type. */
void *result_picture(const Result *result, const PictureType *type);

/* The rest is for the views that build a result. */

/* Takes over the picture, and gives it back. */
void *result_set_picture(Result *result, const PictureType *type, void *picture);
/* Makes the sheet from a finished table, which it takes over. `sort` is the default order, and may be
 * NULL. */
bool list_table(Result *result, Table *table, size_t key_count, const char *sort, Task *task);
/* The same for rows, if `filled` says that all went well; either way it disposes of them. */
bool list_rows(Result *result, SmallTable *rows, bool filled, size_t key_count, const char *sort, Task *task);
/* Makes the sheet from the selected rows with all their columns. */
bool list_selected_rows(Result *result, Selection *selection, Task *task);
/* The same with some hidden columns too, whose list ends with COLUMN_NONE. */
bool list_selected_rows_with(Result *result, Selection *selection, const ColumnId *revealed, Task *task);
/* The same with the columns of a changed copy of the selection's table, which it takes over. */
bool list_selected_rows_of(Result *result, Selection *selection, Table *table, Task *task);
