#include "views.h"

#include <countertop/model/sources.h>

Table *notices_table(StringPool *strings, const Profile *profile)
{
    NoticeArray notices = {0};
    notices_list(profile->notices, &notices);
    Block *files = block_new(notices.count);
    Block *lines = block_new(notices.count);
    Block *messages = block_new(notices.count);
    for (size_t i = 0; i < notices.count; i++) {
        /* A path is any bytes, but regexes and JSON need UTF-8. */
        block_set(files, i, value_text(strings_intern_repaired(strings, span_of(notices.items[i].file))));
        if (notices.items[i].line > 0) block_set(lines, i, value_integer(notices.items[i].line));
        block_set(messages, i,
                  value_text(strings_intern_repaired(strings, span_of(notices.items[i].message))));
    }
    Table *table = table_new(notices.count);
    table_add_block(table, (Column){"file", .type = COLUMN_TEXT, .searched = true}, files);
    table_add_block(table, (Column){"line", .unit = UNIT_LABEL}, lines);
    table_add_block(table, (Column){"message", .type = COLUMN_TEXT, .searched = true}, messages);
    free(notices.items);
    return table;
}

const View notices_view = {"notices", SUBJECT_COUNT, .rows = list_selected_rows};
