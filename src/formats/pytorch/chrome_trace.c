/* Chrome's Trace Event Format, as PyTorch's profiler and other programs write it. */
#include "devices.h"
#include "event_rows.h"
#include "kineto.h"
#include "tracks.h"

#include <countertop/io/snapshot_pace.h>

/* An event that has begun, and waits for its end. */
typedef struct OpenEvent {
    Event event;
    uint32_t outer; /* the one that it lies in, or once it has ended the next free one; may be NO_INDEX */
} OpenEvent;

enum { MOST_RECORDINGS = 10000 };

/* An export of a job or of a stack has one for each rank and profile. Any other trace has one. */
typedef struct Recording {
    EventRows rows;
    int64_t rank;   /* in the export of a job; otherwise ABSENT, like the next */
    int64_t origin; /* of its times */
} Recording;

typedef struct Reader {
    const Input *input;
    Spellings *spellings;
    Tracks tracks;
    ARRAY(Recording) recordings;
    IdMap recordings_by_key;
    ARRAY(OpenEvent) open;
    IdMap innermost; /* in `open`, by thread or by id */
    uint32_t first_free;
    size_t unpaired; /* beginnings and ends */
    size_t lost;
    uint64_t first_lost_line;
    DeviceArray devices;
    IdMap work_item_launches; /* their correlations */
    unsigned hardware;        /* 0 until something shows it */
    bool origins_agree;       /* those of an exported job's ranks */
    bool has_kineto_work;
    bool is_kineto;
    int64_t base; /* of the times */
    StatedRank rank;
    SnapshotPace pace;
} Reader;

static void note_call(Reader *reader, const JsonValue *name, const Event *call)
{
    if (!call->name) return;
    if (kineto_launches_work_items(name))
        id_map_set(&reader->work_item_launches, value_of(call->correlation), 0);
    if (field_is(name, "hipLaunchKernel") || reader->work_item_launches.entries.count > 0)
        reader->hardware = HARDWARE_AMD_GPU;
    else if (field_is(name, "cudaLaunchKernel"))
        reader->hardware = HARDWARE_NVIDIA_GPU;
}

static void add_recording(Reader *reader, int64_t rank, int64_t origin)
{
    ARRAY_PUSH(&reader->recordings, (Recording){.rank = rank, .origin = origin});
    event_rows_init(&reader->recordings.items[reader->recordings.count - 1].rows, reader->input);
}

static uint32_t find_recording(Reader *reader, const JsonValue *fields)
{
    const Span profile = fields[FIELD_PROFILE].text;
    const int64_t rank = parse_whole(fields[FIELD_RANK].text);
    if (!fields[FIELD_CLOCK_ORIGIN].text.bytes) return 0;
    const Value key =
        value_integer((int64_t)hash_mix(profile.length > 0 ? hash_span(profile) : 0, (uint64_t)rank));
    const uint32_t known = id_map_get(&reader->recordings_by_key, key);
    if (known != NO_INDEX) return known;
    if (reader->recordings.count > MOST_RECORDINGS) {
        Error error = {0};
        error_input(&error, reader->input->path, 0,
                    "it has more than the limit of 10,000 ranks and profiles");
        bytes_refuse(reader->input->bytes, &error);
        return 0;
    }
    id_map_set(&reader->recordings_by_key, key, reader->recordings.count);
    add_recording(reader, profile.length > 0 ? ABSENT : rank, parse_whole(fields[FIELD_CLOCK_ORIGIN].text));
    const Recording *recordings = reader->recordings.items;
    const uint32_t index = (uint32_t)reader->recordings.count - 1;
    reader->origins_agree =
        index == 1 || (reader->origins_agree && recordings[index].origin == recordings[1].origin);
    return index;
}

static EventRows *rows_of(const Reader *reader, const Event *event)
{
    return &reader->recordings.items[event->recording].rows;
}

/* Sets all but the times. */
static void describe(Reader *reader, const JsonValue *fields, Event *event)
{
    if (event->kind == EVENT_UNKNOWN) {
        if (tracks_describe(&reader->tracks, fields, event))
            event->recording = find_recording(reader, fields);
        return;
    }
    kineto_describe(reader->spellings, fields, event);
    reader->has_kineto_work |= event->kind == EVENT_KERNEL;
    reader->is_kineto |= event->kind == EVENT_KERNEL || field_is(&fields[FIELD_CATEGORY], "cpu_op");
    if (event->kind == ACTIVITY_API) note_call(reader, &fields[FIELD_NAME], event);
    if (event->kind != ACTIVITY_API && event->kind != ACTIVITY_OPERATOR && event->kind != ACTIVITY_RANGE)
        return;
    event->process = tracks_number(&reader->tracks, fields[FIELD_PID].text);
    event->thread = tracks_number(&reader->tracks, fields[FIELD_TID].text);
}

