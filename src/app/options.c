#include <countertop/app/options.h>
#include <countertop/load/experiment.h>

#include <countertop/base/host.h>
#include <countertop/base/number.h>
#include <countertop/formula/catalog.h>
#include <countertop/load/event_list.h>
#include <countertop/query/options.h>

#include <getopt.h>

enum { MOST_THREADS = 256, BUDGET_SHARE = 8, FIRST_CODE = 256 };

/* An option that is no part of the query. The query's are in query/options.h. */
typedef struct ProgramOption {
    OptionHelp help;
    size_t offset; /* in Options, of the `const char *` that takes the value, or of a switch's `bool` */
    bool (*read)(Options *options, const char *value, Error *error); /* if set, it stores the value instead */
    ChoiceList choices;                                              /* for completion; may be NULL */
    bool is_early;           /* the engine or the query starts from it, so it is applied before the others */
    bool has_optional_value; /* a switch that may also be given =VALUE */
} ProgramOption;

static const char *view_name_at(size_t index)
{
    return view_at(index) ? view_at(index)->name : NULL;
}

static const char *format_name_at(size_t index)
{
    return export_format_at(index) ? export_format_name(export_format_at(index)) : NULL;
}

static bool read_format(Options *options, const char *value, Error *error)
{
    options->format = export_format_named(value);
    return options->format || option_refuse_choice("format", value, format_name_at, error);
}

static bool read_fail_over(Options *options, const char *value, Error *error)
{
    return option_read_percent("fail-over", value, &options->fail_over, error);
}

static bool read_parameter(Options *options, const char *value, Error *error)
{
    return options_add_parameter(&options->reading, options->engine->strings, span_of(value), error);
}

static bool read_threads(Options *options, const char *value, Error *error)
{
    uint64_t number = 0;
    if (!number_parse_in_base(span_of(value), 10, &number) || number < 1 || number > MOST_THREADS)
        return error_usage(error, "--threads needs a number from 1 to %d, not '%s'", MOST_THREADS, value);
    options->threads = number;
    return true;
}

static bool read_memory(Options *options, const char *value, Error *error)
{
    return parse_byte_size(value, &options->cache_bytes) ||
           error_usage(error, "--memory needs a size such as 512M or 2G, not '%s'", value);
}

static bool read_help(Options *options, const char *value, Error *error)
{
    if (value[0] && strcmp(value, "completion") != 0)
        return error_usage(error, "--help takes no value other than 'completion'");
    options->help = value[0] ? HELP_FOR_COMPLETION : HELP_FOR_PEOPLE;
    return true;
}

#define FIELD(name) offsetof(Options, name)

static const ProgramOption program_options[] = {
    {{"load-view", "NAME", "start from a view that :save-view stored", 20},
     FIELD(saved_view),
     .is_early = true},
    {{"baseline", "PATH", "compare with this profile", 180, .is_path = true}, FIELD(baseline)},
    {{"fail-over", "PERCENT", "exit 3 if the work takes over this much more time", 190},
     .read = read_fail_over},
    {{"profile", "REGEX", "which profile, where the paths hold several", 240}, FIELD(profile_pattern)},
    {{"join", "REGEX", "take the files whose path matches as passes", 250}, FIELD(reading.join_pattern)},
    {{"split", "REGEX", "take each file whose path matches on its own", 260}, FIELD(reading.split_pattern)},
    {{"ranks", "REGEX", "take the files whose path matches as one job's ranks", 270},
     FIELD(reading.ranks_pattern)},
    {{"stack", NULL, "make the profiles one, with a profile column", 280}, FIELD(reading.stacks)},
    {{"parameter", "NAME=REGEX", "stack, with a column from each name; repeatable", 285},
     .read = read_parameter},
    {{"name-values", "A,B,...", "names for a MuMMI table's unplaced values", 290},
     FIELD(reading.value_names)},
    {{"events", "PATH", "perf's list of events and metrics, or PAPI's for POWER", 300, .is_path = true},
     FIELD(reading.events_path)},
    {{"format", "FORMAT", "print the view and exit", 320}, .read = read_format, .choices = format_name_at},
    {{"output", "FILE", "write it there; the extension implies the format", 330, .is_path = true},
     FIELD(output)},
    {{"theme", "NAME", "a theme such as light, or a theme's file", 340}, FIELD(theme)},
    {{"mouse", NULL, "in the explorer, use the mouse", 350}, FIELD(mouse)},
    {{"no-config", NULL, "ignore your configuration and metric files", 360}, FIELD(no_configuration)},
    {{"ascii", NULL, "draw with ASCII only", 370}, FIELD(ascii)},
    {{"threads", "N", "threads to work with", 380}, .read = read_threads, .is_early = true},
    {{"memory", "SIZE", "the most memory for cached columns, such as 512M", 390},
     .read = read_memory,
     .is_early = true},
    {{"follow", NULL, "in the explorer, keep reading a file that grows", 400}, FIELD(reading.follow)},
    {{"strict", NULL, "check every column, and fail on any notice", 410}, FIELD(strict)},
    {{"help", NULL, "print this", 420}, .read = read_help, .has_optional_value = true},
    {{"version", NULL, "print the version", 430}, FIELD(version)},
};

