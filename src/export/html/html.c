#include "html.h"

#include "svg.h"

#include <math.h>

void html_element(Text *out, const char *tag, const char *classes, const char *text)
{
    text_printf(out, "<%s", tag);
    if (classes) text_printf(out, " class=\"%s\"", classes);
    text_add_char(out, '>');
    markup_append(out, text, LONGEST_PARAGRAPH);
    text_printf(out, "</%s>", tag);
}

void html_name(Text *out, const char *shortened, const char *full)
{
    text_add(out, "<code");
    if (strcmp(shortened, full) != 0) markup_append_attribute(out, "title", full);
    text_add_char(out, '>');
    markup_append(out, shortened, LONGEST_TIP);
    text_add(out, "</code>");
}

void html_append_colour(Text *out, Ink ink)
{
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++) {
        if (legend_ink(entry) != ink) continue;
        text_printf(out, "background:#%06x", svg_legend_colour(entry));
        return;
    }
    text_add(out, ink == INK_RULE ? "background:var(--rule)" : "background:var(--faint)");
}

void html_bar(Text *out, double share, Ink ink)
{
    if (isnan(share)) return;
    text_add(out, "<span class=\"bar\">");
    if (share > 0) {
        text_printf(out, "<span style=\"width:%.1f%%%s", 100 * fmin(share, 1), ink == INK_BAR ? "" : ";");
        if (ink != INK_BAR) html_append_colour(out, ink);
        text_add(out, "\"></span>");
    }
    text_add(out, "</span>");
}

void html_mark_doubt(Writer *writer, const char *reason, const char *column)
{
    if (!reason) return;
    writer_tally_doubt(writer, reason, column);
    text_add(&writer->out, "<b class=\"mark\"");
    markup_append_attribute(&writer->out, "title", reason);
    text_add(&writer->out, ">" DOUBT_MARK "</b>");
}

void html_doubts(Writer *writer)
{
    Text line = {0};
    for (size_t i = 0; i < writer->tally_count; i++) {
        text_clear(&line);
        text_add(&line, DOUBT_MARK " ");
        doubt_tally_append(&line, &writer->tallies[i]);
        text_add_char(&line, '.');
        html_element(&writer->out, "p", "note doubt", text_string(&line));
    }
    text_done(&line);
}

void html_rows_left_out(Writer *writer, size_t shown, size_t total, const char *one, const char *many)
{
    if (shown >= total) return;
    text_printf(&writer->out, "<p class=\"note cut\">%s of %s %s left out.</p>\n",
                label_count(total - shown).text, label_plural(total, one, many).text,
                total - shown == 1 ? "is" : "are");
}

const ExportFormat html_export = {"html", "html", .documents = DOCUMENT_HTML, .rounds = true,
                                  .is_report = true};