/* Takes the recording's rows. NULL if it has none. */
static Profile *finish_recording(const Reader *reader, Recording *recording)
{
    EventRows *rows = &recording->rows;
    const Input *input = rows->input;
    if (!reader->is_kineto) event_rows_keep_unknown(rows);
    if (reader->has_kineto_work) event_rows_scale_grids(rows, &reader->work_item_launches);
    Profile *profile = profile_new(input->name, input->path, input->notices);
    event_rows_finish(rows, recording->origin == ABSENT ? reader->base : recording->origin, profile);
    if (!profile->tables[SUBJECT_DISPATCHES] && !profile->tables[SUBJECT_ACTIVITIES]) {
        profile_release(profile);
        return NULL;
    }
    profile->machine =
        devices_describe(&reader->devices, &rows->gpus,
                         reader->tracks.is_of_rocm ? HARDWARE_AMD_GPU : reader->hardware, input);
    const bool is_of_job =
        recording->rank >= 0 && recording->rank <= INT32_MAX && reader->recordings.count > 2;
    profile->stated_rank = is_of_job ? (StatedRank){true, recording->rank} : reader->rank;
    profile->has_calendar_clock = reader->is_kineto || (is_of_job && reader->origins_agree);
    return profile;
}

/* It has notices of its own, since the whole profile will give them again. */
static void publish_snapshot(const Reader *reader, const Recording *recording)
{
    Input unheard = *reader->input;
    unheard.notices = unheard.time_notices = notices_new(unheard.engine->strings);
    Recording copy = {event_rows_copy(&recording->rows, &unheard), recording->rank, recording->origin};
    Profile *profile = finish_recording(reader, &copy);
    profile->partial = true;
    reader->input->publish(reader->input, profile);
    event_rows_done(&copy.rows);
    notices_release(unheard.notices);
}

/* Snapshots are of the first recording that has rows: an export's is the one after the plain trace's. */
static void add_event(Reader *reader, const Event *event)
{
    EventRows *rows = rows_of(reader, event);
    event_rows_add(rows, event);
    if (event->kind != EVENT_KERNEL || event->recording != (reader->recordings.count > 1) ||
        !snapshot_begin(&reader->pace, reader->input, rows->kernels.row_count))
        return;
    publish_snapshot(reader, &reader->recordings.items[event->recording]);
    snapshot_end(&reader->pace);
}

static bool take_complete(Reader *reader, const JsonValue *fields)
{
    const unsigned kind = kineto_kind(fields);
    if (kind == EVENT_SKIPPED) return true;
    Event event = blank_event;
    event.kind = kind;
    describe(reader, fields, &event);
    if (kind == EVENT_COUNTERS) { /* Kineto spreads these evenly over the trace, so their times are made up */
        event.queue = ABSENT;
        event_rows_add(rows_of(reader, &event), &event);
        event_rows_add_counters(rows_of(reader, &event), fields[FIELD_WHOLE].text);
        return true;
    }
    event.start = parse_whole(fields[FIELD_BEGIN_NS].text); /* rocprof cuts ts and dur to microseconds */
    event.end = parse_whole(fields[FIELD_END_NS].text);
    if (event.start == ABSENT || event.end == ABSENT) {
        event.start = parse_microseconds(fields[FIELD_TS].text);
        event.end = add_numbers(event.start, parse_microseconds(fields[FIELD_DUR].text));
    }
    if (event.end != ABSENT && event.kind != EVENT_SKIPPED) add_event(reader, &event);
    return event.end != ABSENT;
}

