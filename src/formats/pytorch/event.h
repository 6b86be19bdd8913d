/* One event of Chrome's Trace Event Format: the fields that are read, and what they come to. No other field
 * is ever looked at, since traces hold their author's environment. */
#pragma once

#include <countertop/io/json_stream.h>
#include <countertop/model/activities.h>

// clang-format off
#define EVENT_FIELDS(X, LIST) \
    X(PHASE, "ph") X(CATEGORY, "cat") X(NAME, "name") X(PID, "pid") X(TID, "tid") X(TS, "ts") X(DUR, "dur") \
    X(ID, "id") X(WHOLE, "") X(CORRELATION, "args.correlation") X(BYTES, "args.bytes") X(GRID, "args.grid") \
    /* Kineto */ \
    X(DEVICE, "args.device") X(STREAM, "args.stream") X(BLOCK, "args.block") \
    X(REGISTERS, "args.registers per thread") X(SHARED_MEMORY, "args.shared memory") \
    LIST(INPUT_DIMS, "args.Input Dims") LIST(OLD_INPUT_DIMS, "args.Input dims") LIST(INPUT_TYPE, "args.Input type") \
    LIST(CONCRETE_INPUTS, "args.Concrete Inputs") X(COLLECTIVE, "args.Collective name") \
    X(IN_ELEMENTS, "args.In msg nelems") X(OUT_ELEMENTS, "args.Out msg nelems") X(DTYPE, "args.dtype") \
    X(GROUP_SIZE, "args.Group size") X(GROUP_NAME, "args.Process Group Name") \
    /* The name of a process or a thread */ \
    X(LABEL, "args.name") \
    /* rocprof and RPD */ \
    X(BEGIN_NS, "args.BeginNs") X(END_NS, "args.EndNs") X(QUEUE_ID, "args.queue-id") X(OWN_PID, "args.pid") \
    X(DEV_ID, "args.dev-id") X(DESCRIPTION, "args.desc") X(GRAPH_KERNELS, "args.kernels") \
    /* This program's export */ \
    X(DISPATCH, "args.dispatch") X(WORKGROUP, "args.workgroup") X(GPU, "args.gpu") X(QUEUE, "args.queue") \
    X(PROCESS, "args.process") X(INNER_CALL, "args.inner_call") LIST(SHAPES, "args.shapes") \
    LIST(INPUT_TYPES, "args.input_types") LIST(ARGUMENTS, "args.arguments") X(COLLECTIVE_NAME, "args.collective_name") \
    X(MESSAGE_BYTES, "args.message_bytes") X(RANKS_IN_GROUP, "args.group_size") \
    X(PROCESS_GROUP, "args.process_group") X(RANK, "args.rank") X(PROFILE, "args.profile") \
    X(CLOCK_ORIGIN, "args.clock_origin_ns")
// clang-format on

typedef enum EventField {
#define AS_ID(id, path) FIELD_##id,
    EVENT_FIELDS(AS_ID, AS_ID)
#undef AS_ID
        EVENT_FIELD_COUNT
} EventField;

/* Stands for a number that an event lacks. */
#define ABSENT INT64_MIN

/* What an event is, beside the values of ActivityKind. */
enum {
    EVENT_KERNEL = ACTIVITY_KIND_COUNT,
    EVENT_COUNTERS, /* a kernel with counters and without times */
    EVENT_UNKNOWN,  /* a range, unless the trace turns out to be Kineto's */
    EVENT_SKIPPED,
};

/* Its text is interned or NULL. */
typedef struct Event {
    unsigned kind;
    const char *name;
    int64_t start, end;
    uint32_t recording; /* its place among the ranks or the stacked profiles of an export */
    int64_t process, thread, correlation, inner_call;
    int64_t gpu, queue, bytes;
    int64_t dispatch, grid, workgroup, registers, shared_memory;
    const char *shapes, *input_types, *arguments;
    const char *collective, *process_group;
    int64_t message_bytes, group_size;
} Event;

/* One that lacks everything. */
extern const Event blank_event;

static inline Value value_of(int64_t number)
{
    return number == ABSENT ? value_missing() : value_integer(number);
}

/* Unlike span_is, it minds the case. */
static inline bool field_is(const JsonValue *field, const char *word)
{
    return field->text.length == strlen(word) && memcmp(field->text.bytes, word, strlen(word)) == 0;
}

/* Each of these takes a JsonValue's text or a part of it. It gives ABSENT for anything else, and for what
 * does not fit. */
int64_t parse_present_whole(Span text);

static inline int64_t parse_whole(Span text)
{
    return text.length == 0 ? ABSENT : parse_present_whole(text);
}

/* Microseconds as nanoseconds, without passing through a double, which is 256 ns coarse at today's date. */
int64_t parse_microseconds(Span text);
/* The product of a list such as [4, 2, 1]. A size of 0 was not recorded. */
int64_t parse_product(Span list);
int64_t add_numbers(int64_t a, int64_t b);
int64_t multiply_numbers(int64_t a, int64_t b);
