/* Reads catalog text as if it were the user's own.txt. */
#pragma once

#include "support/support.h"

#include <countertop/formula/catalog.h>

/* "own.txt:LINE: message" for the first mistake, or an empty string. */
static inline const char *read_own_catalog(const Fixture *fixture, Catalog *catalog, const char *text)
{
    StringPool *strings = fixture->engine->strings;
    Notices *faults = notices_new(strings);
    catalog_read(catalog, strings, (CatalogFile){"own.txt", text}, faults);
    NoticeArray list = {0};
    notices_list(faults, &list);
    Text first = {0};
    if (list.count > 0) notice_append(&first, &list.items[0]);
    const char *kept = strings_intern_text(strings, text_string(&first));
    text_done(&first);
    free(list.items);
    notices_release(faults);
    return kept;
}
