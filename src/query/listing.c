#include <countertop/query/listing.h>

#include <countertop/model/sources.h>
#include <countertop/query/aggregate.h>
#include <countertop/query/doubts.h>
#include <countertop/query/sort.h>
#include <countertop/query/statistics.h>

void listing_init(Listing *listing, Selection *selection)
{
    *listing = (Listing){selection->strings, selection, table_new(selection->table->row_count),
                         row_set_retain(selection->rows)};
}

void listing_init_table(Listing *listing, StringPool *strings, Table *table)
{
    *listing = (Listing){strings, NULL, table, row_set_all(table->row_count)};
}

void listing_done(Listing *listing)
{
    if (listing->baseline) listing->baseline_class->release(listing->baseline);
    table_release(listing->own);
    row_set_release(listing->rows);
    grouping_release(listing->grouping);
    source_release(listing->aggregates);
    program_release(listing->lifting.groups);
    *listing = (Listing){0};
}

static bool refuse_unknown(const Table *table, const char *name, Error *error)
{
    Suggestion suggestion = {.word = span_of(name)};
    for (size_t i = 0; i < table->columns.count; i++)
        suggestion_offer(&suggestion, table->columns.items[i].name);
    if (!suggestion.best) return error_usage(error, "this view has no column '%s'", name);
    return error_usage(error, "this view has no column '%s'; did you mean %s?", name, suggestion.best);
}

/* A quotient that the profiler wrote, such as likwid's CPI, is computed anew from a group's totals if the
 * schema has its formula. */
static void take_group_formula(Selection *selection, Compiled *compiled)
{
    const Column *column = compiled->name ? table_find(selection->table, compiled->name) : NULL;
    Compiled from_totals;
    Error lacks_events;
    if (!column || !column->group_formula ||
        !compile_formula(selection->compiler, column->group_formula, &from_totals, &lacks_events))
        return;
    compiled->nodes = from_totals.nodes;
    compiled->meaning = column->group_formula;
}

bool listing_resolve(const Listing *listing, const char *name, ColumnArray *columns, Error *error)
{
    const Column *own = listing->own ? table_find(listing->own, name) : NULL;
    if (own) {
        ARRAY_PUSH(columns, *own);
        return true;
    }
    if (!listing->selection) return refuse_unknown(listing->own, name, error);
    if (name_is_compared(span_of(name)))
        return listing->baseline ? listing->baseline_class->resolve(listing, name, columns, error)
                                 : error_usage(error, "%s needs --baseline", name);
    Compiled compiled;
    if (!compile_name(listing->selection->compiler, name, &compiled, error)) return false;
    if (listing->grouping) take_group_formula(listing->selection, &compiled);
    for (size_t i = 0; i < compiled.count; i++) {
        Column column = listing_column(listing, compiled.nodes[i]);
        column.name = compiled.channels
                          ? strings_printf(listing->strings, "%s[%u]", compiled.name, compiled.channels[i])
                          : compiled.name;
        column.meaning = compiled.meaning;
        column.unit = compiled.unit;
        column.derived = compiled.derived;
        ARRAY_PUSH(columns, column);
    }
    return true;
}

static bool resolve_list(const Listing *listing, const char *names, ColumnArray *columns, Error *error)
{
    Span rest = span_of(names);
    Text name = {0};
    bool done = true;
    for (Span part; done && formula_next_name(&rest, &part);) {
        text_clear(&name);
        text_append(&name, span_trim(part));
        done = name.length > 0 ? listing_resolve(listing, text_string(&name), columns, error)
                               : error_usage(error, "a name is empty");
    }
    text_done(&name);
    return done;
}

static void add_shown(Table *table, Column column)
{
    column.hidden = false;
    table_add(table, column);
}

bool listing_add(Listing *listing, const char *name, Error *error)
{
    if (table_find(listing->own, name)) return true;
    ColumnArray columns = {0};
    const bool done = listing_resolve(listing, name, &columns, error);
    for (size_t i = 0; i < columns.count; i++) add_shown(listing->own, columns.items[i]);
    free(columns.items);
    return done;
}

