/* A series is some labels that differ only in a number, as those of the ranks of one job do. ranks_group then
 * tests whether the contents agree. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>

typedef enum RankNaming {
    NAMED_BY_RANK,    /* rank_000003.json, rank3/ */
    NAMED_BY_NUMBER,  /* 3.csv, out.3.txt, 3/ */
    NAMED_BY_PROCESS, /* HOST/4711_kernel_trace.csv */
    NAMED_IN_FILE,    /* the processes that one file holds */
    NAMED_BY_CONTENT, /* each file states its rank */
    NAMED_BY_HAND,    /* --ranks */
} RankNaming;

typedef struct RankName {
    uint32_t label;   /* its index */
    int64_t number;   /* of the rank, or of the process */
    const char *host; /* may be NULL */
    bool is_spelled;  /* a word such as "rank" or "pid" stands before the number */
} RankName;

typedef struct RankSeries {
    RankNaming naming;
    const char *pattern;     /* the labels, with a star for what differs */
    ARRAY(RankName) members; /* ranks ascend */
} RankSeries;

typedef ARRAY(RankSeries) RankSeriesArray;

/* Labels that are NULL stay out. `root` is a folder whose own path says nothing of ranks or hosts; it may be
 * empty. Patterns start after it. */
RankSeriesArray rank_series_find(StringPool *strings, const NameArray *labels, const char *root);
/* The ranks that the user has chosen: the labels that are not NULL. Each has what the pattern captured, or
 * NULL. The captures are the ranks if all are numbers; otherwise they, or else the labels, give the order. */
RankSeries rank_series_by_hand(StringPool *strings, const NameArray *labels, const NameArray *captures);
void rank_series_done(RankSeriesArray *all_series);
