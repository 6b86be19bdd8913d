/* A page of text over the panes: help, notices, an explanation, every field of a row. A line is either
 * "label<TAB>text", which wraps beside its label, or a heading. */
#pragma once

#include "panel.h"

typedef struct PagerRow {
    Span label;
    Span text;
    bool is_heading;
} PagerRow;

/* A job that makes the text. */
typedef struct TextJob {
    Job base;
    Text text;
} TextJob;

typedef struct Pager {
    const char *title; /* NULL while closed */
    Text text;
    TextJob *job;         /* its text replaces `text` when it ends; may be NULL */
    const char *filter;   /* a regex that keeps some lines; may be NULL */
    Text kept;            /* the lines that match the filter */
    ARRAY(PagerRow) rows; /* of `kept`, wrapped */
    Rect area;            /* that the rows were wrapped for */
    int label_width;
    size_t top;
    StringPool *strings;
    bool shows_notices;
    bool shows_record;   /* the page has the fields of row `record`, so an export writes that row */
    bool shows_dispatch; /* that row is one of the profile's dispatches, not of the focused view's table */
    uint32_t record;
} Pager;

/* Starts the job, which may be NULL, and shows `text` until the job ends. */
void pager_open(Pager *pager, const char *title, Span text, TextJob *job);
void pager_close(Pager *pager);
/* After a failure the lines stay as they were. */
bool pager_filter(Pager *pager, StringPool *strings, const char *pattern, Error *error);
void pager_update(Pager *pager, Rect area);
void pager_move(Pager *pager, Motion motion);
void pager_draw(const Pager *pager, Canvas canvas);

/* Draws the line that heads a pane or a page, and returns a pen that stands after the title. */
Pen draw_title_rule(Canvas canvas, const char *title, bool focused);
