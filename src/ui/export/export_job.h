/* Writes rows of the focused view, to a file or for the clipboard, in a job. */
#pragma once

#include <countertop/export/export.h>
#include <countertop/ui/explorer.h>

typedef enum Extent {
    EXTENT_VIEW,
    EXTENT_REPORT, /* every view of the selection; the report takes only this and EXTENT_VIEW */
    EXTENT_MARKED,
    EXTENT_ROW, /* the row that the page shows, or else the cursor's; the panel must have a result */
} Extent;

/* Whether the screen shows something to export: a panel, the page of one of its rows, or the notices. */
bool shows_view(const Explorer *explorer);
/* The query that gives what the screen shows. */
Query exported_query(const Explorer *explorer);
/* The same, limited to the rows in view if the panel is zoomed in. */
Query exported_rows_query(const Explorer *explorer);

/* The path must be interned. With NULL for it, the text goes to the clipboard. No export may be under way. */
void export_start(Explorer *explorer, const char *path, const ExportFormat *format, Extent extent);

/* Says how the export went, once it has finished. */
void export_update(Explorer *explorer);
