#include "findings_text.h"

#include <inttypes.h>

enum { RULE, VIEW, WHERE, METRIC, BY, FIRST_WANTED };

static const char *text_at(const Block *block, size_t row)
{
    return block->tags[row] == VALUE_TEXT ? block->cells[row].text : NULL;
}

static void check_jump(Fixture *fixture, Block *const *blocks, size_t row, Criteria criteria)
{
    Query query = {text_at(blocks[VIEW], row), criteria, text_at(blocks[BY], row)};
    Error error;
    assert_true(view_fits(view_find(query.view), fixture->profiles.items[0]));
    if (text_at(blocks[WHERE], row))
        assert_true(text_list_add(&query.criteria.conditions, text_at(blocks[WHERE], row), &error));
    if (text_at(blocks[METRIC], row))
        assert_true(text_list_add(
            &query.criteria.derived,
            strings_printf(fixture->engine->strings, "shown=%s", text_at(blocks[METRIC], row)), &error));
    if (strcmp(query.view, "channels") == 0) query.metric = text_at(blocks[METRIC], row);
    Result *result = run_query(fixture, query, SHAPE_ROWS);
    assert_true(result->selected > 0);
    result_release(result);
}

const char *findings_of(Fixture *fixture, const char *rule, const char *columns, Criteria criteria)
{
    Result *result =
        run_query(fixture, (Query){"findings", criteria, .columns = "rule,view,where,metric,by"}, SHAPE_ROWS);
    Result *wanted = run_query(fixture, (Query){"findings", criteria, .columns = columns}, SHAPE_ROWS);
    const size_t rows = result->sheet.row_count;
    const ColumnArray *shown = &wanted->sheet.table->columns;
    Block **blocks = memory_new(FIRST_WANTED + shown->count, sizeof *blocks);
    assert_true(sheet_read(&result->sheet, &fixture->task, result->sheet.table->columns.items, FIRST_WANTED,
                           0, rows, blocks));
    assert_true(sheet_read(&wanted->sheet, &fixture->task, shown->items, shown->count, 0, rows,
                           blocks + FIRST_WANTED));
    Text text = {0};
    for (size_t row = 0; row < rows; row++) {
        if (rule && strcmp(text_at(blocks[RULE], row), rule) != 0) continue;
        check_jump(fixture, blocks, row, criteria);
        for (size_t i = 0; i < shown->count; i++) {
            if (text.length > 0) text_add(&text, i == 0 ? "; " : "|");
            if (blocks[FIRST_WANTED + i]->tags[row] == VALUE_MISSING) text_add_char(&text, '-');
            value_append_exact(&text, block_get(blocks[FIRST_WANTED + i], row));
        }
    }
    const char *found = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    blocks_release(blocks, FIRST_WANTED + shown->count);
    free(blocks);
    result_release(wanted);
    result_release(result);
    return found;
}

void trace_add(Trace *trace, size_t times, const char *kernel, int64_t gap, int64_t duration,
               const char *cells)
{
    if (trace->text.length == 0) {
        text_printf(&trace->text, "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp%s\n",
                    trace->columns ? trace->columns : "");
        trace->now = 1000000;
    }
    for (size_t i = 0; i < times; i++, trace->now += gap + duration)
        text_printf(&trace->text, "%" PRId64 ",%s,%" PRId64 ",%" PRId64 "%s\n", trace->next_id++, kernel,
                    trace->now + gap, trace->now + gap + duration, cells);
}

void trace_load(Trace *trace, Fixture *fixture)
{
    load_generated(fixture, &trace->text);
    *trace = (Trace){trace->columns};
}
