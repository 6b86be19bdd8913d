#include "kineto.h"

#define SPAN(text)             \
    {                          \
        text, sizeof(text) - 1 \
    }

/* The commonest come first. Those with capitals are of 2021. */
static const struct {
    Span name;
    unsigned kind;
} categories[] = {
    {SPAN("python_function"), EVENT_SKIPPED},
    {SPAN("cpu_op"), ACTIVITY_OPERATOR},
    {SPAN("cuda_runtime"), ACTIVITY_API},
    {SPAN("kernel"), EVENT_KERNEL},
    {SPAN("cuda_driver"), ACTIVITY_API},
    {SPAN("gpu_memcpy"), ACTIVITY_COPY},
    {SPAN("gpu_memset"), ACTIVITY_FILL},
    {SPAN("user_annotation"), ACTIVITY_RANGE},
    {SPAN("gpu_user_annotation"), EVENT_SKIPPED},
    {SPAN("cuda_sync"), EVENT_SKIPPED},
    {SPAN("cuda_profiler_range"), EVENT_COUNTERS},
    {SPAN("xpu_runtime"), ACTIVITY_API},
    {SPAN("Operator"), ACTIVITY_OPERATOR},
    {SPAN("Runtime"), ACTIVITY_API},
    {SPAN("Kernel"), EVENT_KERNEL},
    {SPAN("Memcpy"), ACTIVITY_COPY},
    {SPAN("Memset"), ACTIVITY_FILL},
};

static bool is_step(Span name)
{
    static const Span step = SPAN("ProfilerStep#");
    return name.length > step.length && memcmp(name.bytes, step.bytes, step.length) == 0 &&
           parse_whole(span_after(name, step.length)) != ABSENT;
}

unsigned kineto_kind(const JsonValue *fields)
{
    size_t i = 0;
    while (i < COUNT_OF(categories) && !span_equals(fields[FIELD_CATEGORY].text, categories[i].name)) i++;
    const unsigned kind = i < COUNT_OF(categories) ? categories[i].kind : EVENT_UNKNOWN;
    const Span name = fields[FIELD_NAME].text;
    if (kind == ACTIVITY_OPERATOR && is_step(name)) return ACTIVITY_RANGE;
    if (kind != EVENT_KERNEL) return kind;
    /* Other writers call their category "kernel" too. */
    if (!fields[FIELD_DEVICE].text.bytes && !fields[FIELD_STREAM].text.bytes) return EVENT_UNKNOWN;
    /* Some versions of ROCm file copies as kernels. */
    return name.length > 0 && to_lower(name.bytes[0]) == 'm' &&
                   span_is_among(
                       name,
                       "MEMORY_COPY_HOST_TO_DEVICE MEMORY_COPY_DEVICE_TO_HOST MEMORY_COPY_DEVICE_TO_DEVICE")
               ? ACTIVITY_COPY
               : EVENT_KERNEL;
}

/* Collectives name their elements as c10::ScalarType does. */
static int64_t bytes_of_element(Span type)
{
    static const struct {
        int64_t bytes;
        const char *types;
    } sizes[] = {
        {1, "Byte Char Bool QInt8 QUInt8 Float8_e5m2 Float8_e4m3fn Float8_e5m2fnuz Float8_e4m3fnuz "
            "Float8_e8m0fnu"},
        {2, "Half BFloat16 Short UInt16"},
        {4, "Float Int UInt32 QInt32 ComplexHalf"},
        {8, "Double Long UInt64 ComplexFloat"},
        {16, "ComplexDouble"},
    };
    for (size_t i = 0; type.length > 0 && i < COUNT_OF(sizes); i++)
        if (span_is_among(type, sizes[i].types)) return sizes[i].bytes;
    return ABSENT;
}

static void describe_collective(Spellings *spellings, const JsonValue *fields, Event *event)
{
    const Span name = fields[FIELD_COLLECTIVE].text;
    const bool gathers = span_contains(name, "allgather") || span_contains(name, "all_gather");
    event->collective = spellings_intern(spellings, TEXT_PLAIN, name);
    event->message_bytes =
        multiply_numbers(parse_whole(fields[gathers ? FIELD_OUT_ELEMENTS : FIELD_IN_ELEMENTS].text),
                         bytes_of_element(fields[FIELD_DTYPE].text));
    event->group_size = parse_whole(fields[FIELD_GROUP_SIZE].text);
    event->process_group = spellings_intern(spellings, TEXT_PLAIN, fields[FIELD_GROUP_NAME].text);
}

static void describe_work(Spellings *spellings, const JsonValue *fields, Event *event)
{
    event->gpu = parse_whole(fields[fields[FIELD_DEVICE].text.bytes ? FIELD_DEVICE : FIELD_PID].text);
    event->queue = parse_whole(fields[fields[FIELD_STREAM].text.bytes ? FIELD_STREAM : FIELD_TID].text);
    event->bytes = parse_whole(fields[FIELD_BYTES].text);
    event->grid = parse_product(fields[FIELD_GRID].text);
    event->workgroup = parse_product(fields[FIELD_BLOCK].text);
    event->registers = parse_whole(fields[FIELD_REGISTERS].text);
    event->shared_memory = parse_whole(fields[FIELD_SHARED_MEMORY].text);
    if (fields[FIELD_COLLECTIVE].text.length > 0) describe_collective(spellings, fields, event);
}

void kineto_describe(Spellings *spellings, const JsonValue *fields, Event *event)
{
    const bool is_kernel = event->kind == EVENT_KERNEL || event->kind == EVENT_COUNTERS;
    event->name = spellings_intern(spellings, is_kernel ? TEXT_KERNEL : TEXT_PLAIN, fields[FIELD_NAME].text);
    if (event->kind == ACTIVITY_RANGE) return;
    if (event->kind == ACTIVITY_OPERATOR) {
        const EventField dims = fields[FIELD_INPUT_DIMS].text.bytes ? FIELD_INPUT_DIMS : FIELD_OLD_INPUT_DIMS;
        event->shapes = spellings_intern_list(spellings, &fields[dims]);
        event->input_types = spellings_intern_list(spellings, &fields[FIELD_INPUT_TYPE]);
        event->arguments = spellings_intern_list(spellings, &fields[FIELD_CONCRETE_INPUTS]);
        return;
    }
    event->correlation = parse_whole(fields[FIELD_CORRELATION].text);
    if (event->kind != ACTIVITY_API) describe_work(spellings, fields, event);
}

bool kineto_launches_work_items(const JsonValue *call)
{
    return field_is(call, "hipExtModuleLaunchKernel") || field_is(call, "hipHccModuleLaunchKernel");
}
