/* The options of a query. The command line, its help and completion, saved views and the copied command are
 * all driven by this one table. A new option is a field of Query, a row here, and TAKES() in the views that
 * use it. */
#pragma once

#include <countertop/base/text.h>
#include <countertop/query/query.h>

/* The C type of an option's field. */
typedef enum OptionType {
    OPTION_TEXT,    /* const char *, NULL unless given */
    OPTION_LIST,    /* TextList: the option may be repeated */
    OPTION_SWITCH,  /* size_t, 0 or 1 */
    OPTION_PERCENT, /* double, 0 unless given */
    OPTION_NUMBER,  /* size_t, the row's `unset` unless given */
} OptionType;

/* What an option applies to. Each scope may use what an earlier one defines, so saved views are written and
 * checked in this order. The first three are the query's Criteria. */
typedef enum OptionScope {
    SCOPE_MACHINE,
    SCOPE_DEFINITIONS,
    SCOPE_FILTERS,
    SCOPE_SOME_VIEWS, /* a view refuses the option unless it declares that it takes it */
    SCOPE_ANY_VIEW,
    SCOPE_COUNT
} OptionScope;

static inline bool scope_is_criteria(OptionScope scope)
{
    return scope == SCOPE_MACHINE || scope == SCOPE_DEFINITIONS || scope == SCOPE_FILTERS;
}

typedef enum OptionSyntax {
    SYNTAX_PLAIN,
    SYNTAX_COLUMN,  /* holds the name of one column, which is looked up only when the query runs */
    SYNTAX_REGEX,   /* blanks around the value count */
    SYNTAX_FORMULA, /* a formula, or names as a formula spells them */
    SYNTAX_GROUPS,  /* names of columns, or a /regex/ */
} OptionSyntax;

static inline bool syntax_names_columns(OptionSyntax syntax)
{
    return syntax == SYNTAX_COLUMN || syntax == SYNTAX_FORMULA || syntax == SYNTAX_GROUPS;
}

/* How --help lists an option, whether it is the query's or the program's. */
typedef struct OptionHelp {
    const char *name;     /* without its dashes; also its keyword in a saved view */
    const char *argument; /* NULL for a switch */
    const char *summary;
    int place;    /* --help is sorted by this */
    bool is_path; /* so that a shell completes its value with file names */
} OptionHelp;

/* Gives the values that an option can have, and NULL past the last. */
typedef const char *(*ChoiceList)(size_t index);

typedef struct QueryOption {
    size_t offset; /* of its field in Query */
    OptionType type;
    OptionScope scope;
    OptionHelp help;
    OptionSyntax syntax;
    bool is_unsaved; /* a saved view leaves it out, since it would be wrong for another profile or screen */
    ChoiceList choices;      /* for completion; may be NULL */
    const char *choice_noun; /* if set, any other value is refused as "there is no NOUN" */
    size_t unset;
} QueryOption;

/* ROW(id, field of Query, type, scope, help, other members of QueryOption...). The copied command has the
 * options in this order. Callers check the name of a view, because the views are a layer above this one. */
