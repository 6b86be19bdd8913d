#include "parameters.h"

#include <countertop/base/number.h>
#include <countertop/base/regex.h>
#include <countertop/load/experiment.h>

/* The folders above the profiles may have numbers too, so the whole paths are tried last: after the parts
 * below those folders, and after the profiles' names, which have no extension. */
static bool capture_texts(const char *pattern, const ProfileArray *profiles, StringPool *strings,
                          const char **texts, Error *error)
{
    const size_t count = profiles->count;
    const size_t common = profiles_common_folder(profiles->items, count);
    Regex *regex = regex_new(pattern, REGEX_EXACT_CASE, error);
    bool done = regex != NULL;
    bool has_match = false;
    for (size_t turn = 0; done && !has_match && turn < 3; turn++) {
        for (size_t i = 0; i < count; i++) {
            const Profile *profile = profiles->items[i];
            texts[i] = strings_intern_text(
                strings, (const char *[]){profile->path + common, profile->name, profile->path}[turn]);
        }
        done = regex_capture_names(regex, strings, texts, count, error);
        for (size_t i = 0; i < count; i++) has_match |= texts[i] != NULL;
    }
    regex_delete(regex);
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
    Parameter own = {{name, .unit = UNIT_LABEL, .meaning = "from the profile's path, by --parameter"},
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

const char *parameters_setting(const Parameters *parameters, size_t profile, StringPool *strings)
{
    Text text = {0};
    for (size_t i = 0; i < parameters->count; i++) {
        const Value value = parameters->items[i].values[profile];
        text_printf(&text, "%s%s=", i > 0 ? " " : "", parameters->items[i].column.name);
        if (value.tag == VALUE_TEXT) text_add(&text, value.text);
        if (value_is_number(value)) text_printf(&text, "%.15g", value_to_real(value));
    }
    const char *setting = strings_intern(strings, text_span(&text));
    text_done(&text);
    return setting;
}

void parameters_done(Parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) free(parameters->items[i].values);
    free(parameters->items);
}
