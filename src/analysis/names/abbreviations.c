#include <countertop/analysis/names/abbreviations.h>

#include "elision.h"
#include "forms.h"
#include "signatures.h"

#include <countertop/base/id_table.h>
#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>

/* What does not depend on the width. Names are numbered in their natural order, which settles every tie. */
typedef struct Names {
    size_t count;
    IdTable numbers;   /* each name's, plus 1 */
    const char **bare; /* by number: the name without its signature, unless that tells it from another */
    TextStore texts;
} Names;

struct Abbreviations {
    const Names *names;
    Names *own_names;   /* NULL if a profile owns them */
    const char **forms; /* by number */
    TextStore texts;
    size_t widest;
};

static Form *sorted_forms(const char *const *texts, size_t count)
{
    Form *forms = memory_new(count, sizeof *forms);
    for (uint32_t i = 0; i < count; i++) forms[i] = (Form){texts[i], i};
    forms_sort(forms, count);
    return forms;
}

/* Replaces each text by the one that was tried for it, except where names would become the same. */
static void take_unshared(const char **texts, const char *const *tried, size_t count)
{
    Form *forms = sorted_forms(tried, count);
    for (size_t i = 0; i < count; i++)
        if (!form_is_shared(forms, count, i)) texts[forms[i].name] = forms[i].text;
    free(forms);
}

static Names *names_new(const char *const *given, size_t count)
{
    Names *names =
        memory_copy(&(Names){count, .bare = memory_copy(given, count, sizeof *given)}, 1, sizeof *names);
    names_sort_naturally(names->bare, count);
    const char **tried = memory_new(count, sizeof *tried);
    for (uint32_t i = 0; i < count; i++) {
        const char *coming = names->bare[MIN(i + NAMES_AHEAD, count - 1)];
        __builtin_prefetch(coming);
        __builtin_prefetch(coming + 64);
        *(uint32_t *)id_table_at(&names->numbers, string_id(names->bare[i]), sizeof(uint32_t)) = i + 1;
        const Span bare = kernel_without_signature(span_of(names->bare[i]));
        tried[i] = bare.length > 0 ? store_text(&names->texts, bare) : names->bare[i];
    }
    take_unshared(names->bare, tried, count);
    free(tried);
    return names;
}

static void names_delete(Names *names)
{
    if (!names) return;
    id_table_done(&names->numbers);
    store_done(&names->texts);
    free(names->bare);
    free(names);
}

static bool is_wider(const char *text, size_t width)
{
    const Span span = span_of(text);
    return span.length > width && utf8_width(span) > width;
}

static void drop_namespaces(Abbreviations *all, size_t width, TextStore *store)
{
    const size_t count = all->names->count;
    const char **tried = memory_copy(all->forms, count, sizeof *tried);
    Text text = {0};
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        if (!is_wider(tried[i], width)) continue;
        text_clear(&text);
        append_without_namespaces(&text, span_of(tried[i]));
        if (text.length == 0 || text.length == strlen(tried[i])) continue;
        tried[i] = store_text(store, text_span(&text));
        has_any = true;
    }
    if (has_any) take_unshared(all->forms, tried, count);
    text_done(&text);
    free(tried);
}

/* Sorted forms, with the bytes that each has in common with the one before. The places where a form parts
 * from the others are then the successive minima of `shared` on either side. */
typedef struct Neighbours {
    size_t count;
    uint32_t *shared;
    uint32_t *lower[2]; /* for each form, the nearest one before it, and after it, that shares less */
} Neighbours;

static void list_differences(const Neighbours *neighbours, size_t index, IndexArray *places)
{
    const uint32_t *shared = neighbours->shared;
    size_t before = index;
    size_t after = index + 1;
    places->count = 0;
    while (before > 0 || after < neighbours->count) {
        const bool backward = after == neighbours->count || (before > 0 && shared[before] >= shared[after]);
        ARRAY_PUSH(places, shared[backward ? before : after]);
        if (backward)
            before = neighbours->lower[0][before];
        else
            after = neighbours->lower[1][after];
    }
}

static Neighbours find_neighbours(const Form *forms, size_t count)
{
    uint32_t *shared = memory_zeroed(3 * count, sizeof *shared);
    uint32_t *const lower[2] = {shared + count, shared + 2 * count};
    for (uint32_t i = 1; i < count; i++) {
        __builtin_prefetch(forms[MIN(i + NAMES_AHEAD, count - 1)].text);
        uint32_t length = 0;
        while (forms[i].text[length] && forms[i].text[length] == forms[i - 1].text[length]) length++;
        shared[i] = length;
        uint32_t j = i - 1;
        while (j > 0 && shared[j] >= length) j = lower[0][j];
        lower[0][i] = j;
    }
    for (uint32_t i = (uint32_t)count; i-- > 1;) {
        uint32_t j = i + 1;
        while (j < count && shared[j] >= shared[i]) j = lower[1][j];
        lower[1][i] = j;
    }
    return (Neighbours){count, shared, {lower[0], lower[1]}};
}