/* clang-format off */
#define QUERY_OPTIONS(ROW) \
    ROW(QUERY_VIEW, view, OPTION_TEXT, SCOPE_ANY_VIEW, \
        {"view", "NAME", "what to show; the default fits the input", 10}) \
    ROW(QUERY_FILTER, criteria.patterns, OPTION_LIST, SCOPE_FILTERS, \
        {"filter", "REGEX", "keep rows whose name matches; ! inverts; repeatable", 30}, SYNTAX_REGEX) \
    ROW(QUERY_WHERE, criteria.conditions, OPTION_LIST, SCOPE_FILTERS, \
        {"where", "FORMULA", "keep rows for which it is true; repeatable", 40}, SYNTAX_FORMULA) \
    ROW(QUERY_DERIVE, criteria.derived, OPTION_LIST, SCOPE_DEFINITIONS, \
        {"derive", "NAME=FORMULA", "add a column; repeatable", 50}, SYNTAX_FORMULA) \
    ROW(QUERY_KIND, criteria.kinds, OPTION_LIST, SCOPE_DEFINITIONS, \
        {"kind", "NAME=KIND", "group a column as a count, level or attribute", 60}, SYNTAX_COLUMN) \
    ROW(QUERY_CATEGORY, criteria.categories, OPTION_LIST, SCOPE_DEFINITIONS, \
        {"category", "NAME=REGEX", "a rule for the category column; repeatable", 130}, SYNTAX_REGEX) \
    ROW(QUERY_STEPS, criteria.steps, OPTION_TEXT, SCOPE_DEFINITIONS, \
        {"steps", "REGEX", "the range or kernel that begins a step", 135}, SYNTAX_REGEX) \
    ROW(QUERY_MACHINE, criteria.machine, OPTION_TEXT, SCOPE_MACHINE, \
        {"machine", "NAME", "a known GPU, over what the files say", 220}, .is_unsaved = true) \
    ROW(QUERY_SET, criteria.constants, OPTION_LIST, SCOPE_MACHINE, \
        {"set", "NAME=VALUE", "one constant of the machine; repeatable", 230}, .is_unsaved = true) \
    ROW(QUERY_BY, by, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"by", "A,B,...", "group by columns, family, category or a /regex/", 120}, SYNTAX_GROUPS) \
    ROW(QUERY_METRIC, metric, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"metric", "FORMULA", "what a heatmap, track, plot or model shows", 110}, SYNTAX_FORMULA) \
    ROW(QUERY_MATCH_METRICS, metric_pattern, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"match-metrics", "REGEX", "the metrics whose name or section matches", 200}, SYNTAX_REGEX) \
    ROW(QUERY_PER, per, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"per", "WHAT", "divide counts by dispatch, wave, cycle or second", 210}, \
        .choices = normalisation_at, .choice_noun = "normalisation") \
    ROW(QUERY_PLAN, plan, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"plan", "A,B,...", "the fewest runs for these metrics or events", 310}) \
    ROW(QUERY_TERMS, terms, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"terms", "A,B,...", "a model's terms, or a /regex/ for them", 212}, SYNTAX_GROUPS) \
    ROW(QUERY_HOLD_OUT, hold_out, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"hold-out", "COLUMN", "test a model on each value of this in turn", 214}, SYNTAX_COLUMN) \
    ROW(QUERY_CHANGE, changes, OPTION_LIST, SCOPE_SOME_VIEWS, \
        {"change", "NAME=PERCENT", "what if this rate rose, or fell; repeatable", 216}, SYNTAX_COLUMN) \
    ROW(QUERY_COLUMNS, columns, OPTION_TEXT, SCOPE_ANY_VIEW, \
        {"columns", "A,B,...", "exactly these columns", 70}, SYNTAX_FORMULA) \
    ROW(QUERY_MATCH_COLUMNS, column_pattern, OPTION_TEXT, SCOPE_ANY_VIEW, \
        {"match-columns", "REGEX", "the columns whose name matches; ! inverts", 80}, SYNTAX_REGEX) \
    ROW(QUERY_SORT, sort, OPTION_TEXT, SCOPE_ANY_VIEW, \
        {"sort", "[-]COLUMN", "order by a column; - descends", 90}, SYNTAX_FORMULA) \
    ROW(QUERY_SCALE, scale, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"scale", "NAME", "colour a heatmap: median, linear, log, share or change", 140}, \
        .choices = scale_name, .choice_noun = "scale") \
    ROW(QUERY_ACROSS, across, OPTION_TEXT, SCOPE_SOME_VIEWS, \
        {"across", "COLUMN", "a heatmap's columns, such as rank; a plot's x", 160}, SYNTAX_COLUMN) \
    ROW(QUERY_FOLD_XCDS, fold_xcds, OPTION_SWITCH, SCOPE_SOME_VIEWS, \
        {"fold-xcds", NULL, "one value for every 16 channels", 150}) \
    ROW(QUERY_THRESHOLD, threshold, OPTION_PERCENT, SCOPE_SOME_VIEWS, \
        {"threshold", "PERCENT", "the least difference that matters", 170}) \
    ROW(QUERY_LIMIT, limit, OPTION_NUMBER, SCOPE_ANY_VIEW, \
        {"limit", "N", "at most N rows", 100}, .unset = SIZE_MAX, .is_unsaved = true)

#define QUERY_OPTION_ID(id, ...) id,
typedef enum QueryOptionId { QUERY_OPTIONS(QUERY_OPTION_ID) QUERY_OPTION_COUNT } QueryOptionId;
#undef QUERY_OPTION_ID
/* clang-format on */

extern const QueryOption query_options[QUERY_OPTION_COUNT];

/* QUERY_OPTION_COUNT if no option has the name. */
QueryOptionId query_option_named(Span name);

/* A set of options, such as TAKES(QUERY_BY) | TAKES(QUERY_PER). */
typedef uint64_t OptionSet;
#define TAKES(id) ((OptionSet)1 << (id))

/* The name of an option that the query has, that only some views take, and that is not in `takes`; or NULL.
 */
const char *query_option_outside(const Query *query, OptionSet takes);

/* How many values the query has for the option: 0 if it was not given, and more than 1 only for a list. */
size_t query_value_count(const Query *query, QueryOptionId id);
/* One of those values. The option must be a text or a list. */
const char *query_text(const Query *query, QueryOptionId id, size_t index);
/* One of those values, of any type, spelled as query_set reads it. A switch's is empty. */
const char *query_value(const Query *query, QueryOptionId id, size_t index, StringPool *strings);

/* Adds the value to a list, and replaces that of any other option. A failure is a usage error. */
bool query_set(Query *query, QueryOptionId id, const char *interned, Error *error);
void query_unset(Query *query, QueryOptionId id);

/* The readers behind query_set, which the program's own options share. `name` is the option's, for the error.
 */
bool option_read_percent(const char *name, const char *value, double *percent, Error *error);
/* Always fails, with an error that lists the choices. */
bool option_refuse_choice(const char *noun, const char *value, ChoiceList choices, Error *error);
void choices_append(Text *text, ChoiceList choices, const char *separator);

/* The values of --per, the default first. */
const char *normalisation_at(size_t index);

/* The values of --scale. */
typedef enum ScaleKind {
    SCALE_MEDIAN,
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_SHARE,
    SCALE_CHANGE,
    SCALE_COUNT
} ScaleKind;

/* NULL past the last ScaleKind. */
const char *scale_name(size_t kind);
/* SCALE_COUNT for no such name. */
ScaleKind scale_named(const char *name);
