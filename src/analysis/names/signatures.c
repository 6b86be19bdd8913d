#include <countertop/analysis/names/abbreviations.h>

#include "signatures.h"

/* Only a template's name has a return type. It ends at the last space outside all brackets. */
static Span without_return_type(Span name)
{
    size_t start = 0;
    int depth = 0;
    if (!span_ends_with(name, ">")) return name;
    for (size_t i = 0; i < name.length; i++) {
        depth +=
            (name.bytes[i] == '<' || name.bytes[i] == '(') - (name.bytes[i] == '>' || name.bytes[i] == ')');
        if (depth == 0 && name.bytes[i] == ' ' && name.bytes[i + 1] != '<') start = i + 1;
    }
    return depth == 0 ? span_after(name, start) : name;
}

Span kernel_without_signature(Span name)
{
    if (span_starts_with(name, "void ")) name = span_after(name, strlen("void "));
    size_t depth = 0;
    if (!span_ends_with(name, ")")) return name;
    for (size_t i = name.length; i-- > 1;) {
        depth += name.bytes[i] == ')';
        if (name.bytes[i] == '(' && --depth == 0)
            return without_return_type(span_trim((Span){name.bytes, i}));
    }
    return name;
}

Span family_of(const char *name, Text *room)
{
    const Span bare = kernel_without_signature(span_of(name));
    text_clear(room);
    size_t depth = 0;
    size_t kept = 0; /* where the text outside the brackets began */
    for (size_t i = 0; i < bare.length; i++) {
        if (bare.bytes[i] == '<' && depth++ == 0) text_append(room, (Span){bare.bytes + kept, i - kept});
        if (bare.bytes[i] == '>' && depth > 0 && --depth == 0) kept = i + 1;
    }
    if (depth == 0) text_append(room, span_after(bare, kept));
    const Span family = span_trim(text_span(room));
    return family.length > 0 ? family : bare;
}

const char *kernel_family(StringPool *strings, const char *name)
{
    Text room = {0};
    const char *interned = strings_intern(strings, family_of(name, &room));
    text_done(&room);
    return interned;
}

/* The length of what `rest` starts with and says nothing: a namespace without a name, or the cast that ncu
 * puts before a number, as in (int)128. */
static size_t noise_length(Span rest)
{
    static const char *const unnamed[] = {"(anonymous namespace)::", "<unnamed>::"};
    for (size_t i = 0; i < COUNT_OF(unnamed); i++)
        if (span_starts_with(rest, unnamed[i])) return strlen(unnamed[i]);
    if (rest.bytes[0] != '(') return 0;
    size_t end = 1;
    while (end < rest.length && (is_word(rest.bytes[end]) || rest.bytes[end] == ' ')) end++;
    return end + 1 < rest.length && rest.bytes[end] == ')' && is_digit(rest.bytes[end + 1]) ? end + 1 : 0;
}

/* Libraries call many functions just "kernel", and leave it to the namespace to say which. */
static bool needs_its_namespace(Span rest)
{
    return span_starts_with(rest, "::kernel<") || span_starts_with(rest, "::Kernel<");
}

void append_without_namespaces(Text *text, Span name)
{
    size_t word = 0;
    for (size_t i = 0; i < name.length;) {
        const Span rest = span_after(name, i);
        size_t length = 0;
        while (length < rest.length && is_word(rest.bytes[length])) length++;
        const size_t noise = length > 0 ? 0 : noise_length(rest);
        if (noise > 0) {
            i += noise;
        } else if (word > 0 && span_starts_with(rest, "::") && !needs_its_namespace(rest)) {
            text_splice(text, text->length - word, word, span_of(""));
            word = 0;
            i += strlen("::");
        } else {
            word = length > 0 ? word + length : 0;
            text_append(text, (Span){rest.bytes, MAX(length, 1)});
            i += MAX(length, 1);
        }
    }
}
