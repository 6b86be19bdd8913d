/* Carries a formula from single rows to groups of them, so that ratios come from totals. */
#pragma once

#include <countertop/formula/program.h>

typedef enum Fold {
    FOLD_SUM,
    FOLD_MEAN,
    FOLD_WEIGHTED_MEAN, /* by duration, where every row has one */
    FOLD_COMMON,        /* this and the next two choose one of the values */
    FOLD_LEAST,
    FOLD_MOST,
    /* The rest are for rows that may have been counted side by side. */
    FOLD_ELAPSED, /* the longest of those, added over time */
    FOLD_SOCKET,  /* the sum, which a row need not have a part in */
    FOLD_RATE,    /* their sum, averaged over time */
    FOLD_PER_RUN, /* the sum, averaged over the program's executions */
} Fold;

/* A largest part of a formula that is computed row by row, and then folded. */
typedef struct Part {
    Column column;
    Fold fold;
} Part;

typedef struct Lifting {
    Program *rows;
    Program *groups;
    const Table *summary;    /* the groups' own figures, under the names that the rows' scope has for them */
    const Column *durations; /* of the rows; may be NULL */
    void *context;
    /* Sets a column of the groups for each part, over the rows on which all the parts have a value. */
    void (*fold)(void *context, const Part *parts, size_t count, Column *folded);
} Lifting;

/* Gives the column of the groups that stands for a node of the rows' program. */
Column lift_to_groups(const Lifting *lifting, NodeId root);