static void take_beginning(Reader *reader, const JsonValue *fields, Value key, int64_t time)
{
    OpenEvent open = {blank_event, id_map_get(&reader->innermost, key)};
    open.event.kind = kineto_kind(fields);
    if (open.event.kind == EVENT_COUNTERS) open.event.kind = EVENT_SKIPPED;
    if (open.event.kind != EVENT_SKIPPED) describe(reader, fields, &open.event);
    open.event.start = time;
    if (reader->first_free == NO_INDEX) {
        reader->first_free = (uint32_t)reader->open.count;
        ARRAY_PUSH(&reader->open, (OpenEvent){.outer = NO_INDEX});
    }
    const uint32_t index = reader->first_free;
    reader->first_free = reader->open.items[index].outer;
    reader->open.items[index] = open;
    id_map_set(&reader->innermost, key, index);
    reader->unpaired++;
}

/* Gives the event that ends, which stays valid until another begins; NULL if none is open. */
static Event *take_end(Reader *reader, Value key, int64_t time)
{
    const uint32_t index = id_map_get(&reader->innermost, key);
    reader->unpaired = index == NO_INDEX ? reader->unpaired + 1 : reader->unpaired - 1;
    if (index == NO_INDEX) return NULL;
    OpenEvent *open = &reader->open.items[index];
    id_map_set(&reader->innermost, key, open->outer);
    open->outer = reader->first_free;
    reader->first_free = index;
    open->event.end = time;
    return &open->event;
}

/* B and E pair on their thread. The asynchronous b and e pair by id, and need not nest, so they are read only
 * in the categories of this program's export. */
static bool take_half(Reader *reader, const JsonValue *fields, char phase)
{
    const bool is_asynchronous = phase == 'b' || phase == 'e';
    if (is_asynchronous && (!fields[FIELD_ID].text.bytes || !tracks_know_category(&fields[FIELD_CATEGORY])))
        return true;
    const int64_t time = parse_microseconds(fields[FIELD_TS].text);
    if (time == ABSENT) return false;
    const Value key = value_integer(is_asynchronous ? (int64_t)hash_span(fields[FIELD_ID].text)
                                                    : tracks_thread_key(&reader->tracks, fields));
    if (to_lower(phase) == 'b') {
        take_beginning(reader, fields, key, time);
        return true;
    }
    const Event *event = take_end(reader, key, time);
    if (event && event->kind != EVENT_SKIPPED) add_event(reader, event);
    return true;
}

static bool sift_event(void *context, const JsonValue *fields)
{
    Reader *reader = context;
    if (fields[FIELD_PHASE].text.length != 1) return true;
    const char phase = fields[FIELD_PHASE].text.bytes[0];
    if (phase == 'X') return take_complete(reader, fields);
    if (phase == 'M') tracks_take_name(&reader->tracks, fields);
    return (to_lower(phase) != 'b' && to_lower(phase) != 'e') || take_half(reader, fields, phase);
}

static void lose_event(void *context, uint64_t line)
{
    Reader *reader = context;
    if (reader->lost++ == 0) reader->first_lost_line = line;
}

enum { DEVICE_ID, DEVICE_NAME, DEVICE_SMS, DEVICE_WARP };

static const JsonField device_fields[] = {[DEVICE_ID] = {"id", JSON_ANY},
                                          [DEVICE_NAME] = {"name", JSON_ANY},
                                          [DEVICE_SMS] = {"numSms", JSON_ANY},
                                          [DEVICE_WARP] = {"warpSize", JSON_ANY}};

static void take_device(void *context, const JsonValue *fields)
{
    Reader *reader = context;
    ARRAY_PUSH(&reader->devices,
               (Device){value_of(parse_whole(fields[DEVICE_ID].text)),
                        spellings_intern(reader->spellings, TEXT_PLAIN, fields[DEVICE_NAME].text),
                        value_of(parse_whole(fields[DEVICE_SMS].text)),
                        value_of(parse_whole(fields[DEVICE_WARP].text))});
}

enum { ROOT_SCHEMA, ROOT_BASE, ROOT_ORIGIN, ROOT_RANK, ROOT_WORLD_SIZE, ROOT_HIP };

static const JsonField root_fields[] = {[ROOT_SCHEMA] = {"schemaVersion", JSON_ANY},
                                        [ROOT_BASE] = {"baseTimeNanoseconds", JSON_ANY},
                                        [ROOT_ORIGIN] = {"otherData.origin_ns", JSON_ANY},
                                        [ROOT_RANK] = {"distributedInfo.rank", JSON_ANY},
                                        [ROOT_WORLD_SIZE] = {"distributedInfo.world_size", JSON_ANY},
                                        [ROOT_HIP] = {"hip_runtime_version", JSON_ANY}};