enum { OPTION_COUNT = QUERY_OPTION_COUNT + COUNT_OF(program_options) };

/* An option of either table. */
typedef struct Option {
    const OptionHelp *help;
    ChoiceList choices;
    QueryOptionId query_id;       /* QUERY_OPTION_COUNT for one of the program's */
    const ProgramOption *program; /* NULL for one of the query's */
} Option;

static int compare_places(const void *a, const void *b)
{
    const OptionHelp *first = ((const Option *)a)->help;
    const OptionHelp *second = ((const Option *)b)->help;
    return first->place != second->place ? first->place - second->place : strcmp(first->name, second->name);
}

/* Fills `all` in the order of --help. */
static void list_options(Option all[OPTION_COUNT])
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        all[id] = (Option){&query_options[id].help, query_options[id].choices, id};
    all[QUERY_VIEW].choices = view_name_at;
    for (size_t i = 0; i < COUNT_OF(program_options); i++) {
        const ProgramOption *option = &program_options[i];
        all[QUERY_OPTION_COUNT + i] = (Option){&option->help, option->choices, QUERY_OPTION_COUNT, option};
    }
    qsort(all, OPTION_COUNT, sizeof *all, compare_places);
}

/* These are no ChoiceList, because the user's configuration adds to them. */
static void append_machines(Text *text, const Engine *engine)
{
    const MachineCatalog *catalog = engine_machines(engine);
    for (size_t i = 0; i < catalog->machines.count; i++)
        text_printf(text, "%s%s", i > 0 ? " " : "", catalog->machines.items[i].machine.model);
}

static void append_help(Text *text, const Option *all, const Engine *engine)
{
    text_add(text,
             "Usage: countertop [OPTION]... PATH...\n"
             "Explore hardware performance counter files. A PATH is a file, a folder, or -.\n"
             "It reads the output of rocprof, rocprof-compute, ncu, nsys, perf stat, likwid and PAPI,\n"
             "PyTorch's traces, MuMMI's pages, lists of events, and any table of numbers under a header.\n"
             "With --format, --output, or no terminal, it prints the view and exits.\n\n");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const OptionHelp *help = all[i].help;
        text_printf(text, "  --%s %-*s %s\n", help->name, 20 - (int)strlen(help->name),
                    help->argument ? help->argument : "", help->summary);
    }
    text_add(text, "\nViews: ");
    choices_append(text, view_name_at, ", ");
    text_add(text, "\nFormats: ");
    choices_append(text, format_name_at, ", ");
    text_add(text, "\nMachines: ");
    append_machines(text, engine);
    text_add(text, "\nExit status: 0 done, 1 an input or output failed, 2 wrong usage, 3 slower.\n"
                   "In the explorer, ? lists the keys. The manual is countertop(1).\n");
}

static const char *completion_kind(const Option *option)
{
    if (!option->help->argument) return "switch";
    if (option->choices || option->query_id == QUERY_MACHINE) return "choice";
    return option->help->is_path ? "path" : "text";
}

