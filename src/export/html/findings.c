/* The findings in the report, as the cards that the pane has. */
#include "html.h"

#include <countertop/draw/findings.h>

static void write_subject(Writer *writer, const FindingRow *row)
{
    html_name(&writer->out, writer->names ? abbreviation_of(writer->names, row->subject) : row->subject,
              row->subject);
}

static void open_card(Text *out, const char *severity, const char *rule, double stake)
{
    text_add(out, "<article class=\"card\"");
    markup_append_attribute(out, "data-severity", severity);
    text_add(out, "><header>");
    html_element(out, "span", "severity", severity);
    html_element(out, "span", "rule", rule);
    if (stake > 0)
        text_printf(out, "<span class=\"stake\">up to <b>%s</b> at stake</span>",
                    label_number(value_real(stake), UNIT_NANOSECONDS, SHORTEN_LARGE).text);
    text_add(out, "</header>\n");
}

static void write_finding(Writer *writer, const FindingRow *row)
{
    Text *out = &writer->out;
    open_card(out, row->severity, row->rule, row->stake);
    text_add(out, "<h3>");
    write_subject(writer, row);
    text_add(out, " ");
    html_element(out, "span", NULL, row->headline ? row->headline : "");
    text_add(out, "</h3>\n");
    html_element(out, "p", NULL, row->evidence);
    if (row->advice) html_element(out, "p", "advice", row->advice);
    text_add(out, "</article>\n");
}

/* Gives the number of findings that the card stands for. */
static size_t write_near_roof(Writer *writer, const Card *card)
{
    const Result *result = writer->result;
    const FindingRow *gravest = finding_at(result, card->position);
    size_t findings = 0;
    size_t kernels = 0;
    double stake = 0;
    for (size_t position = card->position; position < result->sheet.row_count; position++) {
        const FindingRow *row = finding_at(result, position);
        if (!card_stands_for(card, result, position)) continue;
        if (row->level < gravest->level) gravest = row;
        findings++;
        kernels += row->near_roof;
        stake += row->stake;
    }
    Text *out = &writer->out;
    open_card(out, gravest->severity, "", stake);
    text_printf(out,
                "<h3><span>%s kernels are near their roof</span></h3>\n<p>Only doing less work makes them "
                "much faster.</p>\n",
                label_count(kernels).text);
    text_add(out, "<details><summary class=\"note\">Which, and how near</summary>\n");
    for (size_t position = card->position; position < result->sheet.row_count; position++) {
        if (!card_stands_for(card, result, position)) continue;
        text_add(out, "<p class=\"note\">");
        write_subject(writer, finding_at(result, position));
        text_add(out, ": ");
        markup_append(out, finding_at(result, position)->evidence, LONGEST_PARAGRAPH);
        text_add(out, "</p>\n");
    }
    text_add(out, "</details></article>\n");
    return findings;
}

static bool write_cards(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    if (profile_has_kernels(result->profile)) {
        writer->names = profile_abbreviations(result->profile, task, LONGEST_WRITTEN_NAME);
        if (!writer->names) return false;
    }
    Cards cards = {0};
    cards_build(&cards, result);
    if (cards.count == 0 && !result->footnote) html_element(&writer->out, "p", "note", "No finding.");
    if (cards.count > 0) text_add(&writer->out, "<div class=\"cards\">\n");
    size_t shown = 0;
    for (size_t i = 0; i < MIN(cards.count, writer->placement->rows); i++) {
        if (cards.items[i].kind == CARD_NEAR_ROOF) {
            shown += write_near_roof(writer, &cards.items[i]);
        } else {
            write_finding(writer, finding_at(result, cards.items[i].position));
            shown++;
        }
    }
    if (cards.count > 0) text_add(&writer->out, "</div>\n");
    html_rows_left_out(writer, shown, result->sheet.row_count, "finding", "findings");
    free(cards.items);
    return true;
}

/* As rows, the findings are without the rules that could not run, which the footnote lists. */
const ViewExport findings_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_ROWS, write_cards}}};
