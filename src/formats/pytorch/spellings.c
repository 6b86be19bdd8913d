#include "spellings.h"

#include <countertop/base/hash.h>
#include <countertop/base/memory.h>
#include <countertop/model/kernel_name.h>

enum { REMEMBERED = 4096, LONGEST_REMEMBERED = 8192 };

typedef struct Spelling {
    Text text;
    TextKind kind;
    const char *interned;
} Spelling;

struct Spellings {
    StringPool *strings;
    Spelling latest[REMEMBERED]; /* by hash */
};

Spellings *spellings_new(StringPool *strings)
{
    Spellings *spellings = memory_zeroed(1, sizeof *spellings);
    spellings->strings = strings;
    return spellings;
}

void spellings_delete(Spellings *spellings)
{
    for (size_t i = 0; i < REMEMBERED; i++) text_done(&spellings->latest[i].text);
    free(spellings);
}

static const char *intern_list(StringPool *strings, Span list)
{
    if (list.bytes[0] != '[') return NULL;
    char *compact = memory_new(list.length, 1);
    size_t length = 0;
    bool is_quoted = false;
    bool is_escaped = false;
    for (size_t i = 0; i < list.length; i++) {
        const char c = list.bytes[i];
        if (is_quoted || (unsigned char)c > ' ') compact[length++] = c;
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    const char *interned = strings_intern_repaired(strings, (Span){compact, length});
    free(compact);
    return interned;
}

const char *spellings_intern(Spellings *spellings, TextKind kind, Span text)
{
    static const char *(*const interners[])(StringPool *, Span) = {[TEXT_PLAIN] = strings_intern_repaired,
                                                                   [TEXT_KERNEL] = kernel_name_intern,
                                                                   [TEXT_LIST] = intern_list};
    if (text.length == 0) return NULL;
    if (text.length > LONGEST_REMEMBERED) return interners[kind](spellings->strings, text);
    Spelling *latest = &spellings->latest[hash_span(text) % REMEMBERED];
    if (latest->kind == kind && span_equals(text_span(&latest->text), text)) return latest->interned;
    text_clear(&latest->text);
    text_append(&latest->text, text);
    latest->kind = kind;
    latest->interned = interners[kind](spellings->strings, text);
    return latest->interned;
}