static void elide(Abbreviations *all, size_t width, TextStore *store)
{
    const size_t count = all->names->count;
    size_t fitting = 0;
    while (fitting < count && !is_wider(all->forms[fitting], width)) fitting++;
    if (fitting == count) return;
    Form *forms = sorted_forms(all->forms, count);
    const Neighbours neighbours = find_neighbours(forms, count);
    IndexArray places = {0};
    Text text = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(forms[MIN(i + NAMES_AHEAD, count - 1)].text);
        if (!is_wider(forms[i].text, width)) continue;
        list_differences(&neighbours, i, &places);
        text_clear(&text);
        append_elided(&text, span_of(forms[i].text), &places, width);
        all->forms[forms[i].name] = store_text(store, text_span(&text));
    }
    text_done(&text);
    free(places.items);
    free(neighbours.shared);
    free(forms);
}

/* Texts, each with a number that starts as 0. */
typedef struct Counter {
    const char *text;
    size_t number;
} Counter;

typedef struct Counters {
    ARRAY(Counter) all;
    HashIndex index;
} Counters;

static Counter *find_counter(const Counters *counters, Span text)
{
    HashProbe probe = hash_probe(&counters->index, hash_span(text));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_equals(text, span_of(counters->all.items[i].text))) return &counters->all.items[i];
    return NULL;
}

static Counter *add_counter(Counters *counters, const char *text)
{
    hash_index_add(&counters->index, hash_span(span_of(text)), (uint32_t)counters->all.count);
    ARRAY_PUSH(&counters->all, (Counter){text});
    return ARRAY_END(&counters->all) - 1;
}

static void counters_done(Counters *counters)
{
    free(counters->all.items);
    hash_index_done(&counters->index);
}

typedef struct Numbering {
    Counters own;      /* the forms that have a # already */
    Counters patterns; /* numbered forms with zeros for their digits, and the last number that each got */
    Text pattern;
    TextStore *store;
    size_t width;
} Numbering;

/* Sets `text` to the form with the first number after `number` that is free, and gives that. */
static size_t number_form(Numbering *numbering, Span form, size_t number, Text *text)
{
    for (;;) {
        text_clear(text);
        append_numbered(text, form, ++number, numbering->width);
        Text *pattern = &numbering->pattern;
        text_splice(pattern, 0, pattern->length, text_span(text));
        for (size_t end = pattern->length; pattern->bytes[end - 1] != '#'; end--)
            pattern->bytes[end - 1] = '0';
        Counter *last = find_counter(&numbering->patterns, text_span(pattern));
        if (!last) last = add_counter(&numbering->patterns, store_text(numbering->store, text_span(pattern)));
        const bool is_free = number > last->number && !find_counter(&numbering->own, text_span(text));
        number = last->number = MAX(number, last->number);
        if (is_free) return number;
    }
}

/* The last resort, when the differences do not fit. The numbers pass over a form that is taken, as by a name
 * that ends in a lambda's own #1. */
static void number_repeats(Abbreviations *all, size_t width, TextStore *store)
{
    const size_t count = all->names->count;
    Form *forms = sorted_forms(all->forms, count);
    Numbering numbering = {.store = store, .width = width};
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || forms[i].text != forms[i - 1].text) && strchr(forms[i].text, '#'))
            add_counter(&numbering.own, forms[i].text);
    Text text = {0};
    Text first = {0}; /* the form with #1 of those that are being counted */
    for (size_t i = 0, number = 0; i < count; i++) {
        if (!form_is_shared(forms, count, i)) continue;
        const Span form = span_of(forms[i].text);
        if (i == 0 || forms[i].text != forms[i - 1].text) {
            text_clear(&text);
            append_numbered(&text, form, 1, width);
            if (!span_equals(text_span(&text), text_span(&first))) number = 0;
            text_splice(&first, 0, first.length, text_span(&text));
        }
        number = number_form(&numbering, form, number, &text);
        all->forms[forms[i].name] = store_text(store, text_span(&text));
    }
    text_done(&first);
    text_done(&text);
    text_done(&numbering.pattern);
    counters_done(&numbering.own);
    counters_done(&numbering.patterns);
    free(forms);
}

