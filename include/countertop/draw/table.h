/* A sheet as a table: frozen key columns, and the rest scrolling sideways. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/page.h>

/* Its lists are of names between spaces, and may be NULL. In them * stands for the derived columns, + for the
 * counts, and ? for any that the list does not name. */
typedef struct TableStyle {
    const char *leading;      /* the columns that come first on screen */
    int name_percent;         /* of the width, that kernel names may take */
    bool reads_all;           /* every column of the visible rows is wanted, in view or not */
    const char *omitted;      /* columns that are read but not shown */
    const char *trailing;     /* columns that come last, and are read even when out of view */
    const char *wide_leading; /* stands for `leading` in a wide table */
    const char *bars;         /* the first two of these whose surveyed values differ get bars */
    int key_percent; /* of the width, that keys of other text than kernel names share; 0 for the usual limit
                      */
} TableStyle;

/* How one column is shown. */
typedef struct ColumnLook {
    Magnitudes magnitudes; /* of the values seen so far */
    Notation notation;
    bool has_bar;
} ColumnLook;

/* A zeroed one is empty. */
typedef struct TableLayout {
    IndexArray order;  /* the sheet's columns, as on screen */
    IndexArray widths; /* in that order, like the next */
    ARRAY(ColumnLook) looks;
    size_t frozen;
    size_t first_aside; /* the columns from here on are the same in every row, or empty */
    bool is_wide;
    size_t key_room; /* what the style's key_percent comes to */
} TableLayout;

/* Whether the viewport's width has changed so that the layout must be made anew. */
bool table_layout_is_outdated(const TableLayout *layout, const TableStyle *style, const Viewport *viewport);
void table_layout_init(TableLayout *layout, const Result *result, const TableStyle *style,
                       const Viewport *viewport);
/* Widens the columns and their scales for the page's values. They never narrow, so scrolling does not make
 * them jump. */
void table_layout_fit(TableLayout *layout, const Page *page);
void table_layout_done(TableLayout *layout);

void table_scroll(Viewport *viewport, const Sheet *sheet, const TableLayout *layout);
/* The cells that may be in view, whatever their widths turn out to be. */
PageRequest table_page_request(const Viewport *viewport, const Result *result, const TableStyle *style);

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
/* Draws the result's totals in row `y` of the grid, under their columns. */
void draw_table_totals(Grid *grid, const TablePicture *picture, int y);

/* Brings the cursor to the row and the column at a place, which counts from the corner of the viewport's
 * area. */
void table_point(Viewport *viewport, const Sheet *sheet, const TableLayout *layout, int x, int y);
/* How a cell is spelled, at the scale that the page gives its column, which must be one of the sheet's;
 * `label` is room for a number. */
const char *cell_spelling(const Page *page, const Column *column, Value value, Label *label);
