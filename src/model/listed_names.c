#include <countertop/model/listed_names.h>

#include <countertop/model/reading.h>

typedef struct Counted {
    const Column *column;
    const char *name;   /* without modifiers, and without the PMU of a processor's only kind of core */
    const char *levels; /* those of u, k and h that it is limited to */
    const char *unit;   /* in the list; NULL if that lacks the event */
} Counted;

typedef ARRAY(Counted) CountedArray;

/* Reads NAME:MODIFIERS, PMU/NAME/MODIFIERS, PMU/NAME:MODIFIERS/ and NAME:MODIFIERS [PMU]. */
static Counted read_counted(StringPool *strings, const Column *column)
{
    const char *whole = column->name;
    const Span event = plain_event(span_of(whole));
    const char *end = event.bytes + event.length;
    const char *bracket = strchr(end, '[');
    Span pmu = span_between(whole, event.bytes - (event.bytes > whole));
    if (bracket) pmu = (Span){bracket + 1, strcspn(bracket + 1, "]")};
    const Span modifiers = {end, strcspn(end, " [")};
    const char *levels = strings_printf(strings, "%s%s%s", memchr(end, 'u', modifiers.length) ? "u" : "",
                                        memchr(end, 'k', modifiers.length) ? "k" : "",
                                        memchr(end, 'h', modifiers.length) ? "h" : "");
    const bool is_plain = pmu.length == 0 || (span_is(pmu, "cpu") && !memchr(event.bytes, ',', event.length));
    return (Counted){column,
                     is_plain ? strings_intern(strings, event)
                              : strings_printf(strings, "%.*s/%.*s/", (int)pmu.length, pmu.bytes,
                                               (int)event.length, event.bytes),
                     levels};
}

static bool find_units(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    CountedArray *all = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const Span name = span_of(blocks[0]->cells[row].text);
        for (size_t i = 0; i < all->count; i++)
            if (span_is(name, all->items[i].name)) all->items[i].unit = blocks[1]->cells[row].text;
    }
    return true;
}

static bool is_hardware(const Counted *counted)
{
    return counted->unit && !span_is_among(span_of(counted->unit), "software tool tracepoint");
}

/* The levels that the plain names stand for. Where the hardware's events differ in them, that is all levels.
 */
static const char *shared_levels(const CountedArray *all)
{
    const char *levels = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (!is_hardware(&all->items[i])) continue;
        if (levels && levels != all->items[i].levels) return "";
        levels = all->items[i].levels;
    }
    return levels;
}

static bool stands_for_event(const Counted *counted, const char *levels)
{
    return !levels || strcmp(levels, counted->levels) == 0 || strcmp(counted->unit, "tool") == 0;
}

/* event_names_add_plain knows only some events, so it may have given a plain name to other levels. */
static bool is_misleading(const Column *column, const CountedArray *all, const char *levels)
{
    for (size_t i = 0; column->hidden && i < all->count; i++) {
        const Counted *counted = &all->items[i];
        if (is_hardware(counted) && !stands_for_event(counted, levels) &&
            counted->column->source == column->source && counted->column->field == column->field &&
            span_is(span_of(column->name), counted->name))
            return true;
    }
    return false;
}

static void add_name(Table *table, const char *name, Column column)
{
    if (table_find(table, name)) return;
    column.meaning = column.name;
    column.name = name;
    column.hidden = true;
    table_add(table, column);
}

Table *runs_with_listed_names(const Engine *engine, const Table *runs, const Table *events)
{
    CountedArray all = {0};
    for (size_t i = 0; i < runs->columns.count; i++) {
        const Column *column = &runs->columns.items[i];
        if (!column->hidden && column->type == COLUMN_NUMBER && !strchr(column->name, '@'))
            ARRAY_PUSH(&all, read_counted(engine->strings, column));
    }
    const Column wanted[] = {*table_standard(events, COLUMN_EVENT),
                             *table_standard(events, COLUMN_EVENT_UNIT)};
    Task task = {0};
    columns_scan(&task,
                 &(Scan){wanted, COUNT_OF(wanted), .in_order = true, .context = &all, .visit = find_units});
    const char *levels = shared_levels(&all);
    Table *table = table_new(runs->row_count);
    for (size_t i = 0; i < runs->columns.count; i++)
        if (!is_misleading(&runs->columns.items[i], &all, levels)) table_add(table, runs->columns.items[i]);
    for (size_t i = 0; i < all.count; i++) {
        const Counted *counted = &all.items[i];
        if (!counted->unit) continue;
        if (stands_for_event(counted, levels)) add_name(table, counted->name, *counted->column);
        const char *colon = span_ends_with(span_of(counted->name), "/") ? "" : ":";
        if (*counted->levels)
            add_name(table, strings_printf(engine->strings, "%s%s%s", counted->name, colon, counted->levels),
                     *counted->column);
    }
    free(all.items);
    return table;
}
