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
    TextJob *job;       /* whose text will replace it */
    const char *filter; /* a regex that keeps some lines; may be NULL */
    Text kept;
    ARRAY(PagerRow) rows; /* of `kept`, wrapped */
    Rect area;            /* that they were wrapped for */
    int label_width;
    size_t top;
    StringPool *strings;
    bool shows_record; /* of this row of the focused view's table, which is what an export then writes */
    bool shows_notices;
    uint32_t record;
} Pager;

/* `job` may be NULL; if not, the pager starts it, and shows `text` until it ends. */
void pager_open(Pager *pager, const char *title, Span text, TextJob *job);
void pager_close(Pager *pager);
/* After a failure the lines stay as they were. */
bool pager_filter(Pager *pager, StringPool *strings, const char *pattern, Error *error);
void pager_update(Pager *pager, Rect area);
void pager_move(Pager *pager, Motion motion);
void pager_draw(const Pager *pager, Canvas canvas);

/* The rule that heads a pane or a page. It gives the pen after the title. */
Pen draw_title_rule(Canvas canvas, const char *title, bool focused);
