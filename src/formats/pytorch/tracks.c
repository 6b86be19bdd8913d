#include "tracks.h"

/* Above any id that an operating system gives. */
#define FIRST_WORD_NUMBER INT64_C(10000000000)

void tracks_done(Tracks *tracks)
{
    id_map_done(&tracks->words);
    free(tracks->named.items);
    id_map_done(&tracks->processes);
    id_map_done(&tracks->threads);
}

int64_t tracks_number(Tracks *tracks, Span id)
{
    const int64_t number = parse_whole(id);
    if (number >= 0 || id.length == 0) return number;
    if (number >= INT32_MIN) return (uint32_t)number; /* Kineto prints unsigned ids as signed */
    const Value word = value_integer(string_id(spellings_intern(tracks->spellings, TEXT_PLAIN, id)));
    if (id_map_get(&tracks->words, word) == NO_INDEX)
        id_map_set(&tracks->words, word, tracks->words.entries.count);
    return FIRST_WORD_NUMBER + id_map_get(&tracks->words, word);
}

int64_t tracks_thread_key(Tracks *tracks, const JsonValue *fields)
{
    const uint64_t process = hash_mix(0, (uint64_t)tracks_number(tracks, fields[FIELD_PID].text));
    return (int64_t)hash_mix(process, (uint64_t)tracks_number(tracks, fields[FIELD_TID].text));
}

/* The number in a name such as GPU2 or "queue 7 +1", which starts with that word; ABSENT in any other name.
 */
static int64_t number_after(Span name, const char *word)
{
    if (name.length == 0 || !span_starts_with(name, word)) return ABSENT;
    Span rest = span_after(name, strlen(word));
    Span number;
    return span_next_word(&rest, &number) ? parse_whole(number) : ABSENT;
}

/* As rocprof, RPD and this program name them. */
static Track describe_process(Span name)
{
    if (span_is(name, "COPY")) return (Track){ACTIVITY_COPY, ABSENT};
    if (span_is(name, "CPU HIP API") || span_is(name, "CPU HSA API")) return (Track){ACTIVITY_API, ABSENT};
    const int64_t gpu = number_after(name, "GPU");
    return (Track){gpu == ABSENT ? EVENT_UNKNOWN : EVENT_KERNEL, gpu};
}

static Track describe_thread(Span name)
{
    if (number_after(name, "Hip ") != ABSENT) return (Track){ACTIVITY_API, ABSENT};
    return (Track){EVENT_UNKNOWN, ABSENT};
}

void tracks_take_name(Tracks *tracks, const JsonValue *fields)
{
    const Span name = fields[FIELD_LABEL].text;
    const bool is_of_thread = field_is(&fields[FIELD_NAME], "thread_name");
    if (name.length == 0 || (!is_of_thread && !field_is(&fields[FIELD_NAME], "process_name"))) return;
    const int64_t key =
        is_of_thread ? tracks_thread_key(tracks, fields) : tracks_number(tracks, fields[FIELD_PID].text);
    id_map_set(is_of_thread ? &tracks->threads : &tracks->processes, value_integer(key), tracks->named.count);
    ARRAY_PUSH(&tracks->named, is_of_thread ? describe_thread(name) : describe_process(name));
}

static Track find_track(const Tracks *tracks, const IdMap *map, int64_t key)
{
    const uint32_t index = id_map_get(map, value_integer(key));
    return index == NO_INDEX ? (Track){EVENT_UNKNOWN, ABSENT} : tracks->named.items[index];
}

/* The categories of this program's export. */
static unsigned kind_by_category(const JsonValue *category)
{
    if (field_is(category, "kernel")) return EVENT_KERNEL;
    for (ActivityKind kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        if (field_is(category, activity_kind_name(kind))) return kind;
    return EVENT_UNKNOWN;
}

bool tracks_know_category(const JsonValue *category)
{
    return kind_by_category(category) != EVENT_UNKNOWN;
}

/* rocprof and RPD write no categories, and name a GPU's other work as roctracer does. */
static unsigned kind_by_track(const JsonValue *fields, Track process, Track thread)
{
    if (fields[FIELD_CATEGORY].text.length > 0) return EVENT_UNKNOWN;
    if (field_is(&fields[FIELD_DESCRIPTION], "UserMarker")) return ACTIVITY_RANGE;
    if (process.kind != EVENT_KERNEL) return process.kind == EVENT_UNKNOWN ? thread.kind : process.kind;
    const Span name = fields[FIELD_NAME].text;
    if (span_is_among(name, "CopyHostToDevice CopyDeviceToHost CopyDeviceToDevice CopyHostToHost"))
        return ACTIVITY_COPY;
    return span_is(name, "FillBuffer") ? ACTIVITY_FILL : EVENT_KERNEL;
}

void tracks_describe(Tracks *tracks, const JsonValue *fields, Event *event)
{
    const int64_t pid = tracks_number(tracks, fields[FIELD_PID].text);
    const int64_t tid = tracks_number(tracks, fields[FIELD_TID].text);
    const Track process = find_track(tracks, &tracks->processes, pid);
    const Track thread = find_track(tracks, &tracks->threads, tracks_thread_key(tracks, fields));
    event->kind = kind_by_category(&fields[FIELD_CATEGORY]);
    if (event->kind == EVENT_UNKNOWN) event->kind = kind_by_track(fields, process, thread);
    tracks->is_of_rocm |= fields[FIELD_BEGIN_NS].text.bytes || thread.kind == ACTIVITY_API;
    const bool is_kernel = event->kind == EVENT_KERNEL;
    event->name =
        spellings_intern(tracks->spellings, is_kernel ? TEXT_KERNEL : TEXT_PLAIN, fields[FIELD_NAME].text);
    event->correlation = parse_whole(fields[FIELD_CORRELATION].text);
    event->bytes = parse_whole(fields[FIELD_BYTES].text);
    if (is_kernel || activity_is_gpu_work((ActivityKind)event->kind)) {
        event->gpu = process.number == ABSENT && is_kernel ? pid : process.number;
        event->queue = fields[FIELD_QUEUE_ID].text.bytes ? parse_whole(fields[FIELD_QUEUE_ID].text) : tid;
        event->dispatch = parse_whole(fields[FIELD_DISPATCH].text);
        event->grid = parse_whole(fields[FIELD_GRID].text);
        event->workgroup = parse_whole(fields[FIELD_WORKGROUP].text);
    } else {
        event->process = fields[FIELD_BEGIN_NS].text.bytes ? parse_whole(fields[FIELD_OWN_PID].text) : pid;
        event->thread = tid;
    }
}
