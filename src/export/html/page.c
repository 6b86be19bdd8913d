/* The report's page: its heading, its sections and its notices. */
#include "chapter.h"
#include "heading.h"
#include "html.h"
#include "svg.h"

enum {
    USUAL_ROWS = 25,
    ROWS_ALONE = 1000,
    MOST_NOTICES = 50,
    /* Three pictures and the tables stay under 2 MB. Chapters share the bytes, down to the least. */
    SECTION_BYTES = 450000,
    BYTES_ALONE = 1500000,
    LEAST_BYTES = 150000,
};

typedef struct PageWriter {
    const Report *report;
    const ExportSetup *setup;
    Notices *others;
    size_t section_count;
    Text links; /* to the sections of the chapter at hand */
} PageWriter;

static const char *section_title(const View *view)
{
    return view->report.title ? view->report.title : view->name;
}

static Placement place_section(PageWriter *page, const Chapter *chapter, const View *view)
{
    const bool is_alone = chapter->query.view != NULL;
    const bool has_limit = chapter->query.limit != SIZE_MAX;
    const size_t usual = is_alone ? ROWS_ALONE : view->report.rows > 0 ? view->report.rows : USUAL_ROWS;
    const size_t bytes = (is_alone ? BYTES_ALONE : SECTION_BYTES) / page->report->chapters.count;
    return (Placement){++page->section_count, has_limit ? chapter->query.limit : usual,
                       MAX(bytes, LEAST_BYTES), has_limit, is_alone};
}

/* Its first line sums up any others, which are folded under it on a screen. */
static void write_footnote(Text *out, const char *footnote)
{
    Text line = {0};
    Span rest = span_of(footnote);
    const bool folds = memchr(footnote, '\n', span_trim(rest).length) != NULL;
    if (folds) text_add(out, "<details>");
    for (Span part; span_next_line(&rest, &part); text_clear(&line)) {
        text_append(&line, part);
        html_element(out, folds && part.bytes == footnote ? "summary" : "p", "note", text_string(&line));
    }
    text_add(out, folds ? "</details>\n" : "\n");
    text_done(&line);
}

/* In a whole report, a section with nothing to show is left out. */
static bool write_section(PageWriter *page, const Chapter *chapter, const Section *section, Text *out,
                          Task *task)
{
    Result *result = section->result;
    const bool is_empty = (!section->document && result->sheet.row_count == 0) || result->says_little;
    if (is_empty && result != chapter->main) return true;
    const Placement placement = place_section(page, chapter, result->view);
    Writer writer = {result, .setup = page->setup,
                     .columns = result->sheet.table ? &result->sheet.table->columns : NULL,
                     .placement = &placement};
    const bool done = (section->document ? section->document->write : html_write_table)(&writer, task);
    if (done && (writer.out.length > 0 || result->footnote)) {
        html_rows_left_out(&writer, result->sheet.row_count - writer.rows_left_out, result->sheet.row_count,
                           "row", "rows");
        html_doubts(&writer);
        text_printf(&page->links, "<a href=\"#section-%zu\">%s</a>", placement.number,
                    section_title(result->view));
        text_printf(out, "<section id=\"section-%zu\" data-view=\"%s\">\n", placement.number,
                    result->view->name);
        html_element(out, "h2", NULL, section_title(result->view));
        if (result->view->report.about) html_element(out, "p", "lede", result->view->report.about);
        if (result->remark) html_element(out, "p", "note doubt", result->remark);
        text_append(out, text_span(&writer.out));
        if (result->footnote && *result->footnote) write_footnote(out, result->footnote);
        text_add(out, "</section>\n");
    }
    text_done(&writer.out);
    return done;
}

/* Reading a column may add notices, so these follow the sections. The notices view lists its own. */
static void write_notices(PageWriter *page, const Chapter *chapter, Notices *others, Text *out)
{
    const Result *main = chapter->main;
    NoticeArray notices = {0};
    if (main->subject != SUBJECT_COUNT) notices_list(main->profile->notices, &notices);
    if (others) notices_list(others, &notices);
    notices_drop_repeats(&notices);
    const size_t count = notices.count + chapter->omissions.count;
    if (count > 0) {
        const size_t number = ++page->section_count;
        text_printf(&page->links, "<a class=\"doubt\" href=\"#section-%zu\">%s</a>", number,
                    label_plural(count, "notice", "notices").text);
        text_printf(
            out,
            "<section id=\"section-%zu\" class=\"notices\">\n<h2>Notices</h2><p class=\"lede\">What was odd "
            "in the files, or could not be shown. It may bear on the figures above.</p>\n<ul>\n",
            number);
        Writer list = {0};
        Text line = {0};
        for (size_t i = 0; i < chapter->omissions.count; i++)
            html_element(out, "li", NULL, chapter->omissions.items[i]);
        for (size_t i = 0; i < MIN(notices.count, MOST_NOTICES); i++, text_clear(&line)) {
            notice_append(&line, &notices.items[i]);
            html_element(out, "li", NULL, text_string(&line));
        }
        html_rows_left_out(&list, MOST_NOTICES, notices.count, "notice", "notices");
        text_printf(out, "</ul>\n%s</section>\n", text_string(&list.out));
        text_done(&list.out);
        text_done(&line);
    }
    free(notices.items);
}

