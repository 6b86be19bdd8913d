/* What the formulas of a selection can name. */
#include <countertop/query/selection.h>

static void offer_name(Selection *selection, const char *name, bool per_channel, NameArray *names)
{
    Compiled compiled;
    Error ignored;
    if (compile_name(selection->compiler, name, &compiled, &ignored) && (compiled.channels || !per_channel))
        ARRAY_PUSH(names, name);
}

static void list_columns(const Table *table, NameArray *names)
{
    for (size_t i = 0; table && i < table->columns.count; i++)
        if (!table->columns.items[i].absent && !strpbrk(table->columns.items[i].name, "[@"))
            ARRAY_PUSH(names, table->columns.items[i].name);
}

void selection_list_names(Selection *selection, bool per_channel, NameArray *names)
{
    for (size_t i = 0; i < selection->table->channel_sets.count; i++)
        if (!strchr(selection->table->channel_sets.items[i].name, '@'))
            ARRAY_PUSH(names, strings_printf(selection->strings, "%s[*]",
                                             selection->table->channel_sets.items[i].name));
    for (size_t i = 0; i < selection->catalog->metrics.count; i++)
        if (!selection->catalog->metrics.items[i].is_part)
            offer_name(selection, selection->catalog->metrics.items[i].name, per_channel, names);
    for (size_t i = 0; i < selection->derived.count; i++)
        offer_name(selection, selection->derived.items[i].name, per_channel, names);
    list_columns(per_channel ? NULL : selection->summary, names);
    list_columns(per_channel ? NULL : selection->table, names);
}
