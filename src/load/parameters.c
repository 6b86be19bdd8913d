#include "parameters.h"

#include <countertop/base/number.h>
#include <countertop/base/regex.h>

/* The folders above the profiles may have numbers too, so their names are tried before their whole paths. */
static bool capture_texts(const char *pattern, const ProfileArray *profiles, StringPool *strings,
                          const char **texts, Error *error)
{
    const size_t count = profiles->count;
    const char **paths = memory_new(count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        texts[i] = strings_intern_text(strings, profiles->items[i]->name);
        paths[i] = strings_intern_text(strings, profiles->items[i]->path);
    }
    Regex *regex = regex_new(pattern, REGEX_EXACT_CASE, error);
    const bool done = regex && regex_capture_names(regex, strings, texts, count, error) &&
                      regex_capture_names(regex, strings, paths, count, error);
    size_t named = 0;
    for (size_t i = 0; i < count; i++) named += texts[i] != NULL;
    if (named == 0) memcpy(texts, paths, count * sizeof *texts);
    regex_delete(regex);
    free(paths);
    return done;
}

static bool is_taken(const Parameters *parameters, const ProfileArray *profiles, const char *name)
{
    bool taken = name_is(name, COLUMN_PROFILE);
    for (size_t i = 0; i < parameters->count; i++)
        taken |= span_is(span_of(name), parameters->items[i].column.name);
    for (size_t i = 0; i < profiles->count; i++)
        for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
            taken |=
                profiles->items[i]->tables[subject] && table_find(profiles->items[i]->tables[subject], name);
    return taken;
}

static bool add_parameter(Parameters *parameters, const LoadRequest *request, const ProfileArray *profiles,
                          Span line, Error *error)
{
    StringPool *strings = request->engine->strings;
    const char *text = strings_intern(strings, line);
    const char *equals = strchr(text, '=');
    const char *name = strings_intern_repaired(strings, span_trim(span_between(text, equals)));
    if (is_taken(parameters, profiles, name))
        return error_usage(error, "--parameter '%s': there is a column %s already", text, name);
    const char **texts = memory_new(profiles->count, sizeof *texts);
    bool done = capture_texts(equals + 1, profiles, strings, texts, error) ||
                error_quote(error, "--parameter", equals + 1);
    Parameter own = {{name, .unit = UNIT_LABEL, .meaning = "from the profile's name, by --parameter"},
                     memory_zeroed(profiles->count, sizeof(Value))};
    size_t found = 0;
    for (size_t i = 0; done && i < profiles->count; i++) {
        if (!texts[i]) continue;
        found++;
        if (!number_parse(span_of(texts[i]), DECIMAL_POINT, &own.values[i]) ||
            !value_is_number(own.values[i]))
            own.column = (Column){name, .type = COLUMN_TEXT, .meaning = own.column.meaning};
    }
    for (size_t i = 0; done && i < profiles->count; i++) {
        if (own.column.type == COLUMN_TEXT) own.values[i] = value_text(texts[i]);
        if (!texts[i] && found > 0)
            notices_add(request->skipped, profiles->items[i]->path, 0,
                        "--parameter '%s' does not match it, so its %s is missing", text, name);
    }
    ARRAY_PUSH(parameters, own);
    free(texts);
    return done && (found > 0 || request->is_baseline ||
                    error_usage(error, "--parameter '%s' matches no profile's path, such as %s", text,
                                profiles->items[0]->path));
}

bool parameters_capture(Parameters *parameters, const LoadRequest *request, const ProfileArray *profiles,
                        Error *error)
{
    Span rest = span_of(request->options.parameters ? request->options.parameters : "");
    bool done = true;
    for (Span line; done && span_next_line(&rest, &line);)
        done = add_parameter(parameters, request, profiles, line, error);
    return done;
}

void parameters_done(Parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) free(parameters->items[i].values);
    free(parameters->items);
}
