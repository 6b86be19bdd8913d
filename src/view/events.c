/* A row for each of a processor's events. */
#include <countertop/analysis/pmu/event_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/view/view.h>

/* "1 3" becomes "pmc1 pmc3". */
static bool name_counters(Task *task, void *strings, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    Text names = {0};
    for (size_t row = 0; row < output->rows; row++) {
        if (inputs[0]->tags[row] != VALUE_TEXT) continue;
        Span numbers = span_of(inputs[0]->cells[row].text);
        text_clear(&names);
        for (Span number; span_next_word(&numbers, &number);)
            text_printf(&names, "%spmc%.*s", names.length > 0 ? " " : "", (int)number.length, number.bytes);
        block_set(output, row, value_text(strings_intern(strings, text_span(&names))));
    }
    text_done(&names);
    return true;
}

/* A screen names the counters that can count an event, since a lone 3 would read as three counters. */
static bool picture_events(Result *result, Selection *selection, Task *task)
{
    const ColumnArray *columns = &selection->table->columns;
    Table *table = table_new(selection->table->row_count);
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &columns->items[i];
        if (column_is(column, COLUMN_COUNTERS))
            table_add_computed(table, *column, &(Computation){column, 1, name_counters, selection->strings});
        else
            table_add(table, *column);
    }
    return list_selected_rows_of(result, selection, table, task);
}

const View events_view = {
    .name = "events",
    .subject = SUBJECT_EVENTS,
    .fallbacks = SUBJECTS(SUBJECT_DISPATCHES, SUBJECT_SUMMARIES),
    .fits_profile = has_event_list,
    .needs = EVENT_LIST_SOURCES,
    .table = shown_events_table,
    .lists_hardware = true,
    .rows = list_selected_rows,
    .picture = picture_events,
    .shows_table_columns = true,
};
