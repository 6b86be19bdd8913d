/* A profile under an engine of its own, so that threads and memory can vary. */
#pragma once

#include "generated.h"

#include <countertop/export/export.h>

typedef struct Opened {
    Engine *engine;
    Task task;
    Notices *skipped;
    ProfileArray profiles;
    atomic_size_t snapshots; /* published so far */
} Opened;

/* Nothing is loaded yet. */
Opened opened_new(size_t threads, size_t cache_bytes);
/* With from one to five threads, and a cache that holds anything from nothing to everything. */
Opened opened_at_random(Generated *generated);
void opened_done(Opened *opened);

bool try_load(Opened *opened, const char *path, bool progressive, Task *task);
bool try_export(const Opened *opened, const Query *query, const char *path, Task *task);

/* The test fails if these do. */
void must_load(Opened *opened, const char *path);
Result *must_run(Opened *opened, const Query *query, Shape shape);
void must_export(Opened *opened, const Query *query, const char *path);
/* A whole column of the result, in its order. The caller releases it. */
Block *must_read(Opened *opened, const Result *result, const char *column);