static Abbreviations *abbreviate(const Names *names, size_t width)
{
    Abbreviations *all = memory_zeroed(1, sizeof *all);
    all->names = names;
    all->forms = memory_copy(names->bare, names->count, sizeof *all->forms);
    TextStore drafts = {0};
    drop_namespaces(all, width, &drafts);
    elide(all, width, &drafts);
    number_repeats(all, width, &drafts);
    for (size_t i = 0; i < names->count; i++) {
        const Span form = span_of(all->forms[i]);
        if (form.bytes != names->bare[i]) all->forms[i] = store_text(&all->texts, form);
        const size_t own = form.length > all->widest ? utf8_width(form) : 0;
        all->widest = MAX(all->widest, own);
    }
    store_done(&drafts);
    return all;
}

Abbreviations *abbreviations_new(StringPool *strings, const char *const *names, size_t count, size_t width)
{
    Names *own = names_new(names, count);
    Abbreviations *all = abbreviate(own, width);
    all->own_names = own;
    for (size_t i = 0; i < count; i++) all->forms[i] = strings_intern_text(strings, all->forms[i]);
    return all;
}

void abbreviations_delete(Abbreviations *abbreviations)
{
    if (!abbreviations) return;
    names_delete(abbreviations->own_names);
    store_done(&abbreviations->texts);
    free(abbreviations->forms);
    free(abbreviations);
}

const char *abbreviation_of(const Abbreviations *abbreviations, const char *name)
{
    const uint32_t *number = id_table_find(&abbreviations->names->numbers, string_id(name), sizeof *number);
    return number && *number > 0 ? abbreviations->forms[*number - 1] : name;
}

size_t abbreviations_widest(const Abbreviations *abbreviations)
{
    return abbreviations->widest;
}

/* A profile's distinct kernel names, and their abbreviations at each width that was asked for. */
typedef struct KernelNames {
    Names *names;
    pthread_mutex_t lock; /* guards the array */
    ARRAY(Once *) by_width;
} KernelNames;

static void kernel_names_delete(void *value)
{
    KernelNames *known = value;
    for (size_t i = 0; i < known->by_width.count; i++) {
        if (known->by_width.items[i]) once_done(known->by_width.items[i]);
        free(known->by_width.items[i]);
    }
    free(known->by_width.items);
    names_delete(known->names);
    pthread_mutex_destroy(&known->lock);
    free(known);
}

typedef struct Collection {
    NameArray names;
    IdTable is_listed;
} Collection;

static bool collect_names(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Collection *collection = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_TEXT) continue;
        const char *name = blocks[0]->cells[row].text;
        bool *is_listed = id_table_at(&collection->is_listed, string_id(name), sizeof *is_listed);
        if (*is_listed) continue;
        *is_listed = true;
        ARRAY_PUSH(&collection->names, name);
    }
    return true;
}

static void *find_names(Task *task, const void *context)
{
    const Profile *profile = context;
    Collection collection = {0};
    KernelNames *known = NULL;
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
        if (subject_has_kernel_names(subject) && profile->tables[subject])
            done = columns_scan(task, &(Scan){table_standard(profile->tables[subject], COLUMN_KERNEL), 1,
                                              NULL, true, &collection, collect_names});
    if (done) {
        known = memory_zeroed(1, sizeof *known);
        pthread_mutex_init(&known->lock, NULL);
        known->names = names_new(collection.names.items, collection.names.count);
    }
    free(collection.names.items);
    id_table_done(&collection.is_listed);
    return known;
}

typedef struct Shortening {
    const Names *names;
    size_t width;
} Shortening;

static void *shorten(Task *task, const void *context)
{
    (void)task;
    const Shortening *shortening = context;
    return abbreviate(shortening->names, shortening->width);
}

static void shortened_delete(void *abbreviations)
{
    abbreviations_delete(abbreviations);
}

const Abbreviations *profile_abbreviations(Profile *profile, Task *task, size_t width)
{
    KernelNames *known = once_get(&profile->names, task, find_names, profile, kernel_names_delete);
    if (!known) return NULL;
    pthread_mutex_lock(&known->lock);
    while (known->by_width.count <= width) ARRAY_PUSH(&known->by_width, NULL);
    if (!known->by_width.items[width]) once_init(known->by_width.items[width] = memory_new(1, sizeof(Once)));
    Once *once = known->by_width.items[width];
    pthread_mutex_unlock(&known->lock);
    return once_get(once, task, shorten, &(Shortening){known->names, width}, shortened_delete);
}
