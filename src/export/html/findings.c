/* The findings in the report, as cards. */
#include "html.h"

#include <countertop/view/page.h>

enum { SUBJECT_WIDTH = 100 };

static Value field(const Page *page, size_t position, const char *name)
{
    const Table *table = page->result->sheet.table;
    return block_get(page->blocks[table_find(table, name) - table->columns.items], position);
}

static const char *words(const Page *page, size_t position, const char *name)
{
    const Value value = field(page, position, name);
    return value.tag == VALUE_TEXT ? value.text : "";
}

static void write_card(Text *out, const Page *page, size_t position)
{
    const Value stake = field(page, position, "at_stake_ns");
    const char *subject = words(page, position, "subject");
    text_add(out, "<article class=\"card\"");
    markup_append_attribute(out, "data-severity", words(page, position, "severity"));
    text_add(out, "><header>");
    html_element(out, "span", "severity", words(page, position, "severity"));
    html_element(out, "h3", NULL, words(page, position, "rule"));
    if (value_or_nan(stake) > 0)
        text_printf(out, "<span class=\"stake\">up to <b>%s</b> at stake</span>",
                    label_number(stake, UNIT_NANOSECONDS, SHORTEN_LARGE).text);
    text_add(out, "</header>\n<p class=\"subject\">");
    html_name(out, page->names ? abbreviation_of(page->names, subject) : subject, subject);
    text_add(out, "</p>\n");
    html_element(out, "p", NULL, words(page, position, "evidence"));
    html_element(out, "p", "advice", words(page, position, "advice"));
    text_add(out, "</article>\n");
}

static bool write_cards(Writer *writer, Task *task)
{
    Result *result = writer->result;
    const size_t total = result->sheet.row_count;
    PageRequest request = {.rows = MIN(total, writer->placement->rows),
                           .name_width = profile_has_kernels(result->profile) ? SUBJECT_WIDTH : 0};
    for (uint32_t i = 0; i < result->sheet.table->columns.count; i++) ARRAY_PUSH(&request.columns, i);
    Page *page = page_read(result, &request, task);
    free(request.columns.items);
    if (!page) return false;
    if (total == 0 && !result->footnote) html_element(&writer->out, "p", "note", "No finding.");
    text_add(&writer->out, "<div class=\"cards\">\n");
    for (size_t i = 0; i < request.rows; i++) write_card(&writer->out, page, i);
    text_add(&writer->out, "</div>\n");
    html_rows_left_out(writer, request.rows, total, "finding", "findings");
    page_delete(page);
    return true;
}

const ViewExport findings_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_ROWS, write_cards}}};
