#include <countertop/model/range_names.h>

#include <countertop/base/array.h>

Span range_name_alone(Span name)
{
    static const char *const fields[] = {", seq = ", ", op_id = ", ", sizes = ["};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *start = memmem(name.bytes, name.length, fields[i], strlen(fields[i]));
        if (start) name = span_between(name.bytes, start);
    }
    return name;
}

Span range_name_shapes(Span name)
{
    static const char field[] = ",sizes=[";
    const char *found = memmem(name.bytes, name.length, field, strlen(field));
    if (!found) return span_of("");
    const char *start = found + strlen(field) - 1;
    size_t depth = 0;
    for (const char *at = start; at < name.bytes + name.length; at++) {
        depth += (size_t)(*at == '[') - (*at == ']');
        if (depth == 0) return span_between(start, at + 1);
    }
    return span_of("");
}
