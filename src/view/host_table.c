#include "host_table.h"

#include <countertop/analysis/host/links.h>
#include <countertop/base/regex.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

Table *operator_table(const QueryContext *context, const char **faulty, Error *error)
{
    Table *shared = timeline_table(context, faulty, error);
    if (!shared) return NULL;
    Table *table = table_copy(shared);
    table_release(shared);
    Column *owners = &table->columns.items[table_standard(table, COLUMN_OPERATOR) - table->columns.items];
    owners->searched = owners->type == COLUMN_TEXT;
    return table;
}

bool keep_rows_of(bool host, const Result *result, Selection *selection, Task *task)
{
    const Links *links = profile_links(result->engine, result->profile, task);
    if (!links) return false;
    RowSet *rows = row_set_none(selection->rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        if (row_set_has(selection->rows, row) && links_is_host_row(links, row) == host)
            row_set_add(rows, row);
    row_set_recount(rows);
    row_set_release(selection->rows);
    selection->rows = rows;
    return true;
}

typedef struct NameFilter {
    Regex *regex;
    bool inverted;
    RowSet *kept;
} NameFilter;

static bool match_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    const NameFilter *filter = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        bool matches = false;
        if (blocks[0]->tags[row] == VALUE_TEXT &&
            !regex_match_names(filter->regex, &blocks[0]->cells[row].text, 1, &matches, &task->error))
            return false;
        if (matches != filter->inverted) row_set_add(filter->kept, first_row + row);
    }
    return true;
}

bool keep_matching_names(Listing *listing, const Query *query, Task *task)
{
    if (filter_is_blank(query->metric_pattern)) return true;
    NameFilter filter = {.kept = row_set_none(listing->own->row_count)};
    filter.regex = regex_new_filter(query->metric_pattern, &filter.inverted, &task->error);
    const bool done = filter.regex && columns_scan(task, &(Scan){listing->own->columns.items, 1, NULL, true,
                                                                 &filter, match_block});
    regex_delete(filter.regex);
    row_set_recount(filter.kept);
    row_set_release(listing->rows);
    listing->rows = filter.kept;
    return done || error_quote(&task->error, "--match-metrics", query->metric_pattern);
}

void add_figures(Table *table, Column column, const void *structs, size_t size, size_t offset)
{
    Block *block = block_new(table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        int64_t figure = 0;
        memcpy(&figure, (const char *)structs + row * size + offset, sizeof figure);
        block_set_integer(block, row, figure);
    }
    table_add_block(table, column, block);
}
