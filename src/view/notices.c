#include <countertop/view/view.h>

static Table *notices_table(const QueryContext *context, const char **faulty, Error *error)
{
    (void)faulty, (void)error;
    static const Column heads[] = {{"file", .type = COLUMN_TEXT, .searched = true},
                                   {"line", .unit = UNIT_LABEL},
                                   {"message", .type = COLUMN_TEXT, .searched = true}};
    SmallTable rows = {context->engine->strings, heads, COUNT_OF(heads)};
    NoticeArray notices = {0};
    notices_list(context->profile->notices, &notices);
    for (size_t i = 0; i < notices.count; i++) {
        const Notice *notice = &notices.items[i];
        rows_add(&rows, (Value[]){value_text(notice->file),
                                  notice->line > 0 ? value_integer(notice->line) : value_missing(),
                                  value_text(notice->message)});
    }
    free(notices.items);
    return rows_finish(&rows);
}

const View notices_view = {
    .name = "notices",
    .subject = SUBJECT_COUNT,
    .table = notices_table,
    .rows = list_selected_rows,
    .shows_table_columns = true,
    .reads_every_column = true,
};
