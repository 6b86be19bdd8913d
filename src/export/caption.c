#include "caption.h"

Page *read_leading(Result *result, size_t first, size_t rows, size_t columns, Task *task)
{
    PageRequest request = {first, rows, .name_width = MARGIN_NAME_WIDTH};
    for (uint32_t i = 0; i < columns; i++) ARRAY_PUSH(&request.columns, i);
    Page *page = page_read(result, &request, task);
    free(request.columns.items);
    return page;
}

void caption_add_part(Text *text, const char *part)
{
    text_printf(text, "%s%s", text->length > 0 ? CAPTION_DOT : "", part);
}

static void describe_filter(Text *text, const Result *result)
{
    const Criteria *criteria = &result->query.criteria;
    if (result->profile->partial) caption_add_part(text, "partly loaded");
    if (criteria->patterns.count + criteria->conditions.count == 0) return;
    caption_add_part(text, label_count(result->selected).text);
    text_printf(text, " of %s selected by", label_count(result->available).text);
    for (size_t i = 0; i < criteria->patterns.count; i++)
        text_printf(text, " /%s/", criteria->patterns.items[i]);
    for (size_t i = 0; i < criteria->conditions.count; i++)
        text_printf(text, " (%s)", criteria->conditions.items[i]);
}

bool caption_init(Caption *caption, Result *result, const ExportSetup *setup, Describer *describe, Task *task)
{
    *caption = (Caption){0};
    text_add(&caption->title, result->profile->name);
    describe_filter(&caption->filter, result);
    return describe(caption, result, setup, task);
}

void caption_done(Caption *caption)
{
    text_done(&caption->title);
    text_done(&caption->details);
    text_done(&caption->filter);
    text_done(&caption->doubt);
}
