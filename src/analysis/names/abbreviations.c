#include <countertop/analysis/names/abbreviations.h>

#include "elision.h"

#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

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

/* Only a template's name has a return type. It ends at the last space outside all brackets. */
static Span without_return_type(Span name)
{
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; span_ends_with(name, ">") && i < name.length; i++) {
        depth +=
            (name.bytes[i] == '<' || name.bytes[i] == '(') - (name.bytes[i] == '>' || name.bytes[i] == ')');
        if (depth == 0 && name.bytes[i] == ' ' && name.bytes[i + 1] != '<') start = i + 1;
    }
    return depth == 0 ? span_after(name, start) : name;
}

Span kernel_without_signature(Span name)
{
    if (span_starts_with(name, "void ")) name = span_after(name, strlen("void "));
    size_t depth = 0;
    for (size_t i = name.length; span_ends_with(name, ")") && i-- > 1;) {
        depth += name.bytes[i] == ')';
        if (name.bytes[i] == '(' && --depth == 0)
            return without_return_type(span_trim((Span){name.bytes, i}));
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

/* The length of what `rest` starts with and says nothing: a namespace without a name, or the cast that ncu
 * puts before a number, as in (int)128. */
static size_t noise_length(Span rest)
{
    static const char *const unnamed[] = {"(anonymous namespace)::", "<unnamed>::"};
    for (size_t i = 0; i < COUNT_OF(unnamed); i++)
        if (span_starts_with(rest, unnamed[i])) return strlen(unnamed[i]);
    if (rest.bytes[0] != '(') return 0;
    size_t end = 1;
    while (end < rest.length && (is_word(rest.bytes[end]) || rest.bytes[end] == ' ')) end++;
    return end + 1 < rest.length && rest.bytes[end] == ')' && is_digit(rest.bytes[end + 1]) ? end + 1 : 0;
}

/* Libraries call many functions just "kernel", and leave it to the namespace to say which. */
static bool needs_its_namespace(Span rest)
{
    return span_starts_with(rest, "::kernel<") || span_starts_with(rest, "::Kernel<");
}

static void append_without_namespaces(Text *text, Span name)
{
    size_t word = 0;
    for (size_t i = 0; i < name.length; i++) {
        const Span rest = span_after(name, i);
        const size_t noise = noise_length(rest);
        if (noise > 0) {
            i += noise - 1;
        } else if (word > 0 && span_starts_with(rest, "::") && !needs_its_namespace(rest)) {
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

/* Entries are sorted, so the places where one parts from the others are the successive minima of `shared`
 * on either side. `lower` links each entry to the nearest one before it, and after it, that shares less. */
static void list_differences(const Entry *entries, size_t count, size_t index, size_t *const lower[2],
                             IndexArray *places)
{
    size_t before = index;
    size_t after = index + 1;
    places->count = 0;
    while (before > 0 || after < count) {
        const bool backward =
            after == count || (before > 0 && entries[before].shared >= entries[after].shared);
        ARRAY_PUSH(places, (uint32_t)entries[backward ? before : after].shared);
        if (backward)
            before = lower[0][before];
        else
            after = lower[1][after];
    }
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
    IndexArray places = {0};
    Text text = {0};
    for (size_t i = 0; i < count; i++) {
        const Span form = span_of(entries[i].form);
        if (utf8_width(form) <= width) continue;
        list_differences(entries, count, i, lower, &places);
        text_clear(&text);
        append_elided(&text, form, &places, width);
        entries[i].form = strings_intern(strings, text_span(&text));
    }
    text_done(&text);
    free(places.items);
    free(lower[0]);
    free(lower[1]);
}

/* Gives false if the interned form was taken already. `taken` is by the strings' ids. */
static bool take_form(NameArray *taken, const char *form)
{
    while (taken->count <= string_id(form)) ARRAY_PUSH(taken, NULL);
    const bool is_free = !taken->items[string_id(form)];
    taken->items[string_id(form)] = form;
    return is_free;
}

/* The last resort, when the differences do not fit. The numbers pass over a form that is taken, as by a name
 * that ends in a lambda's own #1. */
static void number_repeats(StringPool *strings, Entry *entries, size_t count, size_t width)
{
    qsort(entries, count, sizeof *entries, compare_forms);
    Entry *plain = memory_copy(entries, count, sizeof *plain);
    NameArray taken = {0};
    for (size_t i = 0; i < count; i++) take_form(&taken, plain[i].form);
    Text text = {0};
    const char *first = NULL; /* the form with #1 of those that are being counted */
    for (size_t i = 0, number = 0; i < count; i++) {
        if (!form_is_shared(plain, count, i)) continue;
        text_clear(&text);
        append_numbered(&text, span_of(plain[i].form), 1, width);
        const char *own = strings_intern(strings, text_span(&text));
        if (own != first) number = 0;
        first = own;
        do {
            text_clear(&text);
            append_numbered(&text, span_of(plain[i].form), ++number, width);
            entries[i].form = strings_intern(strings, text_span(&text));
        } while (!take_form(&taken, entries[i].form));
    }
    text_done(&text);
    free(taken.items);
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
