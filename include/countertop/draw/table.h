/* A sheet as a table: frozen key columns, and the rest scrolling sideways. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/page.h>

typedef struct TableStyle {
    const char *leading; /* space-separated columns that come first on screen; * is the derived ones, + the
                            counts, ? any not named */
    int name_percent;    /* of the width, that kernel names may take */
    bool reads_all;      /* every column of the visible rows is wanted, in view or not */
    const char *omitted; /* space-separated columns that are read but not shown; may be NULL */
} TableStyle;

/* A zeroed one is empty. */
typedef struct TableLayout {
    IndexArray order;  /* the sheet's columns, as on screen */
    IndexArray widths; /* in that order */
    size_t frozen;
} TableLayout;

void table_layout_init(TableLayout *layout, const Sheet *sheet, const TableStyle *style);
/* Widens the columns for the page's values. They never narrow, so scrolling does not make them jump. */
void table_layout_fit(TableLayout *layout, const Page *page);
void table_layout_done(TableLayout *layout);

void table_scroll(Viewport *viewport, const Sheet *sheet, const TableLayout *layout);
/* The cells that may be in view, whatever their widths turn out to be. */
PageRequest table_page_request(const Viewport *viewport, const Sheet *sheet, const TableStyle *style);

typedef struct TablePicture {
    const Sheet *sheet;
    const Page *page; /* may be NULL, or cover other rows */
    const TableLayout *layout;
    const Viewport *viewport;
    bool focused;
    bool (*is_marked)(const void *context, size_t position);
    const void *context;
} TablePicture;

void draw_table(Grid *grid, const TablePicture *picture);

/* Brings the cursor to the row and the column at a place, which counts from the corner of the viewport's
 * area. */
void table_point(Viewport *viewport, const Sheet *sheet, const TableLayout *layout, int x, int y);
/* How a cell is spelled; `label` is room for a number. */
const char *cell_spelling(const Page *page, const Column *column, Value value, Label *label);