bool listing_add_with_change(Listing *listing, const char *name, Error *error)
{
    return listing_add(listing, name, error) &&
           (!listing->baseline ||
            listing_add(listing, strings_printf(listing->strings, "%s@change", name), error));
}

static bool is_kernel_key(const Column *keys, size_t count)
{
    return count == 1 && column_is(keys, COLUMN_KERNEL);
}

static Grouping *group_rows(const Selection *selection, const ColumnArray *keys, Task *task)
{
    const KernelFigures known =
        is_kernel_key(keys->items, keys->count) ? selection_recall_kernels(selection) : (KernelFigures){0};
    table_release(known.figures);
    return known.grouping
               ? known.grouping
               : grouping_of_table(task, selection->table, selection->rows, keys->items, keys->count);
}

static Table *time_groups(const Listing *listing, const Column *durations, Task *task, Value *total)
{
    KernelFigures known = selection_recall_kernels(listing->selection);
    const bool is_known = known.grouping == listing->grouping;
    grouping_release(known.grouping);
    if (!is_known) {
        table_release(known.figures);
        known = (KernelFigures){listing->grouping};
        known.figures = statistics_table(task, listing->grouping, durations, &known.total);
        if (known.figures && is_kernel_key(listing->own->columns.items, listing->key_count) &&
            listing->grouping->rows == listing->selection->rows)
            selection_remember_kernels(listing->selection, known);
    }
    *total = known.total;
    return known.figures;
}

bool listing_init_grouped(Listing *listing, Selection *selection, const char *by, Task *task)
{
    *listing = (Listing){selection->strings, selection};
    ColumnArray keys = {0};
    if (!by || resolve_list(listing, by, &keys, &task->error) || error_quote(&task->error, "--by", by))
        listing->grouping = group_rows(selection, &keys, task);
    if (listing->grouping) {
        const size_t count = listing->grouping->count;
        listing->own = table_new(count);
        listing->rows = row_set_all(count);
        listing->key_count = keys.count;
        for (size_t i = 0; i < keys.count; i++) {
            keys.items[i].hidden = false;
            table_add_block(listing->own, keys.items[i], grouping_key_values(listing->grouping, i));
        }
        listing->aggregates =
            aggregate_source_new(selection->strings, listing->grouping, selection_durations(selection));
        listing->lifting = (Lifting){compiler_program(selection->compiler),
                                     program_new(selection->strings, count),
                                     listing->own,
                                     selection_durations(selection),
                                     listing->aggregates,
                                     aggregate_source_fold};
    }
    free(keys.items);
    return listing->grouping && (!table_standard(selection->table, COLUMN_RUN) ||
                                 aggregate_source_place(listing->aggregates, selection->table, task));
}

bool listing_add_statistics(Listing *listing, Task *task, Value *total)
{
    const Column *durations = selection_durations(listing->selection);
    Table *figures = durations ? time_groups(listing, durations, task, total)
                               : statistics_merge(task, listing->grouping, listing->selection->table, total);
    if (!figures) return false;
    const bool timed = !durations || !durations->absent;
    for (size_t i = 0; i < figures->columns.count; i++) {
        Column column = figures->columns.items[i];
        column.absent = !timed && column.unit != UNIT_NONE;
        table_add(listing->own, column);
    }
    table_release(figures);
    listing->default_sort =
        strings_printf(listing->strings, "-%s", standard_name(timed ? COLUMN_TOTAL : COLUMN_CALLS));
    return true;
}

bool listing_add_hidden_statistics(Listing *listing, Task *task, Value *total)
{
    if (!listing_add_statistics(listing, task, total)) return false;
    for (size_t i = listing->key_count; i < listing->own->columns.count; i++)
        listing->own->columns.items[i].hidden = true;
    return true;
}

