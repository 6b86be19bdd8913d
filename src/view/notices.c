#include "small_table.h"
#include "views.h"

Table *notices_table(StringPool *strings, const Profile *profile)
{
    static const Column heads[] = {{"file", .type = COLUMN_TEXT, .searched = true},
                                   {"line", .unit = UNIT_LABEL},
                                   {"message", .type = COLUMN_TEXT, .searched = true}};
    Rows rows = {strings, heads, COUNT_OF(heads)};
    NoticeArray notices = {0};
    notices_list(profile->notices, &notices);
    for (size_t i = 0; i < notices.count; i++) {
        const Notice *notice = &notices.items[i];
        rows_add(&rows, (Value[]){value_text(notice->file),
                                  notice->line > 0 ? value_integer(notice->line) : value_missing(),
                                  value_text(notice->message)});
    }
    free(notices.items);
    return rows_finish(&rows);
}

const View notices_view = {"notices", SUBJECT_COUNT, .rows = list_selected_rows};
