/* What every profile and query of one run of the program shares. It outlives them all. */
#pragma once

#include <countertop/base/once.h>
#include <countertop/base/strings.h>
#include <countertop/base/task.h>
#include <countertop/model/cache.h>
#include <countertop/model/schema.h>

typedef struct Engine {
    StringPool *strings;
    BlockCache *cache;
    Workers *workers;
    Once *catalog;  /* of metrics, for the formulas */
    Once *buffers;  /* that the readers of delimited files share */
    Once *patterns; /* that tell kernel statistics from others */
    Once *machines; /* the catalog of machines and their constants */
    Schema *schema;
} Engine;

Engine *engine_new(size_t threads, size_t cache_bytes);
void engine_delete(Engine *engine);

/* `control` may be NULL. */
Task engine_task(const Engine *engine, TaskControl *control);
