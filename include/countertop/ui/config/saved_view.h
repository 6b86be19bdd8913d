/* A query and a layout, kept in a file for use on any profile. docs/configuration.md describes the form. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/query/query.h>

enum { MOST_OTHER_PANES = 24 };

/* The file keeps every option of its queries that the table does not mark `is_unsaved`. */
typedef struct SavedView {
    Query query;                    /* of the pane that has the keyboard */
    Query others[MOST_OTHER_PANES]; /* one per view; those that share criteria have those of `query` */
    size_t other_count;
    bool maximised;
    bool ungrouped; /* `query` is a heatmap of one row, which the explorer would otherwise group by kernel */
} SavedView;

/* Makes the named view the focused one. A view that was not saved starts with only the shared criteria. */
void saved_view_turn_to(SavedView *view, const char *name);

/* `name` is a path if it has a slash or ends in .view, and otherwise names a view in the user's folder. */
bool saved_view_read(StringPool *strings, const char *name, SavedView *view, Error *error);
/* Replaces an earlier view of that name, but no other kind of file. */
bool saved_view_write(StringPool *strings, const char *name, const SavedView *view, Error *error);
/* Appends the names of the views in the user's folder. */
void saved_views_list(StringPool *strings, NameArray *names);
