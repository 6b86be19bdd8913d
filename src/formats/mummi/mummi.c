/* The MuMMI format: the text of a results page, or one of its tables. */
#include "mummi.h"

#include <countertop/io/format.h>

#include <inttypes.h>

/* The first title of the runs, and how many others follow. NULL if there is none. */
static const char *describe(StringPool *strings, const MummiPage *page)
{
    MummiTitle first = {0};
    MummiTitle latest = {0};
    size_t titles = 0;
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (table->is_eamom || table->rows.count == 0 || mummi_same_title(table->title, latest)) continue;
        latest = table->title;
        if (titles++ == 0) first = latest;
    }
    if (titles == 0) return NULL;
    const char *title = strings_printf(strings, "%s · %s · %" PRIu64 " %s", first.application, first.system,
                                       first.processors, first.processors == 1 ? "processor" : "processors");
    return titles == 1 ? title : strings_printf(strings, "%s, and %zu more", title, titles - 1);
}

static void publish(const Input *input, const MummiPage *page)
{
    StringPool *strings = input->engine->strings;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = describe(strings, page);
    profile->value_choices = mummi_value_choices(input, page);
    profile->rows_left_out = page->rows_left_out;
    profile->tables[SUBJECT_RUNS] = mummi_runs_table(input->engine, page);
    mummi_join_eamom(input, page, profile->tables[SUBJECT_RUNS]);
    input->publish(input, profile);
}

static bool read_page(const Input *input, Task *task)
{
    MummiPage page = {0};
    const bool done = mummi_find_tables(input, task, &page) && mummi_parse_rows(input, task, &page) &&
                      mummi_name_values(input, &task->error, &page);
    if (done) publish(input, &page);
    mummi_page_done(&page);
    return done;
}

/* Our own export has the same names, after a first column of text. */
static bool recognises(const Input *input)
{
    const bool is_export = span_starts_with(input->head, "run,") || span_starts_with(input->head, "run\t");
    return mummi_has_header(input->head) && !(is_export && span_contains(input->head, "#"));
}

const Format mummi_format = {"MuMMI page", recognises, read_page, .writer = "MuMMI", .list_order = 7};
