#include <countertop/model/engine.h>

static Once *once_new(void)
{
    Once *once = memory_new(1, sizeof *once);
    once_init(once);
    return once;
}

static void once_delete(Once *once)
{
    once_done(once);
    free(once);
}

Engine *engine_new(size_t threads, size_t cache_bytes)
{
    Engine *engine = memory_new(1, sizeof *engine);
    *engine = (Engine){
        strings_new(), cache_new(cache_bytes), memory_new(1, sizeof(Workers)), once_new(), once_new(),
        once_new()};
    engine->machines = once_new();
    engine->schema = schema_new(engine->strings);
    workers_init(engine->workers, threads);
    return engine;
}

void engine_delete(Engine *engine)
{
    once_delete(engine->catalog);
    once_delete(engine->buffers);
    once_delete(engine->patterns);
    once_delete(engine->machines);
    schema_delete(engine->schema);
    cache_delete(engine->cache);
    strings_delete(engine->strings);
    free(engine->workers);
    free(engine);
}

Task engine_task(const Engine *engine, TaskControl *control)
{
    return (Task){.workers = engine->workers, .control = control};
}
