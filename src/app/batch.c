#include <countertop/app/batch.h>
#include <countertop/load/choosing.h>

#include "earlier_output.h"
#include "interruptions.h"
#include "reading_hints.h"

#include <countertop/analysis/compare/gate.h>
#include <countertop/base/utf8.h>
#include <countertop/export/report.h>
#include <countertop/ui/command.h>
#include <countertop/ui/unused_options.h>
#include <countertop/view/findings.h>

#include <sys/stat.h>

typedef struct Batch {
    const Options *options;
    Task task;
    Notices *skipped;
    Notices *faults; /* in the user's configuration; --strict ignores these */
    ProfileArray loaded;
    ProfileArray named;  /* those that --profile matches; borrowed from `loaded` */
    ProfileArray chosen; /* those of `named` with data for the view; borrowed too */
    ResultArray results; /* for each of `chosen`; in a report, that of its main view */
    Report *report;      /* NULL for the other formats */
    bool has_headings;
    ExportSetup export;
    PlannedOutput output;
} Batch;

static bool load(Batch *batch)
{
    const Options *options = batch->options;
    LoadRequest request = {
        options->engine, options->paths.items, options->paths.count, reading_with_hints(options),
        batch->skipped,  profiles_keep,        &batch->loaded,       .output = &batch->output};
    for (size_t i = 0; options->reading.follow && i < options->paths.count; i++) {
        struct stat status;
        if (stat(options->paths.items[i], &status) == 0 &&
            (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
            return error_usage(&batch->task.error,
                               "--follow needs the explorer: a file never ends, so no view could be printed");
    }
    request.options.follow = false; /* a pipe is read to its end anyway */
    return load_profiles(&request, &batch->task);
}

static bool attach_baseline(Batch *batch)
{
    const Options *options = batch->options;
    if (!options->baseline) return true;
    Profile *baseline =
        load_baseline(&(LoadRequest){options->engine, &options->baseline, 1, reading_with_hints(options),
                                     batch->skipped, .output = &batch->output},
                      options->profile_pattern, &batch->task);
    if (!baseline) return false;
    notices_include(batch->skipped, baseline->notices);
    for (size_t i = 0; i < batch->loaded.count; i++)
        profiles_keep(&batch->loaded, i, profile_against(batch->loaded.items[i], baseline, NULL));
    profile_release(baseline);
    return true;
}

static bool refuse_with_names(Error *error, const char *lead, const ProfileArray *profiles, const char *tail)
{
    Text names = {0};
    size_t listed = 0;
    for (; listed < profiles->count && names.length < ERROR_TEXT_SIZE / 2; listed++)
        text_printf(&names, "%s%s", listed > 0 ? ", " : "", profiles->items[listed]->name);
    if (listed < profiles->count)
        text_printf(&names, " and %s more", label_count(profiles->count - listed).text);
    error_usage(error, "%s: %s%s", lead, text_string(&names), tail);
    text_done(&names);
    return false;
}

static bool apply_profile_pattern(Batch *batch)
{
    const char *pattern = batch->options->profile_pattern;
    Error *error = &batch->task.error;
    for (size_t i = 0; pattern && i < batch->loaded.count; i++)
        if (strcmp(pattern, batch->loaded.items[i]->name) == 0)
            ARRAY_PUSH(&batch->named, batch->loaded.items[i]);
    if (batch->named.count > 0)
        return true; /* an exact name wins, though as a regex it may match other names too */
    for (int by_file = 0; by_file <= 1 && batch->named.count == 0; by_file++) {
        for (size_t i = 0; i < batch->loaded.count; i++) {
            bool matches = true;
            if (pattern && !profile_matches(batch->loaded.items[i], batch->options->engine->strings, pattern,
                                            by_file, &matches, error))
                return false;
            if (matches) ARRAY_PUSH(&batch->named, batch->loaded.items[i]);
        }
    }
    return batch->named.count > 0 ||
           refuse_with_names(error, "--profile matches none of", &batch->loaded, "");
}

static bool is_text(const Options *options)
{
    return !options->format || options->format == export_format_named("text");
}

static const View *main_view(const Batch *batch, const Profile *profile)
{
    return (batch->report ? report_main_view : view_for_query)(&batch->options->query, profile);
}

static bool has_data(const View *view, Profile *profile)
{
    return view_fits(view, profile) &&
           (view->subject != SUBJECT_COUNT || notices_count(profile->notices) > 0);
}

static bool choose_profiles(Batch *batch)
{
    const Options *options = batch->options;
    Error *error = &batch->task.error;
    const View *view = main_view(batch, batch->named.items[0]);
    const bool checks = options->strict || view->subject == SUBJECT_COUNT;
    for (size_t i = 0; i < batch->named.count; i++) {
        Profile *profile = batch->named.items[i];
        if (checks && !profile_check(profile, &batch->task)) return false;
        if (has_data(main_view(batch, profile), profile)) ARRAY_PUSH(&batch->chosen, profile);
    }
    if (batch->chosen.count == 0 && view->subject == SUBJECT_COUNT)
        ARRAY_PUSH(&batch->chosen, batch->named.items[0]);
    if (batch->chosen.count == 0)
        return error_input(error, batch->named.count == 1 ? batch->named.items[0]->path : NULL, 0,
                           "nothing for the %s view, which needs %s", view->name, view_needs(view));
    return batch->chosen.count == 1 || is_text(options) || batch->report ||
           refuse_with_names(
               error, "several profiles have data for this view; choose one with --profile", &batch->chosen,
               options->reading.stacks ? "" : ". --stack makes them one, and --ranks REGEX one job");
}

/* The notices view lists the skipped files as rows, so they are not printed again. Among several profiles
 * they get a heading of their own. */
static void list_skipped_files(Batch *batch)
{
    const Options *options = batch->options;
    Profile *first = batch->chosen.items[0];
    if (main_view(batch, first)->subject != SUBJECT_COUNT || notices_count(batch->skipped) == 0) return;
    if (batch->chosen.count > 1) {
        Profile *owner = profile_new("skipped files", first->path, batch->skipped);
        ARRAY_PUSH(&batch->loaded, owner);
        ARRAY_PUSH(&batch->chosen, owner);
    } else {
        NoticeArray skipped = {0};
        notices_list(batch->skipped, &skipped);
        for (size_t i = 0; i < skipped.count; i++)
            notices_add(first->notices, skipped.items[i].file, skipped.items[i].line, "%s",
                        skipped.items[i].message);
        free(skipped.items);
    }
    notices_release(batch->skipped);
    batch->skipped = notices_new(options->engine->strings);
}

static Result *run_query(Batch *batch, Profile *profile)
{
    const View *view = main_view(batch, profile);
    const Options *options = batch->options;
    Query query = options->query;
    query.view = view->name;
    const bool is_whole_report = batch->report && !options->query.view;
    if (!is_whole_report && !view_accepts(view, &query, &batch->task.error)) return NULL;
    configuration_derive(&options->configuration, WANTED_IF_NAMED, options->engine, profile, &query,
                         batch->faults);
    if (is_whole_report) query.view = NULL;
    return batch->report ? report_add(batch->report, options->engine, profile, &query, &batch->task)
                         : export_query(&batch->export, options->engine, profile, &query, &batch->task);
}

/* Among several profiles, one that lacks what the query names is left out, unless they all do. */
static bool run_queries(Batch *batch)
{
    list_skipped_files(batch);
    batch->has_headings = batch->chosen.count > 1;
    Error first = {0};
    size_t kept = 0;
    for (size_t i = 0; i < batch->chosen.count; i++) {
        Profile *profile = batch->chosen.items[i];
        Result *result = run_query(batch, profile);
        if (result) {
            if (result->remark) notices_add(batch->skipped, profile->path, 0, "%s", result->remark);
            ARRAY_PUSH(&batch->results, result);
            batch->chosen.items[kept++] = profile;
            continue;
        }
        if (batch->task.error.kind != ERROR_USAGE) return false;
        if (first.kind == ERROR_NONE) first = batch->task.error;
        notices_add(batch->skipped, profile->path, 0, "left out: %s", batch->task.error.message);
    }
    batch->chosen.count = kept;
    if (kept > 0) first = (Error){0};
    batch->task.error = first;
    return kept > 0;
}

static void append_contents(Text *text, const Profile *profile)
{
    utf8_append_printable(text, span_of(profile->name));
    if (profile->merged) text_printf(text, " (%s)", profile->merged);
}

static bool needs_heading(const Batch *batch, const Profile *profile)
{
    const bool is_merged = profile->merged || (profile->baseline && profile->baseline->merged);
    return batch->has_headings || (is_merged && is_text(batch->options));
}

static void write_heading(const Profile *profile, bool is_first, FILE *stream)
{
    Text name = {0};
    append_contents(&name, profile);
    if (profile->baseline && profile->baseline->merged) {
        text_add(&name, " against ");
        append_contents(&name, profile->baseline);
    }
    fprintf(stream, "%s== %s ==\n", is_first ? "" : "\n", text_string(&name));
    text_done(&name);
}

/* It spells out what a saved view or the configuration gave, since the reader has neither. */
static const char *reproducing_command(const Batch *batch)
{
    const Options *options = batch->options;
    const Result *first = batch->results.items[0];
    const bool is_one_of_several = batch->loaded.count > 1 && batch->chosen.count == 1;
    const CommandInputs inputs = {
        options->paths.items, options->paths.count,
        &options->reading,    is_one_of_several ? first->profile->name : options->profile_pattern,
        options->baseline,    export_format_name(batch->export.format)};
    Query query = batch->report ? options->query : first->query;
    query.criteria.derived = first->query.criteria.derived;
    Text text = {0};
    command_append(&text, &inputs, &query, options->engine->strings);
    const char *command = strings_intern(options->engine->strings, text_span(&text));
    text_done(&text);
    return command;
}

static bool write_results(Batch *batch)
{
    const Options *options = batch->options;
    Error *error = &batch->task.error;
    const OutputSources sources = {options->paths.items, options->paths.count, options->reading.events_path,
                                   batch->loaded.items, batch->loaded.count};
    if (options->output && !output_spares(options->output, &sources, error)) return false;
    Output output;
    if (!output_open(&output, options->output, error)) return false;
    batch->export.command = reproducing_command(batch);
    bool done =
        !batch->report || report_write(batch->report, &batch->export, batch->skipped, &output, &batch->task);
    for (size_t i = 0; done && !batch->report && i < batch->results.count; i++) {
        Result *result = batch->results.items[i];
        if (needs_heading(batch, result->profile)) write_heading(result->profile, i == 0, output.stream);
        done = export_result(result, NULL, &batch->export, &output, &batch->task);
    }
    done = done && (!batch->output.was_left_out || output_may_replace(&output, options, &batch->task));
    return output_close(&output, done, error);
}

/* Returns the number of notices. */
static size_t print_notices(const Batch *batch, FILE *messages, bool of_profiles)
{
    NoticeArray notices = {0};
    notices_list(batch->skipped, &notices);
    for (size_t i = 0; of_profiles && i < batch->chosen.count; i++)
        notices_list(batch->chosen.items[i]->notices, &notices);
    /* Profiles of one folder share the notices of its machine. */
    if (batch->chosen.count > 1 || batch->options->baseline) notices_drop_repeats(&notices);
    Text text = {0};
    for (size_t i = 0; i < notices.count; i++) {
        text_add(&text, "countertop: notice: ");
        notice_append(&text, &notices.items[i]);
        text_add_char(&text, '\n');
    }
    fputs(text_string(&text), messages);
    text_done(&text);
    free(notices.items);
    return notices.count;
}

/* A format for scripts holds nothing but rows, so its footnotes go with the messages. The formats for people
 * print them under their tables. */
static void print_footnotes(const Batch *batch, FILE *messages)
{
    Text text = {0};
    for (size_t i = 0; !export_format_rounds(batch->export.format) && i < batch->results.count; i++) {
        const Result *result = batch->results.items[i];
        const FindingList *counts = result_findings(result);
        Span rest = span_of(counts && counts->skipped > 0 ? result->footnote : "");
        for (Span line; span_next_line(&rest, &line); text_add_char(&text, '\n')) {
            text_add(&text, "countertop: ");
            utf8_append_printable(&text, line);
        }
    }
    fputs(text_string(&text), messages);
    text_done(&text);
}

static void print_faults(const Batch *batch, FILE *messages)
{
    NoticeArray faults = {0};
    if (batch->options->configuration.faults) notices_list(batch->options->configuration.faults, &faults);
    notices_list(batch->faults, &faults);
    Text text = {0};
    for (size_t i = 0; i < faults.count; i++) {
        text_add(&text, "countertop: warning: ");
        notice_append(&text, &faults.items[i]);
        text_add_char(&text, '\n');
    }
    fputs(text_string(&text), messages);
    text_done(&text);
    free(faults.items);
}

static void note_unused_options(const Batch *batch)
{
    const Options *options = batch->options;
    Query query = options->query; /* with the columns that the configuration gave */
    query.criteria.derived = batch->results.items[0]->query.criteria.derived;
    note_unused_by_profiles(options->engine, batch->loaded.items, batch->loaded.count, &options->reading,
                            &query, batch->skipped);
    ResultArray sections = {0};
    if (batch->report) report_list_results(batch->report, &sections);
    const ResultArray *results = batch->report ? &sections : &batch->results;
    note_unused_by_results(results->items, results->count, options->fail_over > 0, batch->skipped);
    free(sections.items);
    const char *path = batch->chosen.items[0]->path;
    if (options->theme) notices_add(batch->skipped, path, 0, "--theme is not used: it is for the explorer");
    if (options->mouse) notices_add(batch->skipped, path, 0, "--mouse is not used: it is for the explorer");
}

static bool report_and_write(Batch *batch, FILE *messages)
{
    const Options *options = batch->options;
    const size_t notices = options->strict ? print_notices(batch, messages, true) : 0;
    if (notices > 0)
        return error_input(&batch->task.error, NULL, 0, "--strict: %s",
                           label_plural(notices, "notice", "notices").text);
    Interruptions interruptions = {0};
    if (options->output) interruptions_watch(&interruptions);
    const bool written = write_results(batch);
    interruptions_done(&interruptions);
    if (!written) return false;
    print_footnotes(batch, messages);
    note_unused_options(batch); /* after the check of --strict, which is only about the files */
    bool passed = true;
    for (size_t i = 0; passed && options->fail_over > 0 && i < batch->chosen.count; i++) {
        Query gated = batch->results.items[i]->query;
        if (!batch->results.items[i]->view->gives_verdicts) gated.by = NULL;
        passed = gate_check(options->engine, batch->chosen.items[i], &gated, options->fail_over,
                            batch->skipped, &batch->task);
    }
    /* The notices come last, because writing reads columns, and reading may add notices. */
    print_notices(batch, messages, main_view(batch, batch->chosen.items[0])->subject != SUBJECT_COUNT);
    return passed;
}

bool batch_run(const Options *options, FILE *messages, Error *error)
{
    Batch batch = {options, engine_task(options->engine, NULL), notices_new(options->engine->strings),
                   notices_new(options->engine->strings)};
    batch.output.path = options->output ? options->output : "/dev/stdout";
    batch.export =
        export_setup(options->format ? options->format : export_format_named("text"), options->ascii);
    if (export_format_is_report(batch.export.format)) batch.report = report_new();
    const bool done =
        (!options->query.view || export_accepts(batch.export.format, &options->query, &batch.task.error)) &&
        load(&batch) && attach_baseline(&batch) && apply_profile_pattern(&batch) && choose_profiles(&batch) &&
        run_queries(&batch) && report_and_write(&batch, messages);
    *error = batch.task.error;
    if (options->saved_view && error->kind == ERROR_USAGE)
        error_usage(error, "with the saved view %s: %s", options->saved_view, batch.task.error.message);
    print_faults(&batch, messages);
    notices_release(batch.faults);
    for (size_t i = 0; i < batch.results.count; i++) result_release(batch.results.items[i]);
    free(batch.results.items);
    report_delete(batch.report);
    free(batch.chosen.items);
    free(batch.named.items);
    profiles_done(&batch.loaded);
    notices_release(batch.skipped);
    return done;
}
