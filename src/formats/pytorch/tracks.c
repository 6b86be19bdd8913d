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

/* The number in a word such as GPU2; ABSENT in any other word. */
static int64_t number_after(Span word, const char *start)
{
    return span_starts_with(word, start) ? parse_whole(span_after(word, strlen(start))) : ABSENT;
}

static unsigned kind_by_name(Span name)
{
    for (ActivityKind kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        if (span_equals(name, span_of(activity_kind_name(kind)))) return kind;
    return span_equals(name, span_of("kernel")) ? EVENT_KERNEL : EVENT_UNKNOWN;
}

/* As rocprof, RPD and this program name them: "COPY", "GPU2", "r3 gpu2". */
static Track describe_process(Span name)
{
    if (span_is(name, "COPY")) return (Track){ACTIVITY_COPY, ABSENT};
    if (span_is(name, "CPU HIP API") || span_is(name, "CPU HSA API")) return (Track){ACTIVITY_API, ABSENT};
    Track track = {number_after(name, "GPU") == ABSENT ? EVENT_UNKNOWN : EVENT_KERNEL, ABSENT};
    for (Span word; span_next_word(&name, &word);) track.number = number_after(word, "GPU");
    return track;
}

/* RPD's "Hip 4711", and this program's lanes: "gpu2 q7", "r3 api 4711 +1", "fill". */
static Track describe_thread(Span name)
{
    Track track = {number_after(name, "Hip ") == ABSENT ? EVENT_UNKNOWN : ACTIVITY_API, ABSENT};
    track.is_of_rpd = track.kind == ACTIVITY_API;
    for (Span word; !track.is_of_rpd && span_next_word(&name, &word) && word.bytes[0] != '+';) {
        if (kind_by_name(word) != EVENT_UNKNOWN) track.kind = kind_by_name(word);
        track.number = number_after(word, is_digit(word.bytes[0]) ? "" : "q");
    }
    return track;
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
    tracks->named.items[tracks->named.count - 1].is_named = true;
}

static Track find_track(const Tracks *tracks, const IdMap *map, int64_t key)
{
    const uint32_t index = id_map_get(map, value_integer(key));
    return index == NO_INDEX ? (Track){EVENT_UNKNOWN, ABSENT} : tracks->named.items[index];
}

bool tracks_know_category(const JsonValue *category)
{
    return category->text.length > 0 && kind_by_name(category->text) != EVENT_UNKNOWN;
}

/* A barrier only waits. RPD also draws ranges and graphs on a GPU's queue, around the kernels that they hold.
 */
static bool is_no_work(const JsonValue *fields)
{
    const Span description = fields[FIELD_DESCRIPTION].text;
    return span_contains(fields[FIELD_NAME].text, "<barrier packet>") ||
           fields[FIELD_GRAPH_KERNELS].text.bytes ||
           (description.length > 0 && (span_is_among(description, "Barrier Marker") ||
                                       span_starts_with(description, "UserMarker frame:")));
}

/* rocprof and RPD write no categories, and name a GPU's other work as roctracer does. */
static unsigned kind_by_track(const JsonValue *fields, Track process, Track thread)
{
    if (field_is(&fields[FIELD_DESCRIPTION], "UserMarker")) return ACTIVITY_RANGE;
    if (thread.is_of_rpd) return ACTIVITY_API;
    const Span name = fields[FIELD_NAME].text;
    if (process.kind != EVENT_KERNEL || name.length == 0) return process.kind;
    if (span_is_among(name, "CopyHostToDevice CopyDeviceToHost CopyDeviceToDevice CopyHostToHost"))
        return ACTIVITY_COPY;
    if (is_no_work(fields)) return EVENT_SKIPPED;
    return span_is(name, "FillBuffer") ? ACTIVITY_FILL : EVENT_KERNEL;
}

static int64_t first_present(int64_t number, int64_t otherwise)
{
    return number == ABSENT ? otherwise : number;
}

static void describe_exported(Spellings *spellings, const JsonValue *fields, Event *event)
{
    event->process = parse_whole(fields[FIELD_PROCESS].text);
    event->gpu = first_present(parse_whole(fields[FIELD_GPU].text), event->gpu);
    event->queue = first_present(parse_whole(fields[FIELD_QUEUE].text), event->queue);
    event->inner_call = parse_whole(fields[FIELD_INNER_CALL].text);
    event->dispatch = parse_whole(fields[FIELD_DISPATCH].text);
    event->grid = parse_whole(fields[FIELD_GRID].text);
    event->workgroup = parse_whole(fields[FIELD_WORKGROUP].text);
    event->shapes = spellings_intern_list(spellings, &fields[FIELD_SHAPES]);
    event->input_types = spellings_intern_list(spellings, &fields[FIELD_INPUT_TYPES]);
    event->arguments = spellings_intern_list(spellings, &fields[FIELD_ARGUMENTS]);
    event->collective = spellings_intern(spellings, TEXT_PLAIN, fields[FIELD_COLLECTIVE_NAME].text);
    event->message_bytes = parse_whole(fields[FIELD_MESSAGE_BYTES].text);
    event->group_size = parse_whole(fields[FIELD_RANKS_IN_GROUP].text);
    event->process_group = spellings_intern(spellings, TEXT_PLAIN, fields[FIELD_PROCESS_GROUP].text);
}

bool tracks_describe(Tracks *tracks, const JsonValue *fields, Event *event)
{
    const int64_t pid = tracks_number(tracks, fields[FIELD_PID].text);
    const int64_t tid = tracks_number(tracks, fields[FIELD_TID].text);
    const Track process = find_track(tracks, &tracks->processes, pid);
    const Track thread = find_track(tracks, &tracks->threads, tracks_thread_key(tracks, fields));
    const Span category = fields[FIELD_CATEGORY].text;
    event->kind = category.length > 0 ? kind_by_name(category) : kind_by_track(fields, process, thread);
    const bool is_kernel = event->kind == EVENT_KERNEL;
    const bool is_exported = tracks_know_category(&fields[FIELD_CATEGORY]) &&
                             (is_kernel ? thread.is_named : thread.kind < ACTIVITY_KIND_COUNT);
    if (is_exported && !is_kernel) event->kind = thread.kind;
    tracks->is_of_rocm |= fields[FIELD_BEGIN_NS].text.bytes || thread.is_of_rpd;
    event->name =
        spellings_intern(tracks->spellings, is_kernel ? TEXT_KERNEL : TEXT_PLAIN, fields[FIELD_NAME].text);
    event->correlation = parse_whole(fields[FIELD_CORRELATION].text);
    event->bytes = parse_whole(fields[FIELD_BYTES].text);
    if (!is_kernel && !activity_is_gpu_work((ActivityKind)event->kind)) {
        event->process = fields[FIELD_BEGIN_NS].text.bytes ? parse_whole(fields[FIELD_OWN_PID].text) : pid;
        event->thread = is_exported ? thread.number : tid;
    } else if (is_exported) {
        event->gpu = process.number;
        event->queue = is_kernel ? thread.number : ABSENT;
    } else {
        event->gpu =
            first_present(process.number, first_present(parse_whole(fields[FIELD_DEV_ID].text), pid));
        event->queue = first_present(parse_whole(fields[FIELD_QUEUE_ID].text), tid);
    }
    if (is_exported) describe_exported(tracks->spellings, fields, event);
    return is_exported;
}
