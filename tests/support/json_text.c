#include "json_text.h"

const char *scratch_write_json(Fixture *fixture, const char *name, const char *sample)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    Text text = {0};
    for (; *sample; sample++) text_add_char(&text, (char)(*sample == '\'' ? '"' : *sample));
    const char *path = scratch_write_bytes(fixture, name, text_span(&text));
    text_done(&text);
    return path;
}
