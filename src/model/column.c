#include <countertop/model/column.h>

void *source_new(size_t size, const SourceClass *class, size_t row_count)
{
    ColumnSource *source = memory_zeroed(1, size);
    atomic_init(&source->references, 1);
    source->class = class;
    source->row_count = row_count;
    return source;
}

void source_depend(ColumnSource *source, ColumnSource *dependency)
{
    const size_t count = source->dependencies.count;
    if (count > 0 && source->dependencies.items[count - 1] == dependency) return;
    ARRAY_PUSH(&source->dependencies, source_retain(dependency));
}

ColumnSource *source_retain(ColumnSource *source)
{
    references_add(&source->references);
    return source;
}

void source_release(ColumnSource *source)
{
    if (!source || !references_drop(&source->references)) return;
    source->class->done(source);
    for (size_t i = 0; i < source->dependencies.count; i++) source_release(source->dependencies.items[i]);
    free(source->dependencies.items);
    free(source);
}

const char *kind_name(ColumnKind kind)
{
    static const char *const names[] = {[KIND_ATTRIBUTE] = "attribute",
                                        [KIND_COUNT] = "count",
                                        [KIND_LEVEL] = "level",
                                        [KIND_INSTANT] = "instant"};
    return names[kind];
}

bool kind_parse(Span name, ColumnKind *kind)
{
    for (*kind = KIND_ATTRIBUTE; *kind < KIND_INSTANT; (*kind)++)
        if (span_is(name, kind_name(*kind))) return true;
    return false;
}
