#include <countertop/analysis/names/abbreviations.h>

#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

enum { LONGEST_TOKEN = 12, TOKEN_LEAD = 6 };

struct Abbreviations {
    NameArray by_id; /* NULL for a string that is not among the names */
    size_t widest;
};

/* A name, and its abbreviation so far. */
typedef struct Entry {
    const char *name;
    const char *form;
    size_t shared; /* bytes in common with the previous form, while eliding; otherwise a scratch number */
} Entry;

Span kernel_without_signature(Span name)
{
    if (span_starts_with(name, "void ")) name = span_after(name, strlen("void "));
    size_t depth = 0;
    for (size_t i = name.length; span_ends_with(name, ")") && i-- > 1;) {
        depth += name.bytes[i] == ')';
        if (name.bytes[i] == '(' && --depth == 0) return span_trim((Span){name.bytes, i});
    }
    return name;
}

const char *kernel_family(StringPool *strings, const char *name)
{
    const Span bare = kernel_without_signature(span_of(name));
    Text family = {0};
    size_t depth = 0;
    for (size_t i = 0; i < bare.length; i++) {
        depth += bare.bytes[i] == '<';
        if (depth == 0) text_add_char(&family, bare.bytes[i]);
        depth -= depth > 0 && bare.bytes[i] == '>';
    }
    const char *interned = strings_intern(
        strings, span_trim(text_span(&family)).length > 0 ? span_trim(text_span(&family)) : bare);
    text_done(&family);
    return interned;
}

static void append_without_namespaces(Text *text, Span name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    size_t word = 0;
    for (size_t i = 0; i < name.length; i++) {
        const Span rest = span_after(name, i);
        if (span_starts_with(rest, anonymous)) {
            i += strlen(anonymous) - 1;
        } else if (word > 0 && span_starts_with(rest, "::")) {
            text_splice(text, text->length - word, word, span_of(""));
            word = 0;
            i++;
        } else {
            word = is_word(name.bytes[i]) ? word + 1 : 0;
            text_add_char(text, name.bytes[i]);
        }
    }
}

static int compare_forms(const void *a, const void *b)
{
    const int order = strcmp(((const Entry *)a)->form, ((const Entry *)b)->form);
    return order != 0 ? order : compare_naturally(((const Entry *)a)->name, ((const Entry *)b)->name);
}

static bool form_is_shared(const Entry *entries, size_t count, size_t i)
{
    return (i > 0 && entries[i - 1].form == entries[i].form) ||
           (i + 1 < count && entries[i + 1].form == entries[i].form);
}

/* Drops signatures, or the namespaces of forms that are too wide, except where names would become the
 * same. */
static void simplify(StringPool *strings, Entry *entries, size_t count, size_t width, bool namespaces)
{
    Entry *tried = memory_new(count, sizeof *tried);
    Text text = {0};
    for (size_t i = 0; i < count; i++) {
        const Span form = span_of(entries[i].form);
        text_clear(&text);
        if (namespaces && utf8_width(form) > width)
            append_without_namespaces(&text, form);
        else
            text_append(&text, namespaces ? form : kernel_without_signature(form));
        tried[i] = (Entry){entries[i].name,
                           text.length > 0 ? strings_intern(strings, text_span(&text)) : entries[i].form, i};
    }
    qsort(tried, count, sizeof *tried, compare_forms);
    for (size_t i = 0; i < count; i++)
        if (!form_is_shared(tried, count, i)) entries[tried[i].shared].form = tried[i].form;
    text_done(&text);
    free(tried);
}

/* Which bytes of an abbreviation stay. Each gap between them costs an ellipsis. */
typedef struct Mask {
    Span form;
    bool *kept;
    size_t cost;
    size_t width;
} Mask;

static size_t cost_of_keeping(const Mask *mask, size_t from, size_t to)
{
    size_t cost = mask->cost;
    for (size_t i = from; i < to; i++) {
        if (mask->kept[i]) continue;
        const bool gap_before = i == from && i > 0 && !mask->kept[i - 1];
        const bool gap_after = i + 1 < mask->form.length && !mask->kept[i + 1];
        cost += (size_t)gap_before + gap_after;
    }
    return cost;
}