static void take_root(void *context, const JsonValue *fields)
{
    Reader *reader = context;
    reader->is_kineto |= fields[ROOT_SCHEMA].text.bytes != NULL;
    const int64_t base = parse_whole(fields[fields[ROOT_BASE].text.bytes ? ROOT_BASE : ROOT_ORIGIN].text);
    reader->base = base == ABSENT ? 0 : base;
    const int64_t rank = parse_whole(fields[ROOT_RANK].text);
    const int64_t world_size = parse_whole(fields[ROOT_WORLD_SIZE].text);
    if (rank >= 0 && rank <= INT32_MAX)
        reader->rank = (StatedRank){true, rank, world_size > rank ? world_size : 0};
    if (fields[ROOT_HIP].text.bytes) reader->hardware = HARDWARE_AMD_GPU;
}

#define AS_FIELD(id, path) {path, JSON_ANY},
#define AS_LIST(id, path) {path, JSON_LIST},
static const JsonField event_fields[] = {EVENT_FIELDS(AS_FIELD, AS_LIST)};

static const JsonRecord records[] = {
    {"", root_fields, COUNT_OF(root_fields), take_root},
    {"deviceProperties.[]", device_fields, COUNT_OF(device_fields), take_device},
    {"traceEvents.[]", event_fields, COUNT_OF(event_fields), .sift = sift_event, .lose = lose_event},
    {"[]", event_fields, COUNT_OF(event_fields), .sift = sift_event, .lose = lose_event},
};

static void note_losses(const Reader *reader)
{
    const Input *input = reader->input;
    if (reader->lost > 0)
        notices_tally(
            input->notices, (Tally){input->path, "events", 0, reader->lost, reader->first_lost_line},
            "event left out: it is not valid JSON, as when a name holds a bare quote or backslash, or it "
            "lacks its times");
    if (reader->unpaired > 0)
        notices_add(input->notices, input->path, 0, "%s left out, for lack of a beginning or an end",
                    label_plural(reader->unpaired, "event is", "events are").text);
}

static bool publish(const Reader *reader, Task *task)
{
    size_t published = 0;
    for (size_t i = 0; i < reader->recordings.count; i++) {
        Profile *profile = finish_recording(reader, &reader->recordings.items[i]);
        if (!profile) continue;
        profile->rows_left_out = published++ == 0 ? reader->lost + reader->unpaired : 0;
        reader->input->publish(reader->input, profile);
    }
    if (published > 0) {
        note_losses(reader);
        return true;
    }
    error_input(
        &task->error, reader->input->path, reader->first_lost_line,
        "the trace holds no %skernels, copies, calls, operators or ranges; check that the profiler was "
        "active while the program worked",
        reader->lost > 0 ? "readable " : "");
    return input_set_aside(reader->input, reader->lost > 0 ? ASIDE_NONE : ASIDE_OTHER_FORM);
}

static bool read_trace(const Input *input, Task *task)
{
    Spellings *spellings = spellings_new(input->engine->strings);
    Reader reader = {input, spellings, {spellings}, .first_free = NO_INDEX};
    add_recording(&reader, ABSENT, ABSENT);
    const bool done = json_read(input, task, records, COUNT_OF(records), &reader) && publish(&reader, task);
    for (size_t i = 0; i < reader.recordings.count; i++) event_rows_done(&reader.recordings.items[i].rows);
    free(reader.recordings.items);
    id_map_done(&reader.recordings_by_key);
    tracks_done(&reader.tracks);
    spellings_delete(spellings);
    free(reader.open.items);
    id_map_done(&reader.innermost);
    free(reader.devices.items);
    id_map_done(&reader.work_item_launches);
    return done;
}

/* Metadata may push the events out of the head. */
static bool recognises_kineto(const Input *input)
{
    return json_has_key(input, "deviceProperties") ||
           (json_has_key(input, "traceEvents") && json_has_key(input, "schemaVersion"));
}

static bool recognises_chrome(const Input *input)
{
    return json_has_key(input, "traceEvents") ||
           (json_opens_array(input->head) && span_contains(input->head, "\"ph\""));
}

const Format kineto_format = {"PyTorch trace", recognises_kineto, read_trace, .holds_execution = true};
const Format chrome_trace_format = {"Chrome trace", recognises_chrome, read_trace, .holds_execution = true,
                                    .is_derived = true};
