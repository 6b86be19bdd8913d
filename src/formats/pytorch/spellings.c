#include "spellings.h"

#include <countertop/io/recent_texts.h>
#include <countertop/model/kernel_name.h>

struct Spellings {
    StringPool *strings;
    RecentTexts recent[TEXT_KIND_COUNT];
};

Spellings *spellings_new(StringPool *strings)
{
    Spellings *spellings = memory_zeroed(1, sizeof *spellings);
    spellings->strings = strings;
    return spellings;
}

void spellings_delete(Spellings *spellings)
{
    for (size_t i = 0; i < TEXT_KIND_COUNT; i++) recent_texts_done(&spellings->recent[i]);
    free(spellings);
}

const char *spellings_intern(Spellings *spellings, TextKind kind, Span text)
{
    static const char *(*const interners[])(StringPool *, Span) = {[TEXT_PLAIN] = strings_intern_repaired,
                                                                   [TEXT_KERNEL] = kernel_name_intern,
                                                                   [TEXT_LIST] = json_intern_list};
    if (text.length == 0) return NULL;
    const KnownText *known = recent_texts_find(&spellings->recent[kind], text, hash_span(text));
    if (known) return strings_by_id(spellings->strings)[known->result];
    const char *interned = interners[kind](spellings->strings, text);
    if (interned) recent_texts_add(&spellings->recent[kind], text, string_id(interned));
    return interned;
}

const char *spellings_intern_list(Spellings *spellings, const JsonValue *field)
{
    return field->number.tag == VALUE_TEXT ? field->number.text
                                           : spellings_intern(spellings, TEXT_LIST, field->text);
}
