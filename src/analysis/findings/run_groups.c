#include "run_groups.h"

void append_keys_of_like_runs(Text *by, const Table *runs)
{
    static const char *const alike[] = {"region",     "group",     "application", "system",
                                        "processors", "frequency", "measurement"};
    for (size_t i = 0; i < COUNT_OF(alike); i++)
        if (table_find(runs, alike[i])) text_printf(by, "%s,", alike[i]);
}

bool list_like_runs(Listing *listing, const Findings *findings, const char *more, Task *task)
{
    Text by = {0};
    append_keys_of_like_runs(&by, findings->selection->table);
    const char *profile = findings->context->profile->stack_column;
    if (profile) text_printf(&by, "%s,", profile);
    if (more) text_printf(&by, "%s,", more);
    const char *keys =
        by.length > 0 ? strings_intern(findings->strings, (Span){text_string(&by), by.length - 1}) : NULL;
    text_done(&by);
    return listing_init_grouped(listing, findings->selection, keys, task);
}

size_t count_places(const Table *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->columns.count; i++) count += runs->columns.items[i].axis == AXIS_PLACE;
    return count;
}

const char *runtime_formula(const Table *runs)
{
    return count_places(runs) == 0 || table_standard(runs, COLUMN_RANK) || table_standard(runs, COLUMN_REGION)
               ? "total(1e9 * cpu_seconds)"
               : "1e9 * cpu_seconds";
}

static bool key_differs(const Grouping *grouping, size_t column)
{
    for (size_t group = 1; group < grouping->count; group++)
        if (value_compare(key_table_value(&grouping->keys, group, column),
                          key_table_value(&grouping->keys, 0, column)) != 0)
            return true;
    return false;
}

Finding *findings_add_group(Findings *findings, const Topic *topic, const Listing *listing, size_t group,
                            size_t key_count, double stake)
{
    Finding *finding = findings_add(findings, topic, "the program", stake);
    Text name = {0};
    for (size_t i = 0; i < key_count; i++) {
        const Column *key = &listing->own->columns.items[i];
        const Value value = key_table_value(&listing->grouping->keys, group, i);
        if (value.tag == VALUE_MISSING ||
            !(column_is(key, COLUMN_REGION) || key_differs(listing->grouping, i)))
            continue;
        if (name.length > 0) text_add(&name, ", ");
        if (value.tag != VALUE_TEXT) text_printf(&name, "%s ", key->name);
        value_append_exact(&name, value);
        finding_narrow(finding, key->name, value);
    }
    if (name.length > 0) finding->subject = strings_intern(findings->strings, text_span(&name));
    text_done(&name);
    return finding;
}
