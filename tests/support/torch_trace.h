/* A trace of PyTorch's profiler that is written an event at a time. Times are in ns. */
#pragma once

#include "support.h"

/* Zero it. The first three fields apply to the events that are added next. */
typedef struct TorchTrace {
    int thread;
    int gpu;
    int stream;
    int last_id; /* the correlation of the last launch */
    Text events;
} TorchTrace;

/* `arguments` are members of the event's args, with ' in place of ". */
void torch_host(TorchTrace *trace, const char *category, const char *name, int64_t start, int64_t end,
                const char *arguments);
void torch_range(TorchTrace *trace, const char *name, int64_t start, int64_t end);
void torch_operator(TorchTrace *trace, const char *name, int64_t start, int64_t end);
/* An API call with the next correlation. */
void torch_call(TorchTrace *trace, const char *name, int64_t start, int64_t end);
/* Work with the last call's correlation. */
void torch_work(TorchTrace *trace, const char *category, const char *name, int64_t start, int64_t end,
                const char *arguments);
/* A call of 1 ns at `launch`, and its kernel. With NOT_LAUNCHED there is no call. */
void torch_kernel(TorchTrace *trace, const char *name, int64_t launch, int64_t start, int64_t end);
enum { NOT_LAUNCHED = -1 };

/* Gives the file's path, and leaves the trace empty. It skips the test in a build without JSON. */
const char *torch_write(TorchTrace *trace, Fixture *fixture);
/* The same for one rank of a job, whose files share the scratch folder. */
void torch_write_rank(TorchTrace *trace, Fixture *fixture, int rank, int ranks);
