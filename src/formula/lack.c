#include "lack.h"

static const LackedCounter *find(const Lack *lack, const char *name)
{
    for (size_t i = 0; i < lack->count; i++)
        if (lack->items[i].name == name) return &lack->items[i];
    return NULL;
}

static uint32_t count_needs(const Lack *lack)
{
    return lack->count > 0 ? lack->items[lack->count - 1].need + 1 : 0;
}

/* Leaves a need with only its first option. */
static void settle(Lack *lack, uint32_t need)
{
    size_t kept = 0;
    for (size_t i = 0; i < lack->count; i++)
        if (lack->items[i].need != need || lack->items[i].option == 0) lack->items[kept++] = lack->items[i];
    lack->count = kept;
}

void lack_add_counter(Lack *lack, const char *name)
{
    const LackedCounter *known = find(lack, name);
    if (known) settle(lack, known->need);
    const uint32_t need = count_needs(lack);
    if (!find(lack, name)) ARRAY_PUSH(lack, (LackedCounter){name, need});
}

static bool has_need(const Lack *lack, const LackedCounter *counters, size_t count)
{
    const LackedCounter *first = find(lack, counters[0].name);
    size_t size = 0;
    for (size_t i = 0; first && i < lack->count; i++) {
        const LackedCounter *own = &lack->items[i];
        if (own->need != first->need) continue;
        if (size == count || own->name != counters[size].name || own->option != counters[size].option)
            return false;
        size++;
    }
    return size == count;
}

/* Two needs that share a counter keep only their first options, so that it is named once. */
static void add_need(Lack *lack, const LackedCounter *counters, size_t count)
{
    if (has_need(lack, counters, count)) return;
    bool overlaps = false;
    for (size_t i = 0; i < count; i++) overlaps |= find(lack, counters[i].name) != NULL;
    const uint32_t need = count_needs(lack);
    for (size_t i = 0; i < count; i++) {
        if (!overlaps)
            ARRAY_PUSH(lack, (LackedCounter){counters[i].name, need, counters[i].option});
        else if (counters[i].option == 0)
            lack_add_counter(lack, counters[i].name);
    }
}

void lack_add(Lack *lack, const Lack *more)
{
    for (size_t first = 0, end = 0; first < more->count; first = end) {
        while (end < more->count && more->items[end].need == more->items[first].need) end++;
        add_need(lack, more->items + first, end - first);
    }
}

/* A profiler is asked for plain counters, so NAME[*] and NAME@PASS count as a little more to collect. */
static size_t effort(const Lack *lack)
{
    size_t sum = 0;
    for (size_t i = 0; i < lack->count; i++)
        if (lack->items[i].option == 0) sum += strpbrk(lack->items[i].name, "[@") ? 3 : 2;
    return sum;
}

/* Whether it is one need, or can be made one because it has no further options. */
static bool is_one_need(const Lack *lack)
{
    for (size_t i = 0; count_needs(lack) > 1 && i < lack->count; i++)
        if (lack->items[i].option > 0) return false;
    return true;
}

static void add_option(Lack *lack, const LackedCounter *counters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (find(lack, counters[i].name)) return;
    for (size_t i = 0; i < lack->count; i++) lack->items[i].need = 0;
    const uint32_t option = lack->items[lack->count - 1].option + 1;
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(lack, (LackedCounter){counters[i].name, 0, option});
}

void lack_offer(Lack *lack, const Lack *other)
{
    if (lack->count == 0 || effort(other) < effort(lack)) {
        lack->count = 0;
        lack_add(lack, other);
        return;
    }
    if (effort(other) > effort(lack) || !is_one_need(lack) || !is_one_need(other)) return;
    for (size_t first = 0, end = 0; first < other->count; first = end) {
        while (end < other->count && other->items[end].option == other->items[first].option) end++;
        add_option(lack, other->items + first, end - first);
    }
}

const char *lack_describe(const Lack *lack, StringPool *strings)
{
    Text text = {0};
    for (size_t i = 0; i < lack->count; i++) {
        const LackedCounter *counter = &lack->items[i];
        if (i > 0)
            text_add(&text, counter->need != counter[-1].need       ? ", "
                            : counter->option == counter[-1].option ? " and "
                            : counter->option == 1                  ? " (or "
                                                                    : " or ");
        text_add(&text, counter->name);
        if (counter->option > 0 && (i + 1 == lack->count || counter[1].need != counter->need))
            text_add_char(&text, ')');
    }
    const char *described = strings_intern_text(strings, text_string(&text));
    text_done(&text);
    return described;
}
