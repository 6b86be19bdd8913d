/* What the colours of a profile's kernels stand for. It follows from the whole profile, so a kernel has one
 * colour in every pane and under every filter. */
#pragma once

#include <countertop/query/context.h>

/* The built-in categories keep their entries, in the order of their rules. The free entries go to the user's
 * categories, and then to the families that take most of the remaining time. */
typedef enum LegendEntry {
    LEGEND_COMMUNICATION,
    LEGEND_GEMM,
    LEGEND_COPY,
    LEGEND_FIRST_FREE,
    LEGEND_HOST = 7, /* API calls, operators and ranges */
    LEGEND_OTHER,
    LEGEND_ENTRY_COUNT
} LegendEntry;

typedef struct Legend {
    const char *names[LEGEND_ENTRY_COUNT]; /* NULL for a free entry that nothing took */
    bool is_family[LEGEND_ENTRY_COUNT];
    bool has_kernel[LEGEND_ENTRY_COUNT];
    ARRAY(uint8_t) entries; /* by a kernel's string id */
} Legend;

Legend *legend_new(const QueryContext *context, Task *task);
void legend_delete(Legend *legend);

/* LEGEND_OTHER for a string that is no kernel's name. */
static inline LegendEntry legend_entry(const Legend *legend, uint32_t kernel)
{
    return kernel < legend->entries.count ? (LegendEntry)legend->entries.items[kernel] : LEGEND_OTHER;
}
