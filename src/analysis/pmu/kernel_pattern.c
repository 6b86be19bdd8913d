#include "kernel_pattern.h"

#include "commands.h"

#include <countertop/query/grouping.h>

/* Linux takes 128 KiB in one argument. */
enum { LONGEST_PATTERN = 32768 };

bool find_kernel_pattern(Plan *plan, Task *task, const char **pattern)
{
    const Selection *selection = plan->selection;
    if (selection->rows->count == selection->rows->row_count) return true;
    if (selection->rows->count == 0) return error_usage(&task->error, "no kernel is selected to plan for");
    const Column *kernel = table_standard(selection->table, COLUMN_KERNEL);
    RowSet *every = row_set_all(selection->table->row_count);
    Grouping *all = grouping_new(task, every, kernel, 1);
    Grouping *chosen = all ? grouping_new(task, selection->rows, kernel, 1) : NULL;
    const bool done = chosen != NULL;
    NameArray kernels = {0};
    for (uint32_t group = 0; done && chosen->count < all->count && group < chosen->count; group++) {
        const Value name = key_table_value(&chosen->keys, group, 0);
        if (name.tag == VALUE_TEXT) ARRAY_PUSH(&kernels, name.text);
    }
    Text names = {0};
    if (kernels.count > 0) append_kernel_pattern(&names, &kernels);
    free(kernels.items);
    if (names.length > LONGEST_PATTERN)
        plan_remark(plan, "the selected kernels are too many to name, so the commands count all");
    else if (names.length > 0)
        *pattern = strings_intern(selection->strings, text_span(&names));
    text_done(&names);
    grouping_release(chosen);
    grouping_release(all);
    row_set_release(every);
    return done;
}