static bool choose_columns(const Listing *listing, const Query *query, ColumnArray *columns, Error *error)
{
    if (query->columns)
        return resolve_list(listing, query->columns, columns, error) ||
               error_quote(error, "--columns", query->columns);
    for (size_t i = 0; i < listing->own->columns.count; i++)
        if (!listing->own->columns.items[i].hidden) ARRAY_PUSH(columns, listing->own->columns.items[i]);
    for (size_t i = 0; listing->selection && i < listing->selection->derived.count; i++) {
        const char *name = listing->selection->derived.items[i].name;
        if (!table_find(listing->own, name) && !listing_resolve(listing, name, columns, error)) return false;
    }
    return true;
}

static bool is_key(const Listing *listing, const Column *column)
{
    const Column *own = table_find(listing->own, column->name);
    return own && (size_t)(own - listing->own->columns.items) < listing->key_count;
}

/* For a column regex, which picks from all of the file's columns, shown by default or not. */
static bool add_file_columns(const Listing *listing, ColumnArray *columns, Error *error)
{
    const Table *table = listing->selection ? listing->selection->table : NULL;
    for (size_t i = 0; table && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->hidden && !table_find(listing->own, column->name) &&
            !listing_resolve(listing, column->name, columns, error))
            return false;
    }
    return true;
}

static bool keep_matching(const Listing *listing, const char *pattern, ColumnArray *columns, Error *error)
{
    bool inverted = false;
    Regex *regex = regex_new_filter(pattern, &inverted, error);
    bool done = regex != NULL;
    size_t kept = 0;
    for (size_t i = 0; done && i < columns->count; i++) {
        const char *name = strings_intern_text(listing->strings, columns->items[i].name);
        bool matches = false;
        done = regex_match_names(regex, &name, 1, &matches, error);
        if (i == 0 || is_key(listing, &columns->items[i]) || matches != inverted)
            columns->items[kept++] = columns->items[i];
    }
    columns->count = kept;
    regex_delete(regex);
    return done || error_quote(error, "--match-columns", pattern);
}

static bool fill_table(const Listing *listing, const Query *query, Sheet *sheet, Error *error)
{
    ColumnArray columns = {0};
    bool done = choose_columns(listing, query, &columns, error);
    if (done && query->column_pattern) {
        const bool widens = !query->columns && query->column_pattern[0] != '!';
        done = (!widens || add_file_columns(listing, &columns, error)) &&
               keep_matching(listing, query->column_pattern, &columns, error);
    }
    sheet->table = table_new(listing->own->row_count);
    for (size_t i = 0; done && i < columns.count; i++) {
        if (table_find(sheet->table, columns.items[i].name)) continue;
        if (sheet->table->columns.count == sheet->key_count && is_key(listing, &columns.items[i]))
            sheet->key_count++;
        add_shown(sheet->table, columns.items[i]);
    }
    table_add_doubts(sheet->table, listing);
    free(columns.items);
    return done;
}

static bool order_rows(const Listing *listing, const char *sort, Task *task, Sheet *sheet)
{
    if (!sort) {
        sheet->order = listing->rows->bits ? row_set_list(listing->rows) : NULL;
        return true;
    }
    sheet->descending = sort[0] == '-';
    const char *name = sort + (sort[0] == '-' || sort[0] == '+');
    const Column *shown = table_find(sheet->table, name);
    ColumnArray columns = {0};
    if (shown) ARRAY_PUSH(&columns, *shown);
    const bool found = shown || listing_resolve(listing, name, &columns, &task->error);
    if (found && columns.count == 1) {
        sheet->sort_column = columns.items[0].name;
        sheet->order = sort_rows(task, &columns.items[0], sheet->descending, listing->rows);
    } else {
        if (found) error_usage(&task->error, "it has a value per channel; name one, or derive their sum");
        error_quote(&task->error, "--sort", sort);
    }
    free(columns.items);
    return sheet->order != NULL;
}

bool listing_shape(const Listing *listing, const Query *query, Task *task, Sheet *sheet)
{
    sheet->row_count = MIN(listing->rows->count, query->limit);
    return fill_table(listing, query, sheet, &task->error) &&
           order_rows(listing, query->sort ? query->sort : listing->default_sort, task, sheet);
}