/* The scripts in packaging/completions read these lines; the manual page describes their fields. */
static void append_completion(Text *text, const Option *all, const Engine *engine)
{
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const OptionHelp *help = all[i].help;
        text_printf(text, "%s\t%s\t%s\t%s\t", help->name, completion_kind(&all[i]), help->summary,
                    help->argument ? help->argument : "");
        if (all[i].choices) choices_append(text, all[i].choices, " ");
        if (all[i].query_id == QUERY_MACHINE) append_machines(text, engine);
        text_add_char(text, '\n');
    }
}

void options_print_help(HelpKind kind, const Engine *engine, FILE *stream)
{
    Option all[OPTION_COUNT];
    list_options(all);
    Text text = {0};
    if (kind == HELP_FOR_COMPLETION)
        append_completion(&text, all, engine);
    else
        append_help(&text, all, engine);
    fputs(text_string(&text), stream);
    text_done(&text);
}

typedef struct Given {
    Option option;
    const char *value; /* empty for a switch */
} Given;

typedef ARRAY(Given) GivenArray;

static bool refuse_option(const Option *all, int code, const char *word, Error *error)
{
    const Span name = {word, strcspn(word, "=")};
    if (code == ':') return error_usage(error, "%s needs a value", word);
    Suggestion suggestion = {.word = {word + strspn(word, "-"), name.length - strspn(word, "-")}};
    for (size_t i = 0; i < OPTION_COUNT; i++) suggestion_offer(&suggestion, all[i].help->name);
    if (!suggestion.best)
        return error_usage(error, "there is no option %.*s; --help lists them", (int)name.length, word);
    if (suggestion.distance == 0 && word[1] == '-')
        return error_usage(error, "--%s takes no value", suggestion.best);
    return error_usage(error, "there is no option %.*s; did you mean --%s?", (int)name.length, word,
                       suggestion.best);
}

static bool split_arguments(Options *options, int count, char *const *arguments, GivenArray *given,
                            Error *error)
{
    Option all[OPTION_COUNT];
    list_options(all);
    struct option known[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++) {
        known[i] = (struct option){all[i].help->name, no_argument, NULL, FIRST_CODE + i};
        if (all[i].help->argument) known[i].has_arg = required_argument;
        if (all[i].program && all[i].program->has_optional_value) known[i].has_arg = optional_argument;
    }
    optind = 0;
    for (int code = 0, word = 1; (code = getopt_long(count, arguments, "-:h", known, NULL)) != -1;
         word = optind) {
        if (code == '?' || code == ':') return refuse_option(all, code, arguments[word], error);
        if (code == 1)
            ARRAY_PUSH(&options->paths, optarg);
        else if (code == 'h')
            options->help = HELP_FOR_PEOPLE;
        else
            ARRAY_PUSH(given, (Given){all[code - FIRST_CODE], optarg ? optarg : ""});
    }
    for (int i = optind; i < count; i++) ARRAY_PUSH(&options->paths, arguments[i]);
    return true;
}

static bool set_program_option(Options *options, const ProgramOption *option, const char *value, Error *error)
{
    if (option->read) return option->read(options, value, error);
    void *field = (char *)options + option->offset;
    if (option->help.argument)
        *(const char **)field = value;
    else
        *(bool *)field = true;
    return true;
}

static bool set_query_option(Options *options, QueryOptionId id, const char *value, Error *error)
{
    if (id == QUERY_VIEW && !view_find(value))
        return option_refuse_choice("view", value, view_name_at, error);
    if (query_set(&options->query, id, value, error)) return true;
    if (query_options[id].type != OPTION_LIST) return false;
    /* The error for a full list names no option. */
    return error_quote(error, strings_printf(options->engine->strings, "--%s", query_options[id].help.name),
                       value);
}

static bool make_engine(Options *options, const GivenArray *given, Error *error)
{
    options->threads = host_default_threads();
    options->cache_bytes = MIN(host_memory_limit() / BUDGET_SHARE, (size_t)1 << 30);
    for (size_t i = 0; i < given->count; i++) {
        const ProgramOption *option = given->items[i].option.program;
        if (option && option->is_early && !set_program_option(options, option, given->items[i].value, error))
            return false;
    }
    options->engine = engine_new(options->threads, options->cache_bytes);
    return true;
}

