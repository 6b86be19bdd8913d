#include "torch_trace.h"

#include "json_text.h"

#include <inttypes.h>

enum { PROCESS = 40 };

static void start_event(TorchTrace *trace, const char *category, const char *name, int64_t start, int64_t end)
{
    text_printf(&trace->events,
                "%s{'ph': 'X', 'cat': '%s', 'name': '%s', 'ts': %" PRId64 ".%03" PRId64 ", 'dur': %" PRId64
                ".%03" PRId64 ", ",
                trace->events.length > 0 ? ",\n" : "", category, name, start / 1000, start % 1000,
                (end - start) / 1000, (end - start) % 1000);
}

void torch_host(TorchTrace *trace, const char *category, const char *name, int64_t start, int64_t end,
                const char *arguments)
{
    start_event(trace, category, name, start, end);
    text_printf(&trace->events, "'pid': %d, 'tid': %d, 'args': {%s}}", PROCESS, PROCESS + trace->thread,
                arguments);
}

void torch_range(TorchTrace *trace, const char *name, int64_t start, int64_t end)
{
    torch_host(trace, "user_annotation", name, start, end, "");
}

void torch_operator(TorchTrace *trace, const char *name, int64_t start, int64_t end)
{
    torch_host(trace, "cpu_op", name, start, end, "");
}

void torch_call(TorchTrace *trace, const char *name, int64_t start, int64_t end)
{
    Text arguments = {0};
    text_printf(&arguments, "'correlation': %d", ++trace->last_id);
    torch_host(trace, "cuda_runtime", name, start, end, text_string(&arguments));
    text_done(&arguments);
}

void torch_work(TorchTrace *trace, const char *category, const char *name, int64_t start, int64_t end,
                const char *arguments)
{
    start_event(trace, category, name, start, end);
    text_printf(&trace->events,
                "'pid': %d, 'tid': %d, 'args': {'device': %d, 'stream': %d, 'correlation': %d%s%s}}",
                trace->gpu, trace->stream, trace->gpu, trace->stream, trace->last_id, *arguments ? ", " : "",
                arguments);
}

void torch_kernel(TorchTrace *trace, const char *name, int64_t launch, int64_t start, int64_t end)
{
    if (launch == NOT_LAUNCHED)
        trace->last_id++;
    else
        torch_call(trace, "cudaLaunchKernel", launch, launch + 1);
    torch_work(trace, "kernel", name, start, end, "");
}

static const char *write_file(TorchTrace *trace, Fixture *fixture, const char *name, const char *members)
{
    const char *whole =
        strings_printf(fixture->engine->strings, "{'schemaVersion': 1, %s'traceEvents': [\n%s\n]}\n", members,
                       text_string(&trace->events));
    text_done(&trace->events);
    *trace = (TorchTrace){0};
    if (!COUNTERTOP_WITH_JSON) skip();
    return scratch_write_json(fixture, name, whole);
}

const char *torch_write(TorchTrace *trace, Fixture *fixture)
{
    return write_file(trace, fixture, "trace.json", "");
}

void torch_write_rank(TorchTrace *trace, Fixture *fixture, int rank, int ranks)
{
    StringPool *strings = fixture->engine->strings;
    write_file(trace, fixture, strings_printf(strings, "rank%d.json", rank),
               strings_printf(strings,
                              "'distributedInfo': {'rank': %d, 'world_size': %d}, "
                              "'baseTimeNanoseconds': 1700000000000000000, ",
                              rank, ranks));
}
