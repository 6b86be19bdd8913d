#include <countertop/query/options.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#include <float.h>

#define ROW(id, field, ...) [id] = {offsetof(Query, field), __VA_ARGS__},
const QueryOption query_options[QUERY_OPTION_COUNT] = {QUERY_OPTIONS(ROW)};
#undef ROW

/* Fields are reached by their offsets, so the compiler would not otherwise see a row with the wrong type. */
#define ROW(id, field, type, ...) \
    _Static_assert(_Generic(((Query *)0)->field,                                                             \
                   const char *: (type) == OPTION_TEXT,                                                      \
                   TextList: (type) == OPTION_LIST,                                                          \
                   double: (type) == OPTION_PERCENT,                                                         \
                   size_t: (type) == OPTION_SWITCH || (type) == OPTION_NUMBER),                              \
                   "the type of " #id " is that of its field");
QUERY_OPTIONS(ROW)
#undef ROW

_Static_assert(QUERY_OPTION_COUNT <= 64, "an OptionSet has a bit for each option");

QueryOptionId query_option_named(Span name)
{
    QueryOptionId id = 0;
    while (id < QUERY_OPTION_COUNT && !span_is(name, query_options[id].help.name)) id++;
    return id;
}

const char *query_option_outside(const Query *query, OptionSet takes)
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        if (query_options[id].scope == SCOPE_SOME_VIEWS && !(takes & TAKES(id)) &&
            query_value_count(query, id) > 0)
            return query_options[id].help.name;
    return NULL;
}

size_t query_value_count(const Query *query, QueryOptionId id)
{
    const void *field = (const char *)query + query_options[id].offset;
    switch (query_options[id].type) {
    case OPTION_TEXT: return *(const char *const *)field != NULL;
    case OPTION_LIST: return ((const TextList *)field)->count;
    case OPTION_PERCENT: return *(const double *)field > 0;
    case OPTION_SWITCH:
    case OPTION_NUMBER: break;
    }
    return *(const size_t *)field != query_options[id].unset;
}

const char *query_text(const Query *query, QueryOptionId id, size_t index)
{
    const void *field = (const char *)query + query_options[id].offset;
    return query_options[id].type == OPTION_LIST ? ((const TextList *)field)->items[index]
                                                 : *(const char *const *)field;
}

static const char *spell_real(double real, StringPool *strings)
{
    Text text = {0};
    value_append_exact(&text, value_real(real));
    const char *spelling = strings_intern(strings, text_span(&text));
    text_done(&text);
    return spelling;
}

const char *query_value(const Query *query, QueryOptionId id, size_t index, StringPool *strings)
{
    const void *field = (const char *)query + query_options[id].offset;
    switch (query_options[id].type) {
    case OPTION_TEXT:
    case OPTION_LIST: return query_text(query, id, index);
    case OPTION_PERCENT: return spell_real(*(const double *)field, strings);
    case OPTION_NUMBER: return strings_printf(strings, "%zu", *(const size_t *)field);
    case OPTION_SWITCH: break;
    }
    return "";
}

bool option_read_percent(const char *name, const char *value, double *percent, Error *error)
{
    Span text = span_trim(span_of(value));
    text.length -= span_ends_with(text, "%");
    Value number;
    if (!number_parse(text, DECIMAL_POINT, &number) || !value_is_number(number) || value_to_real(number) < 0)
        return error_usage(error, "--%s needs a percentage such as 5, not '%s'", name, value);
    *percent = MAX(value_to_real(number), DBL_MIN); /* zero stands for an option that was not given */
    return true;
}

static bool read_number(const char *name, const char *value, size_t *field, Error *error)
{
    uint64_t number = 0;
    if (!number_parse_in_base(span_of(value), 10, &number))
        return error_usage(error, "--%s needs a whole number, not '%s'", name, value);
    *field = number;
    return true;
}

void choices_append(Text *text, ChoiceList choices, const char *separator)
{
    for (size_t i = 0; choices(i); i++) text_printf(text, "%s%s", i > 0 ? separator : "", choices(i));
}

bool option_refuse_choice(const char *noun, const char *value, ChoiceList choices, Error *error)
{
    Text list = {0};
    choices_append(&list, choices, ", ");
    error_usage(error, "there is no %s '%s'; choose from %s", noun, value, text_string(&list));
    text_done(&list);
    return false;
}

/* Stores the list's own string, as the explorer's keys do, because query_equals compares pointers. */
static bool read_choice(const QueryOption *option, const char *value, const char **field, Error *error)
{
    for (size_t i = 0; option->choices(i); i++) {
        if (strcmp(value, option->choices(i)) != 0) continue;
        *field = option->choices(i);
        return true;
    }
    return option_refuse_choice(option->choice_noun, value, option->choices, error);
}

bool query_set(Query *query, QueryOptionId id, const char *interned, Error *error)
{
    const QueryOption *option = &query_options[id];
    void *field = (char *)query + option->offset;
    switch (option->type) {
    case OPTION_TEXT:
        if (option->choice_noun) return read_choice(option, interned, field, error);
        *(const char **)field = interned;
        break;
    case OPTION_LIST: return text_list_add(field, interned, error);
    case OPTION_SWITCH: *(size_t *)field = true; break;
    case OPTION_PERCENT: return option_read_percent(option->help.name, interned, field, error);
    case OPTION_NUMBER: return read_number(option->help.name, interned, field, error);
    }
    return true;
}

void query_unset(Query *query, QueryOptionId id)
{
    void *field = (char *)query + query_options[id].offset;
    switch (query_options[id].type) {
    case OPTION_TEXT: *(const char **)field = NULL; break;
    case OPTION_LIST: *(TextList *)field = (TextList){0}; break;
    case OPTION_PERCENT: *(double *)field = 0; break;
    case OPTION_SWITCH:
    case OPTION_NUMBER: *(size_t *)field = query_options[id].unset; break;
    }
}

const char *normalisation_at(size_t index)
{
    static const char *const names[] = {"dispatch", "wave", "cycle", "second"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

const char *scale_name(size_t kind)
{
    static const char *const names[SCALE_COUNT] = {[SCALE_MEDIAN] = "median",
                                                   [SCALE_LINEAR] = "linear",
                                                   [SCALE_LOG] = "log",
                                                   [SCALE_SHARE] = "share",
                                                   [SCALE_CHANGE] = "change"};
    return kind < SCALE_COUNT ? names[kind] : NULL;
}

ScaleKind scale_named(const char *name)
{
    ScaleKind kind = 0;
    while (kind < SCALE_COUNT && strcmp(scale_name(kind), name) != 0) kind++;
    return kind;
}
