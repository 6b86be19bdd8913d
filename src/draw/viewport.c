#include <countertop/draw/viewport.h>

#include <countertop/base/memory.h>

void keep_in_view(size_t *cursor, size_t *first, size_t count, size_t visible)
{
    visible = MAX(visible, 1);
    *cursor = MIN(*cursor, MAX(count, 1) - 1);
    *first = MIN(MIN(*first, *cursor), count - MIN(visible, count));
    if (*cursor >= *first + visible) *first = *cursor - visible + 1;
}
