/* What a report holds once its views have run. */
#pragma once

#include "writer.h"

#include <countertop/export/report.h>

typedef struct Section {
    Result *result;
    const Document *document; /* NULL for a table */
} Section;

typedef struct Chapter {
    Query query;             /* as it was asked */
    ARRAY(Section) sections; /* in the page's order */
    Result *main;            /* that of one of the sections */
    NameArray omissions; /* an interned sentence for each view that fits, but could not answer the query */
} Chapter;

struct Report {
    ARRAY(Chapter) chapters;
};
