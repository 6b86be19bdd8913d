/* What the picture of the tree has beside its rows, which are only those that are not folded away. */
#pragma once

#include <countertop/analysis/host/call_tree.h>
#include <countertop/view/view.h>

typedef struct TreeRow {
    const char *name;
    uint64_t path;
    EventKind kind;
    bool has_children;
    bool is_open;
    size_t parent; /* its row; SIZE_MAX at the top */
} TreeRow;

typedef ARRAY(TreeRow) TreeRows;

extern const PictureType tree_rows_type;

/* NULL if the result has none. */
static inline const TreeRows *result_tree(const Result *result)
{
    return result_picture(result, &tree_rows_type);
}

/* The query's `toggled` with that node folded if it is open, and unfolded if not. It is interned. */
const char *tree_toggle(StringPool *strings, const char *toggled, uint64_t path);
