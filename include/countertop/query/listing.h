/* The rows of a view before the query shapes them: single rows of the selection, or groups of them. */
#pragma once

#include <countertop/formula/lift.h>
#include <countertop/query/context.h>
#include <countertop/query/grouping.h>
#include <countertop/query/selection.h>
#include <countertop/query/sheet.h>

typedef struct Listing Listing;
typedef struct Baseline Baseline;

/* How a listing uses its baseline, whose code is in a later module. */
typedef struct BaselineClass {
    /* As listing_resolve, for NAME@baseline and NAME@change. */
    bool (*resolve)(const Listing *listing, const char *name, ColumnArray *columns, Error *error);
    void (*release)(Baseline *baseline);
} BaselineClass;

struct Listing {
    StringPool *strings;
    Selection *selection; /* NULL if only its own columns can be named */
    Table *own;           /* the view's columns; those that are not hidden show by default */
    RowSet *rows;
    size_t key_count;
    const char *default_sort;

    Grouping *grouping; /* the rest is for groups */
    ColumnSource *aggregates;
    Lifting lifting;
    Baseline *baseline; /* may be NULL */
    const BaselineClass *baseline_class;
};

/* The selected rows themselves, with no columns yet. */
void listing_init(Listing *listing, Selection *selection);
/* All the rows of a finished table, which it takes over. */
void listing_init_table(Listing *listing, StringPool *strings, Table *table);
/* Groups the selection by the comma-separated names, which become its first columns. NULL makes one group. */
bool listing_init_grouped(Listing *listing, Selection *selection, const char *by, Task *task);
void listing_done(Listing *listing);

/* For groups of dispatches: adds calls, total_ns and the other figures, and sorts by time. */
bool listing_add_statistics(Listing *listing, Task *task, Value *total);
/* The same, but the figures are hidden: they give the order, and show only if --columns names them. */
bool listing_add_hidden_statistics(Listing *listing, Task *task, Value *total);
/* Adds a column of the selection, or a derived one or a metric; for groups it is folded. */
bool listing_add(Listing *listing, const char *name, Error *error);
/* The same, and then its change from any baseline. */
bool listing_add_with_change(Listing *listing, const char *name, Error *error);
/* Appends the columns that a name stands for: one, or one per channel. */
bool listing_resolve(const Listing *listing, const char *name, ColumnArray *columns, Error *error);

/* The column for one node of the selection's program. */
static inline Column listing_column(const Listing *listing, NodeId node)
{
    return listing->grouping ? lift_to_groups(&listing->lifting, node)
                             : program_column(compiler_program(listing->selection->compiler), node);
}

/* Applies the query's columns, sort and limit. */
bool listing_shape(const Listing *listing, const Query *query, Task *task, Sheet *sheet);

static inline bool name_is_compared(Span name)
{
    return span_ends_with(name, "@baseline") || span_ends_with(name, "@change");
}