/* Keeps whole characters from `from` to `to`, if the width allows. */
static bool keep(Mask *mask, size_t from, size_t to)
{
    while (from > 0 && (mask->form.bytes[from] & 0xC0) == 0x80) from--;
    while (to < mask->form.length && (mask->form.bytes[to] & 0xC0) == 0x80) to++;
    const size_t cost = cost_of_keeping(mask, from, to);
    if (cost > mask->width) return false;
    mask->cost = cost;
    memset(mask->kept + from, true, to - from);
    return true;
}

static bool joins_token(char c)
{
    return is_word(c) && c != '_';
}

/* Keeps the word in which the form parts from another, or failing that its first differing byte. */
static void keep_difference(Mask *mask, size_t position)
{
    const Span form = mask->form;
    position = MIN(position, form.length - 1);
    size_t from = position;
    size_t to = position + 1;
    while (from > 0 && position - from < TOKEN_LEAD && joins_token(form.bytes[from - 1])) from--;
    while (to < form.length && to - from < LONGEST_TOKEN && joins_token(form.bytes[to])) to++;
    if (to + 1 == form.length) to++;
    if (!keep(mask, from, to)) keep(mask, position, position + 1);
}

/* Entries are sorted, so the places where one parts from the others are the successive minima of `shared`
 * on either side. `lower` links each entry to the nearest one before it, and after it, that shares less. */
static void keep_differences(Mask *mask, const Entry *entries, size_t count, size_t index,
                             size_t *const lower[2])
{
    size_t before = index;
    size_t after = index + 1;
    while (before > 0 || after < count) {
        const bool backward =
            after == count || (before > 0 && entries[before].shared >= entries[after].shared);
        keep_difference(mask, entries[backward ? before : after].shared);
        if (backward)
            before = lower[0][before];
        else
            after = lower[1][after];
    }
}

static const char *render(StringPool *strings, Mask *mask)
{
    for (size_t i = 0; i < mask->form.length && keep(mask, i, i + 1); i++) continue;
    Text text = {0};
    for (size_t i = 0; i < mask->form.length; i++) {
        if (mask->kept[i])
            text_add_char(&text, mask->form.bytes[i]);
        else if (i == 0 || mask->kept[i - 1])
            text_add(&text, "…");
    }
    const char *rendered = strings_intern(strings, text_span(&text));
    text_done(&text);
    return rendered;
}

static void link_lower(Entry *entries, size_t count, size_t *const lower[2])
{
    for (size_t i = 1; i < count; i++) {
        for (entries[i].shared = 0;
             entries[i].form[entries[i].shared] &&
             entries[i].form[entries[i].shared] == entries[i - 1].form[entries[i].shared];)
            entries[i].shared++;
        size_t j = i - 1;
        while (j > 0 && entries[j].shared >= entries[i].shared) j = lower[0][j];
        lower[0][i] = j;
    }
    for (size_t i = count; i-- > 1;) {
        size_t j = i + 1;
        while (j < count && entries[j].shared >= entries[i].shared) j = lower[1][j];
        lower[1][i] = j;
    }
}

static void elide(StringPool *strings, Entry *entries, size_t count, size_t width)
{
    qsort(entries, count, sizeof *entries, compare_forms);
    size_t *const lower[2] = {memory_zeroed(count, sizeof(size_t)), memory_zeroed(count, sizeof(size_t))};
    link_lower(entries, count, lower);
    for (size_t i = 0; i < count; i++) {
        const Span form = span_of(entries[i].form);
        if (utf8_width(form) <= width) continue;
        Mask mask = {form, memory_zeroed(form.length, sizeof(bool)), 1, width};
        keep(&mask, 0, MIN(width / 4, form.length));
        keep_differences(&mask, entries, count, i, lower);
        entries[i].form = render(strings, &mask);
        free(mask.kept);
    }
    free(lower[0]);
    free(lower[1]);
}

static int compare_with_form(const void *form, const void *entry)
{
    return strcmp(form, ((const Entry *)entry)->form);
}

/* The last resort, when the differences do not fit. The numbers differ across all names, and pass over a form
 * that is taken, as by a name that ends in a lambda's own #1. */