/* The query starts as the saved one, so that the other options are laid over it. --view picks its pane. */
static bool load_saved_view(Options *options, const GivenArray *given, Error *error)
{
    if (!options->saved_view) return true;
    if (!saved_view_read(options->engine->strings, options->saved_view, &options->start, error)) return false;
    const char *pane = NULL;
    for (size_t i = 0; i < given->count; i++)
        if (given->items[i].option.query_id == QUERY_VIEW) pane = given->items[i].value;
    if (pane) saved_view_turn_to(&options->start, pane);
    options->query = options->start.query;
    return true;
}

static bool apply(Options *options, Given given, Error *error)
{
    const char *value = strings_intern_text(options->engine->strings, given.value);
    const ProgramOption *program = given.option.program;
    if (!program) return set_query_option(options, given.option.query_id, value, error);
    return program->is_early || set_program_option(options, program, value, error);
}

static bool choose_format(Options *options, Error *error)
{
    if (!options->output) return true;
    if (!options->format) options->format = export_format_for_path(options->output);
    const char *extension = strrchr(options->output, '.');
    if (!options->format && extension && !strchr(extension, '/'))
        return error_usage(error, "'%s' does not say which format to write; add --format", extension);
    if (!options->format) options->format = export_format_named("text");
    if (strcmp(options->output, "-") == 0) options->output = NULL;
    return true;
}

/* The list's metrics join the catalog before the user's, which may then name them. */
static bool load_event_list(Options *options, Error *error)
{
    const char *path = options->reading.events_path;
    Task task = engine_task(options->engine, NULL);
    if (!event_list_load(options->engine, path, &task, &options->event_list)) {
        *error = task.error;
        return false;
    }
    const Profile *list = options->reading.event_list = options->event_list;
    if (list && list->listed_metrics)
        engine_add_listed_metrics(options->engine, (CatalogFile){path, list->listed_metrics}, list->notices);
    if (list && options->paths.count == 0) ARRAY_PUSH(&options->paths, path);
    return true;
}

bool options_parse(Options *options, int count, char *const *arguments, Error *error)
{
    *options = (Options){.query.limit = SIZE_MAX};
    GivenArray given = {0};
    bool done = split_arguments(options, count, arguments, &given, error) &&
                make_engine(options, &given, error) && load_saved_view(options, &given, error);
    for (size_t i = 0; done && i < given.count; i++) done = apply(options, given.items[i], error);
    free(given.items);
    /* The help lists the user's machines. */
    if (done && options->help && !options->no_configuration)
        configuration_read(&options->configuration, options->engine);
    if (!done || options->help || options->version) return done;
    if (options->reading.events_path && !load_event_list(options, error)) return false;
    if (options->paths.count == 0 && !options->query.criteria.machine)
        return error_usage(error, "name a file or folder to open; --help lists the options");
    if (options->paths.count == 0) {
        options->reading.lone_machine = options->query.criteria.machine;
        if (!options->query.view && !options->query.plan) options->query.view = "presets";
    }
    if (options->fail_over > 0 && !options->baseline)
        return error_usage(error, "--fail-over needs --baseline");
    if (options->reading.stacks && options->reading.follow)
        return error_usage(error, "--stack needs every profile to its end, so it cannot go with --follow");
    options->reading.stacks_repeats = options->baseline && !options->profile_pattern &&
                                      !options->reading.split_pattern && !options->reading.follow;
    if (!choose_format(options, error)) return false;
    if (options->format && !options->query.view) options->query.view = export_format_view(options->format);
    options->start.query = options->query;
    if (!options->no_configuration) configuration_read(&options->configuration, options->engine);
    return true;
}

void options_done(Options *options)
{
    configuration_done(&options->configuration);
    profile_release(options->event_list);
    if (options->engine) engine_delete(options->engine);
    free(options->paths.items);
}
