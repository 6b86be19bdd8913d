#include <countertop/app/options.h>

#include <countertop/base/host.h>
#include <countertop/base/number.h>
#include <countertop/view/heat_scale.h>
#include <countertop/view/metrics.h>

#include <errno.h>
#include <float.h>
#include <getopt.h>

enum { MOST_THREADS = 256, BUDGET_SHARE = 8, FIRST_CODE = 256 };

typedef enum OptionId {
    OPTION_VIEW,
    OPTION_LOAD_VIEW,
    OPTION_FILTER,
    OPTION_WHERE,
    OPTION_DERIVE,
    OPTION_KIND,
    OPTION_COLUMNS,
    OPTION_MATCH_COLUMNS,
    OPTION_SORT,
    OPTION_LIMIT,
    OPTION_METRIC,
    OPTION_BY,
    OPTION_CATEGORY,
    OPTION_SCALE,
    OPTION_FOLD_XCDS,
    OPTION_ACROSS,
    OPTION_THRESHOLD,
    OPTION_BASELINE,
    OPTION_FAIL_OVER,
    OPTION_MATCH_METRICS,
    OPTION_PER,
    OPTION_MACHINE,
    OPTION_SET,
    OPTION_PROFILE,
    OPTION_JOIN,
    OPTION_SPLIT,
    OPTION_NAME_VALUES,
    OPTION_EVENTS,
    OPTION_PLAN,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_THEME,
    OPTION_MOUSE,
    OPTION_NO_CONFIG,
    OPTION_ASCII,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_FOLLOW,
    OPTION_STRICT,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

typedef struct Option {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
} Option;

static const Option table[OPTION_COUNT] = {
    [OPTION_VIEW] = {"view", "NAME", "what to show; the default fits the input"},
    [OPTION_LOAD_VIEW] = {"load-view", "NAME", "start from a view that :save-view stored"},
    [OPTION_FILTER] = {"filter", "REGEX", "keep rows whose name matches; ! inverts; repeatable"},
    [OPTION_WHERE] = {"where", "FORMULA", "keep rows for which it is true; repeatable"},
    [OPTION_DERIVE] = {"derive", "NAME=FORMULA", "add a column; repeatable"},
    [OPTION_KIND] = {"kind", "NAME=KIND", "group a column as a count, level or attribute"},
    [OPTION_COLUMNS] = {"columns", "A,B,...", "exactly these columns"},
    [OPTION_MATCH_COLUMNS] = {"match-columns", "REGEX", "the columns whose name matches; ! inverts"},
    [OPTION_SORT] = {"sort", "[-]COLUMN", "order by a column; - descends"},
    [OPTION_LIMIT] = {"limit", "N", "at most N rows"},
    [OPTION_METRIC] = {"metric", "FORMULA", "what the heatmap or the timeline's track shows"},
    [OPTION_BY] = {"by", "A,B,...", "group by columns, family, category or a /regex/"},
    [OPTION_CATEGORY] = {"category", "NAME=REGEX", "a rule for the category column; repeatable"},
    [OPTION_SCALE] = {"scale", "NAME", "colour a heatmap: median, linear, log, share or change"},
    [OPTION_FOLD_XCDS] = {"fold-xcds", NULL, "one value for every 16 channels"},
    [OPTION_ACROSS] = {"across", "COLUMN", "a heatmap of rank, or of another column, for channels"},
    [OPTION_THRESHOLD] = {"threshold", "PERCENT", "the least difference that matters"},
    [OPTION_BASELINE] = {"baseline", "PATH", "compare with this profile"},
    [OPTION_FAIL_OVER] = {"fail-over", "PERCENT", "exit 3 if a kernel is slower by more than this"},
    [OPTION_PROFILE] = {"profile", "REGEX", "which profile, where the paths hold several"},
    [OPTION_MATCH_METRICS] = {"match-metrics", "REGEX", "the metrics whose name or section matches"},
    [OPTION_PER] = {"per", "WHAT", "divide counts by dispatch, wave, cycle or second"},
    [OPTION_MACHINE] = {"machine", "NAME", "a known GPU, over what the files say"},
    [OPTION_SET] = {"set", "NAME=VALUE", "one constant of the machine; repeatable"},
    [OPTION_JOIN] = {"join", "REGEX", "take the files whose path matches as passes"},
    [OPTION_SPLIT] = {"split", "REGEX", "take each file whose path matches on its own"},
    [OPTION_NAME_VALUES] = {"name-values", "A,B,...", "names for a MuMMI table's unplaced values"},
    [OPTION_EVENTS] = {"events", "FILE", "a PAPI events file for POWER groups"},
    [OPTION_PLAN] = {"plan", "A,B,...", "the fewest POWER groups for these events"},
    [OPTION_FORMAT] = {"format", "FORMAT", "print the view and exit"},
    [OPTION_OUTPUT] = {"output", "FILE", "write it there; the extension implies the format"},
    [OPTION_THEME] = {"theme", "NAME", "a theme such as light, or a theme's file"},
    [OPTION_MOUSE] = {"mouse", NULL, "in the explorer, use the mouse"},
    [OPTION_NO_CONFIG] = {"no-config", NULL, "ignore your configuration and metric files"},
    [OPTION_ASCII] = {"ascii", NULL, "draw with ASCII only"},
    [OPTION_THREADS] = {"threads", "N", "threads to work with"},
    [OPTION_MEMORY] = {"memory", "SIZE", "the most memory for cached columns, such as 512M"},
    [OPTION_FOLLOW] = {"follow", NULL, "in the explorer, keep reading a file that grows"},
    [OPTION_STRICT] = {"strict", NULL, "check every column, and fail on any notice"},
    [OPTION_HELP] = {"help", NULL, "print this"},
    [OPTION_VERSION] = {"version", NULL, "print the version"},
};

const char *option_name_at(size_t index)
{
    return index < OPTION_COUNT ? table[index].name : NULL;
}

static void append_views(Text *text)
{
    for (size_t i = 0; view_at(i); i++) text_printf(text, "%s%s", i > 0 ? ", " : "", view_at(i)->name);
}

static void append_normalisations(Text *text)
{
    for (size_t i = 0; normalisation_at(i); i++)
        text_printf(text, "%s%s", i > 0 ? ", " : "", normalisation_at(i));
}

static void append_scales(Text *text)
{
    for (ScaleKind kind = 0; kind < SCALE_COUNT; kind++)
        text_printf(text, "%s%s", kind > 0 ? ", " : "", scale_name(kind));
}

static void append_machines(Text *text)
{
    for (size_t i = 0; known_gpu_name(i); i++) text_printf(text, "%s%s", i > 0 ? " " : "", known_gpu_name(i));
}

static void append_formats(Text *text)
{
    for (size_t i = 0; export_format_at(i); i++)
        text_printf(text, "%s%s", i > 0 ? ", " : "", export_format_name(export_format_at(i)));
}

void options_print_help(FILE *stream)
{
    Text text = {0};
    text_add(&text, "Usage: countertop [OPTION]... PATH...\n"
                    "Explore hardware performance counter files. A PATH is a file, a folder, or -.\n"
                    "With --format, --output, or no terminal, it prints the view and exits.\n\n");
    for (size_t i = 0; i < OPTION_COUNT; i++)
        text_printf(&text, "  --%s %-*s %s\n", table[i].name, 20 - (int)strlen(table[i].name),
                    table[i].argument ? table[i].argument : "", table[i].help);
    text_add(&text, "\nViews: ");
    append_views(&text);
    text_add(&text, "\nFormats: ");
    append_formats(&text);
    text_add(&text, "\nMachines: ");
    append_machines(&text);
    text_add(&text, "\nExit status: 0 done, 1 an input or output failed, 2 wrong usage, 3 slower.\n"
                    "In the explorer, ? lists the keys. The manual is countertop(1).\n");
    fputs(text_string(&text), stream);
    text_done(&text);
}

typedef struct Given {
    OptionId id;
    const char *value; /* empty for a switch */
} Given;

typedef ARRAY(Given) GivenArray;

static bool refuse_option(int code, const char *word, Error *error)
{
    const Span name = {word, strcspn(word, "=")};
    if (code == ':') return error_usage(error, "%s needs a value", word);
    Suggestion suggestion = {.word = {word + strspn(word, "-"), name.length - strspn(word, "-")}};
    for (size_t i = 0; i < OPTION_COUNT; i++) suggestion_offer(&suggestion, table[i].name);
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
    struct option known[OPTION_COUNT + 1] = {{0}};
    for (int i = 0; i < OPTION_COUNT; i++)
        known[i] = (struct option){table[i].name, table[i].argument ? required_argument : no_argument, NULL,
                                   FIRST_CODE + i};
    optind = 0;
    for (int code = 0, word = 1; (code = getopt_long(count, arguments, "-:h", known, NULL)) != -1;
         word = optind) {
        if (code == '?' || code == ':') return refuse_option(code, arguments[word], error);
        if (code == 1)
            ARRAY_PUSH(&options->paths, optarg);
        else
            ARRAY_PUSH(given, (Given){code == 'h' ? OPTION_HELP : (OptionId)(code - FIRST_CODE),
                                      optarg ? optarg : ""});
    }
    for (int i = optind; i < count; i++) ARRAY_PUSH(&options->paths, arguments[i]);
    return true;
}

static bool read_count(Given given, size_t least, size_t most, size_t *count, Error *error)
{
    char *end = NULL;
    errno = 0;
    *count = strtoull(given.value, &end, 10);
    if (is_digit(given.value[0]) && *end == '\0' && errno == 0 && *count >= least && *count <= most)
        return true;
    if (most == SIZE_MAX)
        return error_usage(error, "--%s needs a whole number, not '%s'", table[given.id].name, given.value);
    return error_usage(error, "--%s needs a number from %zu to %zu, not '%s'", table[given.id].name, least,
                       most, given.value);
}

static bool read_percent(Given given, double *percent, Error *error)
{
    Span text = span_trim(span_of(given.value));
    text.length -= span_ends_with(text, "%");
    Value value;
    if (!number_parse(text, DECIMAL_POINT, &value) || !value_is_number(value) || value_to_real(value) < 0)
        return error_usage(error, "--%s needs a percentage such as 5, not '%s'", table[given.id].name,
                           given.value);
    *percent = MAX(value_to_real(value), DBL_MIN); /* zero stands for an option that was not given */
    return true;
}

static bool make_engine(Options *options, const GivenArray *given, Error *error)
{
    size_t threads = host_default_threads();
    size_t budget = MIN(host_memory_limit() / BUDGET_SHARE, (size_t)1 << 30);
    for (size_t i = 0; i < given->count; i++) {
        const Given option = given->items[i];
        if (option.id == OPTION_THREADS && !read_count(option, 1, MOST_THREADS, &threads, error))
            return false;
        if (option.id == OPTION_MEMORY && !parse_byte_size(option.value, &budget))
            return error_usage(error, "--memory needs a size such as 512M or 2G, not '%s'", option.value);
    }
    options->engine = engine_new(threads, budget);
    return true;
}

static bool refuse_choice(const char *what, const char *value, void (*append_choices)(Text *), Error *error)
{
    Text choices = {0};
    append_choices(&choices);
    error_usage(error, "there is no %s '%s'; choose from %s", what, value, text_string(&choices));
    text_done(&choices);
    return false;
}

static bool choose_normalisation(Query *query, const char *value, Error *error)
{
    for (size_t i = 0; normalisation_at(i); i++)
        if (strcmp(value, normalisation_at(i)) == 0) return (query->per = normalisation_at(i)) != NULL;
    return refuse_choice("normalisation", value, append_normalisations, error);
}

static bool apply(Options *options, Given given, Error *error)
{
    const char *value = strings_intern_text(options->engine->strings, given.value);
    Query *query = &options->query;
    Criteria *criteria = &query->criteria;
    switch (given.id) {
    case OPTION_FILTER:
        return text_list_add(&criteria->patterns, value, error) || error_quote(error, "--filter", value);
    case OPTION_WHERE:
        return text_list_add(&criteria->conditions, value, error) || error_quote(error, "--where", value);
    case OPTION_DERIVE:
        return text_list_add(&criteria->derived, value, error) || error_quote(error, "--derive", value);
    case OPTION_KIND:
        return text_list_add(&criteria->kinds, value, error) || error_quote(error, "--kind", value);
    case OPTION_SET:
        return text_list_add(&criteria->constants, value, error) || error_quote(error, "--set", value);
    case OPTION_CATEGORY:
        return text_list_add(&criteria->categories, value, error) || error_quote(error, "--category", value);
    case OPTION_SCALE:
        return scale_named(query->scale = value) != SCALE_COUNT ||
               refuse_choice("scale", value, append_scales, error);
    case OPTION_FOLD_XCDS: query->fold_xcds = true; break;
    case OPTION_THRESHOLD: return read_percent(given, &query->threshold, error);
    case OPTION_FAIL_OVER: return read_percent(given, &options->fail_over, error);
    case OPTION_BASELINE: options->baseline = value; break;
    case OPTION_ACROSS: query->across = value; break;
    case OPTION_PER: return choose_normalisation(query, value, error);
    case OPTION_LIMIT: return read_count(given, 0, SIZE_MAX, &query->limit, error);
    case OPTION_VIEW:
        return view_find(query->view = value) || refuse_choice("view", value, append_views, error);
    case OPTION_FORMAT:
        return (options->format = export_format_named(value)) ||
               refuse_choice("format", value, append_formats, error);
    case OPTION_COLUMNS: query->columns = value; break;
    case OPTION_MATCH_COLUMNS: query->column_pattern = value; break;
    case OPTION_SORT: query->sort = value; break;
    case OPTION_METRIC: query->metric = value; break;
    case OPTION_PLAN: query->plan = value; break;
    case OPTION_BY: query->by = value; break;
    case OPTION_MATCH_METRICS: query->metric_pattern = value; break;
    case OPTION_MACHINE: criteria->machine = value; break;
    case OPTION_JOIN: options->reading.join_pattern = value; break;
    case OPTION_SPLIT: options->reading.split_pattern = value; break;
    case OPTION_PROFILE: options->profile_pattern = value; break;
    case OPTION_NAME_VALUES: options->reading.value_names = value; break;
    case OPTION_EVENTS: options->reading.events_path = value; break;
    case OPTION_OUTPUT: options->output = value; break;
    case OPTION_THEME: options->theme = value; break;
    case OPTION_MOUSE: options->mouse = true; break;
    case OPTION_NO_CONFIG: options->no_configuration = true; break;
    case OPTION_ASCII: options->ascii = true; break;
    case OPTION_FOLLOW: options->reading.follow = true; break;
    case OPTION_STRICT: options->strict = true; break;
    case OPTION_HELP: options->help = true; break;
    case OPTION_VERSION: options->version = true; break;
    default: break; /* these were taken first */
    }
    return true;
}

/* The other options are laid over it. Another --view has what was saved for that one. */
static bool load_saved_view(Options *options, const GivenArray *given, Error *error)
{
    const char *other = NULL;
    for (size_t i = 0; i < given->count; i++) {
        if (given->items[i].id == OPTION_LOAD_VIEW) options->saved_view = given->items[i].value;
        if (given->items[i].id == OPTION_VIEW) other = given->items[i].value;
    }
    if (!options->saved_view) return true;
    if (!saved_view_read(options->engine->strings, options->saved_view, &options->start, error)) return false;
    if (other) saved_view_turn_to(&options->start, other);
    options->query = options->start.query;
    return true;
}

static bool settle_output(Options *options, Error *error)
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

bool options_parse(Options *options, int count, char *const *arguments, Error *error)
{
    *options = (Options){.query.limit = SIZE_MAX};
    GivenArray given = {0};
    bool done = split_arguments(options, count, arguments, &given, error) &&
                make_engine(options, &given, error) && load_saved_view(options, &given, error);
    for (size_t i = 0; done && i < given.count; i++) done = apply(options, given.items[i], error);
    free(given.items);
    if (!done || options->help || options->version) return done;
    if (options->paths.count == 0)
        return error_usage(error, "name a file or folder to open; --help lists the options");
    if (options->fail_over > 0 && !options->baseline)
        return error_usage(error, "--fail-over needs --baseline");
    if (!settle_output(options, error)) return false;
    if (options->format && !options->query.view) options->query.view = export_format_view(options->format);
    options->start.query = options->query;
    if (!options->no_configuration) configuration_read(&options->configuration, options->engine);
    return true;
}

void options_done(Options *options)
{
    configuration_done(&options->configuration);
    if (options->engine) engine_delete(options->engine);
    free(options->paths.items);
}
