/* The host's events merged by their path of names, with the GPU time that each path launched. */
#pragma once

#include <countertop/analysis/host/links.h>
#include <countertop/model/row_set.h>

typedef struct TreeNode {
    const char *name;
    uint32_t parent; /* NO_INDEX at the top; a parent comes before its children */
    EventKind kind;
    uint64_t path; /* a hash of the names from the top, which outlasts a change of the selection */
    size_t calls;
    int64_t total;
    int64_t self;
    int64_t gpu;           /* of the work launched within it, but for communication */
    int64_t communication; /* likewise */
} TreeNode;

typedef ARRAY(TreeNode) CallTree;

#define NO_LAUNCH "(no launch)"

/* Has the selected events and work of the timeline's table, and the events around those. Work without a place
 * on the host has a node of its own. The caller frees the nodes. */
bool call_tree_build(CallTree *tree, LaneOwner owner, const Table *table, const RowSet *rows, Task *task);
