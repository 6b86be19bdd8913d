/* A processor's list of events and metrics, as Linux, Intel and `perf list -j` write it. */
#include "metric_text.h"

static bool publish(const Input *input, Task *task, const EntryArray *entries)
{
    StringPool *strings = input->engine->strings;
    ListedEvents events;
    listed_events_init(&events, strings, entries);
    size_t own = 0;
    for (size_t i = 0; i < events.rows.count; i++) own += events.rows.items[i].origin != ORIGIN_ADDED;
    ListedMetrics metrics = listed_metrics_translate(entries, &events);
    const bool has_any = own + metrics.count > 0;
    if (has_any) {
        Profile *profile = profile_new(input->name, input->path, input->notices);
        profile->description = strings_printf(strings, "%s · %s", label_plural(own, "event", "events").text,
                                              label_plural(metrics.count, "metric", "metrics").text);
        profile->tables[SUBJECT_EVENTS] = listed_events_table(&events);
        profile->listed_metrics = metrics_as_catalog(strings, &metrics);
        profile->untranslated = metrics_untranslated(strings, &metrics);
        profile->list_path = input->path;
        input->publish(input, profile);
    }
    listed_metrics_done(&metrics);
    listed_events_done(&events);
    return has_any || error_input(&task->error, input->path, 0,
                                  "it has no events or metrics; a list is one processor's folder, such as "
                                  "pmu-events/arch/powerpc/power9 in Linux's tools/perf");
}

static bool read_list(const Input *input, Task *task)
{
    EntryArray entries = {0};
    const bool done = (input->bytes ? entries_read_file : entries_read_folder)(input, task, &entries) &&
                      publish(input, task, &entries);
    free(entries.items);
    return done;
}

const Format pmu_events_format = {"list of events", entries_are_in, read_list,
                                  .fills_folder = entries_fill_folder};
