#include <countertop/query/query.h>

bool text_list_add(TextList *list, const char *interned, Error *error)
{
    if (list->count == TEXT_LIST_LIMIT)
        return error_usage(error, "there can be at most %d of these", TEXT_LIST_LIMIT);
    list->items[list->count++] = interned;
    return true;
}

void text_list_remove(TextList *list, size_t index)
{
    memmove(list->items + index, list->items + index + 1, (list->count - index - 1) * sizeof *list->items);
    list->items[--list->count] = NULL;
}

bool query_equals(const Query *a, const Query *b)
{
    /* A Query has no padding, and its threshold is copied and never computed, so equal values have equal
     * bytes. */
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    return memcmp(a, b, sizeof *a) == 0;
}

bool criteria_apply_machine(const Criteria *criteria, const Engine *engine, Machine *machine,
                            const char **faulty, Error *error)
{
    bool done =
        !criteria->machine || machine_apply_known(machine, engine, *faulty = criteria->machine, error);
    for (size_t i = 0; done && i < criteria->constants.count; i++)
        done = machine_set(machine, engine, *faulty = criteria->constants.items[i], error);
    return done;
}
