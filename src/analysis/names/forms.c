#include "forms.h"

enum { KEY_BYTES = 8, FEW_FORMS = 24, FIRST_SLAB_BYTES = 1024, LARGEST_SLAB_BYTES = 1 << 20 };

/* Forms that agree in their first `depth` bytes. */
typedef struct Stretch {
    size_t first;
    size_t count;
    size_t depth;
} Stretch;

typedef struct Sorter {
    Form *forms;
    uint64_t *keys; /* these three have room for all the forms */
    uint64_t *spare_keys;
    Form *spare;
    ARRAY(Stretch) pending;
} Sorter;

/* Its order is that of the text's next bytes. Its lowest byte is 0 if the text ends among them. */
static uint64_t key_at(const char *text)
{
    uint64_t key = 0;
    for (size_t i = 0; i < KEY_BYTES && text[i]; i++)
        key |= (uint64_t)(unsigned char)text[i] << 8 * (KEY_BYTES - 1 - i);
    return key;
}

static void insert_by_keys(uint64_t *keys, Form *forms, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        const Form form = forms[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            forms[place] = forms[place - 1];
        }
        keys[place] = key;
        forms[place] = form;
    }
}

/* Divides them by the first byte in which the keys differ, so that the parts soon fit the processor's cache.
 */
static void sort_by_keys(const Sorter *sorter, uint64_t *keys, Form *forms, size_t count)
{
    if (count <= FEW_FORMS) {
        insert_by_keys(keys, forms, count);
        return;
    }
    uint64_t differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
        is_sorted &= keys[i - 1] <= keys[i];
    }
    if (is_sorted) return;
    const int shift = (63 - __builtin_clzll(differing)) / 8 * 8;
    uint32_t ends[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++) ends[(uint8_t)(keys[i] >> shift) + 1]++;
    for (size_t byte = 1; byte <= UINT8_MAX; byte++) ends[byte] += ends[byte - 1];
    for (size_t i = 0; i < count; i++) {
        const size_t place = ends[(uint8_t)(keys[i] >> shift)]++;
        sorter->spare_keys[place] = keys[i];
        sorter->spare[place] = forms[i];
    }
    memcpy(keys, sorter->spare_keys, count * sizeof *keys);
    memcpy(forms, sorter->spare, count * sizeof *forms);
    for (size_t byte = 0, first = 0; first < count; first = ends[byte++])
        if (ends[byte] - first > 1) sort_by_keys(sorter, keys + first, forms + first, ends[byte] - first);
}

static void sort_stretch(Sorter *sorter, Stretch stretch)
{
    Form *forms = sorter->forms + stretch.first;
    uint64_t *keys = sorter->keys;
    for (size_t i = 0; i < stretch.count; i++) {
        if (i + NAMES_AHEAD < stretch.count) __builtin_prefetch(forms[i + NAMES_AHEAD].text + stretch.depth);
        keys[i] = key_at(forms[i].text + stretch.depth);
    }
    sort_by_keys(sorter, keys, forms, stretch.count);
    for (size_t first = 0, end = 0; first < stretch.count; first = end) {
        const bool goes_on = (uint8_t)keys[first] != 0;
        for (; end < stretch.count && keys[end] == keys[first]; end++)
            if (!goes_on) forms[end].text = forms[first].text;
        if (goes_on && end - first > 1)
            ARRAY_PUSH(&sorter->pending,
                       (Stretch){stretch.first + first, end - first, stretch.depth + KEY_BYTES});
    }
}

void forms_sort(Form *forms, size_t count)
{
    Sorter sorter = {forms, memory_new(count, sizeof(uint64_t)), memory_new(count, sizeof(uint64_t)),
                     memory_new(count, sizeof(Form))};
    ARRAY_PUSH(&sorter.pending, (Stretch){0, count, 0});
    while (sorter.pending.count > 0) sort_stretch(&sorter, sorter.pending.items[--sorter.pending.count]);
    free(sorter.pending.items);
    free(sorter.keys);
    free(sorter.spare_keys);
    free(sorter.spare);
}

/* A text that strcmp orders as compare_naturally orders the names, but for their ties. A number becomes a 0,
 * its length, and its digits without leading zeros. `key` has room for three bytes for each of the name's. */
static Span natural_key(const char *name, char *key)
{
    char *end = key;
    while (*name) {
        if (!is_digit(*name)) {
            *end++ = to_lower(*name++);
            continue;
        }
        while (*name == '0') name++;
        size_t length = 0;
        while (is_digit(name[length])) length++;
        *end++ = '0';
        for (size_t i = 0; i < length / (UINT8_MAX - 1); i++) *end++ = (char)UINT8_MAX;
        *end++ = (char)(length % (UINT8_MAX - 1) + 1);
        while (is_digit(*name)) *end++ = *name++;
    }
    return span_between(key, end);
}

void names_sort_naturally(const char **names, size_t count)
{
    TextStore keys = {0};
    ARRAY(char) key = {0};
    Form *forms = memory_new(count, sizeof *forms);
    for (uint32_t i = 0; i < count; i++)
        forms[i] =
            (Form){store_text(&keys, natural_key(names[i], ARRAY_RESERVE(&key, 3 * strlen(names[i])))), i};
    forms_sort(forms, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const char *tie = forms[first].text;
        for (; end < count && forms[end].text == tie; end++) forms[end].text = names[forms[end].name];
        if (end - first > 1) forms_sort(forms + first, end - first);
    }
    for (size_t i = 0; i < count; i++) names[i] = forms[i].text;
    free(forms);
    free(key.items);
    store_done(&keys);
}

const char *store_text(TextStore *store, Span text)
{
    if (store->used + text.length >= store->capacity) {
        store->capacity =
            MAX(text.length + 1, MAX(MIN(2 * store->capacity, LARGEST_SLAB_BYTES), FIRST_SLAB_BYTES));
        store->used = 0;
        ARRAY_PUSH(&store->slabs, memory_new(store->capacity, 1));
    }
    char *copy = store->slabs.items[store->slabs.count - 1] + store->used;
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    store->used += text.length + 1;
    return copy;
}

void store_done(TextStore *store)
{
    for (size_t i = 0; i < store->slabs.count; i++) free(store->slabs.items[i]);
    free(store->slabs.items);
    *store = (TextStore){0};
}
