/* The values of the part of a sheet that is on screen, so that drawing never reads or evaluates. */
#pragma once

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/view/timeline.h>

typedef struct PageRequest {
    size_t first; /* position in the sheet */
    size_t rows;
    IndexArray columns;
    size_t name_width; /* for kernel names; 0 if they are not to be shortened */
    int64_t from;      /* a range of the timeline to sum up, unless it is empty */
    int64_t to;
    size_t spare_above; /* the rows that are read only so that scrolling need not wait */
    size_t spare_below;
    TimeRange shown; /* the part of the timeline that is in view, unless it is empty */
} PageRequest;

bool page_requests_equal(const PageRequest *a, const PageRequest *b);

typedef struct Page {
    Result *result;
    PageRequest request;
    Block **blocks;             /* by column of the sheet; NULL for one that was not asked for */
    Block **doubts;             /* likewise, and NULL for one with nothing in doubt */
    Magnitudes *magnitudes;     /* likewise: of the whole column where that is known, or else of the page */
    const Abbreviations *names; /* may be NULL */
    RangeSummary range;
    Value busy_percent; /* these two are of the time in view, and ask every GPU of a job */
    int64_t unrecorded;
} Page;

Page *page_read(Result *result, const PageRequest *request, Task *task);
void page_delete(Page *page);

/* Whether the page has every cell that the request shows; its spare rows need not be there. */
bool page_suffices(const Page *page, const PageRequest *request);
/* False if the cell is not on the page, which may be NULL. */
bool page_value(const Page *page, size_t position, size_t column, Value *value);
/* Why that cell is in doubt; NULL if it is not, or is not on the page. */
const char *page_doubt(const Page *page, size_t position, size_t column);
