/* A query and a layout, kept in a file for use on any profile. docs/configuration.md describes the form. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/query/query.h>

enum { MOST_OTHER_PANES = 12 };

/* It has no machine or constants, which would be wrong for another profile. */
typedef struct SavedView {
    Query query;                    /* of the pane that has the keyboard */
    Query others[MOST_OTHER_PANES]; /* each of a different view; those that share criteria have the first's */
    size_t other_count;
    bool maximised;
    bool ungrouped; /* the first is a heatmap of one row, though the explorer would start it by kernel */
} SavedView;

/* Gives the keyboard to the view of that name. If it was not saved, it has only the criteria. */
void saved_view_turn_to(SavedView *view, const char *name);

/* `name` is that of one in the user's folder, or else a path: one with a slash, or that ends in .view. */
bool saved_view_read(StringPool *strings, const char *name, SavedView *view, Error *error);
/* Replaces an earlier view of that name, but no other kind of file. */
bool saved_view_write(StringPool *strings, const char *name, const SavedView *view, Error *error);
/* Appends the names of those in the user's folder. */
void saved_views_list(StringPool *strings, NameArray *names);
