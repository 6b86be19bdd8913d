#include "pager.h"

#include <countertop/base/utf8.h>

enum { MARGIN = 2, WIDEST_LABEL_PERCENT = 45 };

void pager_close(Pager *pager)
{
    if (pager->job) job_drop(&pager->job->base);
    text_done(&pager->text);
    text_done(&pager->kept);
    free(pager->rows.items);
    *pager = (Pager){0};
}

static void set_text(Pager *pager, Span text)
{
    text_clear(&pager->text);
    text_append(&pager->text, text);
    Error error;
    if (!pager_filter(pager, pager->strings, pager->filter, &error)) pager_filter(pager, NULL, NULL, &error);
}

void pager_open(Pager *pager, const char *title, Span text, TextJob *job)
{
    pager_close(pager);
    pager->title = title;
    pager->job = job;
    set_text(pager, text);
    if (job) job_start(&job->base);
}

bool pager_filter(Pager *pager, StringPool *strings, const char *pattern, Error *error)
{
    bool inverted = false;
    Regex *regex = filter_is_blank(pattern) ? NULL : regex_new_filter(pattern, &inverted, error);
    if (regex) regex_hurry(regex);
    bool done = regex || filter_is_blank(pattern);
    Text kept = {0};
    Span rest = text_span(&pager->text);
    for (Span line; done && span_next_line(&rest, &line);) {
        bool matches = true;
        const char *interned = regex ? strings_intern_repaired(strings, line) : NULL;
        done = !regex || regex_match_names(regex, &interned, 1, &matches, error);
        if (matches != inverted) text_printf(&kept, "%.*s\n", (int)line.length, line.bytes);
    }
    regex_delete(regex);
    text_done(done ? &pager->kept : &kept);
    if (!done) return false;
    pager->kept = kept;
    if (pattern != pager->filter) pager->top = 0;
    pager->filter = pattern;
    pager->strings = strings;
    pager->rows.count = 0;
    pager->area.width = -1; /* so the rows are made again */
    return true;
}

static PagerRow split_line(Span line)
{
    PagerRow row = {0};
    span_next_part(&line, '\t', &row.label);
    return line.bytes ? (PagerRow){row.label, line, false} : (PagerRow){span_of(""), row.label, true};
}

/* Takes one row off the front of the text. It breaks after a space, if the row's second half has one. */
static Span take_row(Span *text, size_t width)
{
    Span row = utf8_head(*text, MAX(width, 2));
    for (size_t end = row.length; row.length < text->length && end > row.length / 2; end--) {
        if (row.bytes[end - 1] != ' ') continue;
        row.length = end;
        break;
    }
    *text = span_between(row.bytes + row.length, text->bytes + text->length);
    return row;
}

static void wrap(Pager *pager)
{
    size_t widest = 0;
    Span rest = text_span(&pager->kept);
    for (Span line; span_next_line(&rest, &line);) {
        const size_t width = utf8_width(split_line(line).label);
        widest = MAX(widest, width);
    }
    pager->label_width = MIN((int)widest, pager->area.width * WIDEST_LABEL_PERCENT / 100);
    pager->rows.count = 0;
    rest = text_span(&pager->kept);
    for (Span line; span_next_line(&rest, &line);) {
        PagerRow row = split_line(line);
        const int room = pager->area.width - MARGIN - 1 - (row.is_heading ? 0 : pager->label_width + MARGIN);
        do {
            ARRAY_PUSH(&pager->rows,
                       (PagerRow){row.label, take_row(&row.text, (size_t)MAX(room, 0)), row.is_heading});
            row.label = span_of("");
        } while (row.text.length > 0);
    }
}

static size_t visible_rows(const Pager *pager)
{
    return (size_t)MAX(pager->area.height - 1, 1);
}

static size_t scroll_positions(const Pager *pager)
{
    return pager->rows.count - MIN(pager->rows.count, visible_rows(pager)) + 1;
}

void pager_update(Pager *pager, Rect area)
{
    if (!pager->title) return;
    if (pager->job && pager->job->base.finished) {
        set_text(pager, pager->job->base.succeeded ? text_span(&pager->job->text)
                                                   : span_of(pager->job->base.error.message));
        job_drop(&pager->job->base);
        pager->job = NULL;
    }
    const bool rewrap = area.width != pager->area.width;
    pager->area = area;
    if (rewrap) wrap(pager);
    pager->top = MIN(pager->top, scroll_positions(pager) - 1);
}

void pager_move(Pager *pager, Motion motion)
{
    move_vertically(&pager->top, scroll_positions(pager), visible_rows(pager), motion);
}

Pen draw_title_rule(Canvas canvas, const char *title, bool focused)
{
    canvas_fill(canvas, 0, 0, canvas.area.width, (Glyph){U'─', INK_RULE});
    Pen pen = pen_within(canvas, 1, 0, canvas.area.width - 2);
    pen_printf(&pen, focused ? INK_ACCENT : INK_HEADING, " %s ", title);
    return pen;
}

void pager_draw(const Pager *pager, Canvas canvas)
{
    Pen pen = draw_title_rule(canvas, pager->title, true);
    if (pager->filter) pen_printf(&pen, INK_FILTER, " /%s ", pager->filter);
    if (pager->job) pen_printf(&pen, INK_WARNING, " working %u %% ", pager->job->base.control.percent);
    if (pager->top + 1 < scroll_positions(pager)) pen_write_last(&pen, INK_FAINT, " more ↓ ");
    for (size_t i = pager->top; i < MIN(pager->top + visible_rows(pager), pager->rows.count); i++) {
        const PagerRow *row = &pager->rows.items[i];
        const int y = 1 + (int)(i - pager->top);
        pen = pen_within(canvas, MARGIN, y, pager->label_width);
        pen_span(&pen, INK_KEY, row->label);
        pen = pen_at(canvas, row->is_heading ? MARGIN : 2 * MARGIN + pager->label_width, y);
        pen_span(&pen, row->is_heading ? INK_HEADING : INK_TEXT, row->text);
    }
}