/* The command is never cut, since a part of it would select something else. */
static void write_command(const ExportSetup *setup, Text *out)
{
    if (!setup->command) return;
    text_add(out, "<dt>Reproduce</dt><dd><code class=\"command\">");
    markup_append(out, setup->command, SIZE_MAX);
    text_add(out, "</code></dd>\n");
}

static void write_heading(const PageWriter *page, const Chapter *chapter, Text *out)
{
    html_element(out, "h1", NULL, chapter->main->profile->name);
    text_add(out, "\n<dl class=\"facts\">\n");
    Heading heading = heading_of(chapter->main);
    for (size_t i = 0; i < heading.count; i++) {
        html_element(out, "dt", NULL, heading.items[i].label);
        html_element(out, "dd", heading.items[i].is_warning ? "doubt" : NULL,
                     text_string(&heading.items[i].text));
    }
    heading_done(&heading);
    if (page->report->chapters.count == 1) write_command(page->setup, out);
    text_add(out, "</dl>\n");
    text_printf(out, "<nav>%s</nav>\n", text_string(&page->links));
}

static bool write_chapter(PageWriter *page, size_t index, Text *out, Task *task)
{
    const Chapter *chapter = &page->report->chapters.items[index];
    Text sections = {0};
    text_clear(&page->links);
    bool done = true;
    for (size_t i = 0; done && i < chapter->sections.count; i++)
        done = write_section(page, chapter, &chapter->sections.items[i], &sections, task);
    write_notices(page, chapter, index + 1 == page->report->chapters.count ? page->others : NULL, &sections);
    text_printf(out, "<div class=\"chapter\" id=\"profile-%zu\">\n", index + 1);
    write_heading(page, chapter, out);
    text_append(out, text_span(&sections));
    text_add(out, "</div>\n");
    text_done(&sections);
    return done;
}

static void write_contents(const PageWriter *page, const char *title, Text *out)
{
    html_element(out, "h1", NULL, title);
    text_add(out, "\n<dl class=\"facts\"><dt>Profiles</dt><dd><ol>\n");
    for (size_t i = 0; i < page->report->chapters.count; i++) {
        text_printf(out, "<li><a href=\"#profile-%zu\">", i + 1);
        markup_append(out, page->report->chapters.items[i].main->profile->name, LONGEST_TIP);
        text_add(out, "</a></li>\n");
    }
    text_add(out, "</ol></dd>\n");
    write_command(page->setup, out);
    text_add(out, "</dl>\n");
}

/* The policy has a browser refuse every script and every request, whatever the page holds. */
static void write_head(const char *title, Text *out)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
                  "'unsafe-inline'\"/>\n"
                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\"/>\n<title>");
    markup_append(out, title, LONGEST_TIP);
    text_printf(out, " · countertop</title>\n<style>\n%s%s</style>\n</head>\n", svg_style, html_style);
}

bool report_write(const Report *report, const ExportSetup *setup, Notices *others, const Output *output,
                  Task *task)
{
    PageWriter page = {report, setup, others};
    Writer writer = {.setup = setup, .output = output};
    const size_t count = report->chapters.count;
    const Label several = label_plural(count, "profile", "profiles");
    const char *title = count > 1 ? several.text : report->chapters.items[0].main->profile->name;
    write_head(title, &writer.out);
    text_add(&writer.out, "<body>\n<main>\n<p class=\"brand\">countertop report</p>\n");
    if (count > 1) write_contents(&page, title, &writer.out);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) done = write_chapter(&page, i, &writer.out, task);
    text_add(&writer.out, "</main>\n</body>\n</html>\n");
    done = done && task_continues(task) && writer_flush(&writer, &task->error);
    text_done(&writer.out);
    text_done(&page.links);
    return done;
}
