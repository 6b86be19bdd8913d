#include "short_names.h"

static uint64_t hash_ending(Span text, size_t steps)
{
    return hash_mix(hash_span(text), steps);
}

static uint32_t find_chain(const ShortNames *names, Span text, size_t steps)
{
    HashProbe probe = hash_probe(&names->chains, hash_ending(text, steps));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (names->endings.items[i].steps == steps && span_equals(names->endings.items[i].text, text))
            return i;
    return NO_INDEX;
}

static void add_ending(ShortNames *names, const File *file, const char *path)
{
    Ending ending = {path_tail(span_of(path), names->steps), names->steps, file, NO_INDEX};
    const uint32_t index = (uint32_t)names->endings.count;
    const uint32_t first = find_chain(names, ending.text, ending.steps);
    if (first == NO_INDEX) {
        hash_index_add(&names->chains, hash_ending(ending.text, ending.steps), index);
    } else {
        ending.next = names->endings.items[first].next;
        names->endings.items[first].next = index;
    }
    ARRAY_PUSH(&names->endings, ending);
}

static void list_endings(ShortNames *names, size_t steps)
{
    while (names->steps < steps) {
        names->steps++;
        for (size_t i = 0; i < names->files->count; i++) {
            const File *file = &names->files->items[i];
            if (file->role == FILE_MACHINE) continue;
            add_ending(names, file, file->stem);
            if (file->label != file->stem) add_ending(names, file, file->label);
        }
    }
}

typedef enum Sharing {
    SHARED_WITH_NONE,
    SHARED_BUT_FOR_EXTENSION, /* only the extension tells these apart */
    SHARED_WITH_OTHERS,
} Sharing;

static Sharing find_sharing(ShortNames *names, const File *file, bool by_label, size_t steps)
{
    const char *whole = by_label ? file->label : file->stem;
    const Span name = path_tail(span_of(whole), steps);
    list_endings(names, steps);
    Sharing sharing = SHARED_WITH_NONE;
    for (uint32_t i = find_chain(names, name, steps); i != NO_INDEX; i = names->endings.items[i].next) {
        const File *other = names->endings.items[i].file;
        const bool by_stem = span_equals(path_tail(span_of(other->stem), steps), name);
        if (other == file || (other->label == file->label && (by_label || !by_stem))) continue;
        if (other->stem != whole) return SHARED_WITH_OTHERS;
        sharing = SHARED_BUT_FOR_EXTENSION;
    }
    return sharing;
}

const char *short_name_of(ShortNames *names, const File *file, bool by_label)
{
    if (strcmp(file->path, "-") == 0) return "stdin";
    by_label = by_label && file->label != file->folder;
    const char *whole = by_label ? file->label : file->stem;
    for (size_t steps = 1;; steps++) {
        const Span name = path_tail(span_of(whole), steps);
        const Sharing sharing = find_sharing(names, file, by_label, steps);
        if (sharing == SHARED_WITH_NONE || (by_label && name.bytes == whole))
            return strings_intern_repaired(names->strings, name);
        if (!by_label && (sharing == SHARED_BUT_FOR_EXTENSION || name.bytes == whole))
            return strings_intern_repaired(names->strings, path_tail(span_of(file->path), steps));
    }
}

void short_names_done(ShortNames *names)
{
    free(names->endings.items);
    hash_index_done(&names->chains);
}