static void number_repeats(StringPool *strings, Entry *entries, size_t count, size_t width)
{
    qsort(entries, count, sizeof *entries, compare_forms);
    Entry *plain = memory_copy(entries, count, sizeof *plain);
    for (size_t i = 0, number = 0; i < count; i++) {
        if (!form_is_shared(plain, count, i)) continue;
        do {
            const char *suffix = strings_printf(strings, "#%zu", ++number);
            const Span head = utf8_head(span_of(plain[i].form), width - MIN(strlen(suffix), width));
            entries[i].form = strings_printf(strings, "%.*s%s", (int)head.length, head.bytes, suffix);
        } while (bsearch(entries[i].form, plain, count, sizeof *plain, compare_with_form));
    }
    free(plain);
}

Abbreviations *abbreviations_new(StringPool *strings, const char *const *names, size_t count, size_t width)
{
    Entry *entries = memory_new(count, sizeof *entries);
    for (size_t i = 0; i < count; i++) entries[i] = (Entry){names[i], names[i], 0};
    simplify(strings, entries, count, width, false);
    simplify(strings, entries, count, width, true);
    elide(strings, entries, count, width);
    number_repeats(strings, entries, count, width);

    Abbreviations *abbreviations = memory_zeroed(1, sizeof *abbreviations);
    for (size_t i = 0; i < count; i++) {
        while (abbreviations->by_id.count <= string_id(entries[i].name))
            ARRAY_PUSH(&abbreviations->by_id, NULL);
        abbreviations->by_id.items[string_id(entries[i].name)] = entries[i].form;
        const size_t own = utf8_width(span_of(entries[i].form));
        abbreviations->widest = MAX(abbreviations->widest, own);
    }
    free(entries);
    return abbreviations;
}

void abbreviations_delete(Abbreviations *abbreviations)
{
    if (abbreviations) free(abbreviations->by_id.items);
    free(abbreviations);
}

const char *abbreviation_of(const Abbreviations *abbreviations, const char *name)
{
    const uint32_t id = string_id(name);
    return id < abbreviations->by_id.count && abbreviations->by_id.items[id] ? abbreviations->by_id.items[id]
                                                                             : name;
}

size_t abbreviations_widest(const Abbreviations *abbreviations)
{
    return abbreviations->widest;
}

/* A profile's distinct kernel names, and their abbreviations at each width that was asked for. */
typedef struct KernelNames {
    NameArray names;
    pthread_mutex_t lock;
    ARRAY(Abbreviations *) by_width;
} KernelNames;

static void names_delete(void *value)
{
    KernelNames *known = value;
    for (size_t i = 0; i < known->by_width.count; i++) abbreviations_delete(known->by_width.items[i]);
    free(known->by_width.items);
    free(known->names.items);
    pthread_mutex_destroy(&known->lock);
    free(known);
}

static bool collect_names(Task *task, void *keys, size_t first_row, Block *const *blocks)
{
    (void)task;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(keys, blocks, NULL, first_row, ids);
    return true;
}

static void *find_names(Task *task, const void *context)
{
    const Profile *profile = context;
    KeyTable keys = {.width = 1};
    KernelNames *known = NULL;
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
        if (subject_has_kernel_names(subject) && profile->tables[subject])
            done = columns_scan(task, &(Scan){table_standard(profile->tables[subject], COLUMN_KERNEL), 1,
                                              NULL, true, &keys, collect_names});
    if (done) {
        known = memory_zeroed(1, sizeof *known);
        pthread_mutex_init(&known->lock, NULL);
        for (size_t i = 0; i < keys.count; i++) ARRAY_PUSH(&known->names, key_table_value(&keys, i, 0).text);
    }
    key_table_done(&keys);
    return known;
}

const Abbreviations *profile_abbreviations(const Engine *engine, Profile *profile, Task *task, size_t width)
{

    KernelNames *known = once_get(&profile->names, task, find_names, profile, names_delete);
    if (!known) return NULL;
    pthread_mutex_lock(&known->lock);
    while (known->by_width.count <= width) ARRAY_PUSH(&known->by_width, NULL);
    if (!known->by_width.items[width])
        known->by_width.items[width] =
            abbreviations_new(engine->strings, known->names.items, known->names.count, width);
    const Abbreviations *abbreviations = known->by_width.items[width];
    pthread_mutex_unlock(&known->lock);
    return abbreviations;
}
