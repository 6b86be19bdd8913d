/* Writes rows of the focused view, to a file or for the clipboard, in a job. */
#pragma once

#include "state.h"

#include <countertop/export/export.h>

typedef enum Extent {
    EXTENT_VIEW,
    EXTENT_MARKED,
    EXTENT_ROW, /* that the page shows, or else the cursor's; the panel's rows must have come */
} Extent;

/* False in a pane with no data, and on a page that is neither one of its rows nor the notices. */
bool shows_view(const Explorer *explorer);
/* That of the notices, or the focused panel's. The page of a dispatch that was opened from a picture is of
 * the dispatches. */
Query exported_query(const Explorer *explorer);
/* The same, for only the rows in a zoomed timeline's window. */
Query exported_rows_query(const Explorer *explorer);
/* The metric under the cursor; NULL on a heading, and in other panes. */
const MetricRow *metric_at_cursor(const Panel *panel);

/* The path must be interned. With NULL for it, the text goes to the clipboard. No export may be under way. */
void export_start(Explorer *explorer, const char *path, const ExportFormat *format, Extent extent);
