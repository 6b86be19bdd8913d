#include <countertop/app/options.h>

#include "option_table.h"

#include <countertop/base/host.h>
#include <countertop/base/number.h>
#include <countertop/view/heat_scale.h>
#include <countertop/view/metrics.h>

#include <float.h>
#include <getopt.h>

enum { MOST_THREADS = 256, BUDGET_SHARE = 8, FIRST_CODE = 256 };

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
    for (size_t i = 0; i < OPTION_COUNT; i++) suggestion_offer(&suggestion, option_table[i].name);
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
        known[i] =
            (struct option){option_table[i].name, option_table[i].argument ? required_argument : no_argument,
                            NULL, FIRST_CODE + i};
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
    uint64_t number = 0;
    if (number_parse_in_base(span_of(given.value), 10, &number) && number >= least && number <= most) {
        *count = number;
        return true;
    }
    if (most == SIZE_MAX)
        return error_usage(error, "--%s needs a whole number, not '%s'", option_table[given.id].name,
                           given.value);
    return error_usage(error, "--%s needs a number from %zu to %zu, not '%s'", option_table[given.id].name,
                       least, most, given.value);
}

static bool read_percent(Given given, double *percent, Error *error)
{
    Span text = span_trim(span_of(given.value));
    text.length -= span_ends_with(text, "%");
    Value value;
    if (!number_parse(text, DECIMAL_POINT, &value) || !value_is_number(value) || value_to_real(value) < 0)
        return error_usage(error, "--%s needs a percentage such as 5, not '%s'", option_table[given.id].name,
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
    case OPTION_RANKS: options->reading.ranks_pattern = value; break;
    case OPTION_STACK: options->reading.stacks = true; break;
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
    /* The help lists the user's machines. */
    if (done && options->help && !options->no_configuration)
        configuration_read(&options->configuration, options->engine);
    if (!done || options->help || options->version) return done;
    if (options->paths.count == 0)
        return error_usage(error, "name a file or folder to open; --help lists the options");
    if (options->fail_over > 0 && !options->baseline)
        return error_usage(error, "--fail-over needs --baseline");
    if (options->reading.stacks && options->reading.follow)
        return error_usage(error, "--stack needs every profile to its end, so it cannot go with --follow");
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
