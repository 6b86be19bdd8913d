#include <countertop/ui/config/configuration.h>

#include "choices.h"
#include "user_files.h"

#include <countertop/formula/catalog.h>
#include <countertop/view/view.h>

#define CATALOG_EXTENSION ".txt"

/* The file's text. After a failure it adds a fault and returns NULL. */
static const char *read_file(const Configuration *configuration, StringPool *strings, const char *path)
{
    Text text = {0};
    Error error = {0};
    const char *content =
        user_file_read(path, &text, &error) ? strings_intern(strings, text_span(&text)) : NULL;
    if (!content) notices_add(configuration->faults, path, 0, "%s", error.message);
    text_done(&text);
    return content;
}

static void read_catalog_files(const Configuration *configuration, const Engine *engine, const char *name,
                               void (*add)(const Engine *, const CatalogFile *, size_t, Notices *))
{
    const char *folder = configuration_path(engine->strings, name);
    NameArray names = {0};
    user_files_list(engine->strings, folder, CATALOG_EXTENSION, &names);
    ARRAY(CatalogFile) files = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = strings_printf(engine->strings, "%s/%s" CATALOG_EXTENSION, folder, names.items[i]);
        const char *text = read_file(configuration, engine->strings, path);
        if (text) ARRAY_PUSH(&files, (CatalogFile){path, text});
    }
    add(engine, files.items, files.count, configuration->faults);
    free(files.items);
    free(names.items);
}

static bool name_derived(const Configuration *configuration, StringPool *strings, ConfigurationLine *line,
                         Error *error)
{
    Definition definition;
    if (!definition_parse(strings, line->argument, &definition, error)) return false;
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const char *earlier = configuration->lines.items[i].derived_name;
        if (earlier && span_is(span_of(earlier), definition.name))
            return error_usage(error, "an earlier line derives %s already", definition.name);
    }
    line->derived_name = definition.name;
    return true;
}

static bool add_line(Configuration *configuration, StringPool *strings, uint64_t number, Span command,
                     Span argument, Error *error)
{
    static const char *const commands[] = {"set", "bind", "color", "theme", "derive"};
    ConfigurationLine line = {number, NULL, strings_intern_repaired(strings, argument)};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (span_is(command, commands[i])) line.command = commands[i];
    if (!line.command)
        return error_usage(error, "a line starts with set, bind, color, theme or derive, not '%s'",
                           strings_intern_repaired(strings, command));
    if (argument.length == 0) return error_usage(error, "%s needs something after it", line.command);
    if (span_is(command, "derive") && !name_derived(configuration, strings, &line, error)) return false;
    ARRAY_PUSH(&configuration->lines, line);
    return true;
}

void configuration_read(Configuration *configuration, const Engine *engine)
{
    StringPool *strings = engine->strings;
    *configuration = (Configuration){configuration_path(strings, "config"), .faults = notices_new(strings)};
    read_catalog_files(configuration, engine, "machines", engine_add_machines);
    read_catalog_files(configuration, engine, "metrics", engine_add_metrics);
    const char *text =
        user_file_exists(configuration->path) ? read_file(configuration, strings, configuration->path) : NULL;
    Span rest = span_of(text ? text : "");
    Span line;
    for (uint64_t number = 1; span_next_line(&rest, &line); number++) {
        Span command;
        Error error = {0};
        if (!span_next_word(&line, &command) || command.bytes[0] == '#') continue;
        if (!add_line(configuration, strings, number, command, span_trim(line), &error))
            notices_add(configuration->faults, configuration->path, number, "%s", error.message);
    }
}

void configuration_done(Configuration *configuration)
{
    free(configuration->lines.items);
    notices_release(configuration->faults);
    *configuration = (Configuration){0};
}

/* `text` may be NULL. A word between double quotes is a string, so it does not count. */
static bool has_word(const char *text, const char *word)
{
    bool quoted = false;
    while (text && *text) {
        const char *start = text;
        while (is_word(*text)) text++;
        if (!quoted && span_is(span_between(start, text), word)) return true;
        if (text == start) quoted ^= *text++ == '"';
    }
    return false;
}

static bool defines(const Query *query, const char *name)
{
    for (size_t i = 0; i < query->criteria.derived.count; i++)
        if (span_is(assigned_name(query->criteria.derived.items[i]), name)) return true;
    return false;
}

static bool query_names(const Query *query, const char *name)
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        for (size_t i = 0; syntax_names_columns(query_options[id].syntax) && i < query_value_count(query, id);
             i++)
            if (has_word(query_text(query, id, i), name)) return true;
    return false;
}

bool configuration_is_named(const Configuration *configuration, const Query *query)
{
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const char *name = configuration->lines.items[i].derived_name;
        if (name && !defines(query, name) && query_names(query, name)) return true;
    }
    return false;
}

/* Returns a flag for each line, which the caller frees. A derived column may use those on earlier lines, so
 * the lines are visited backwards. */
static bool *choose_lines(const Configuration *configuration, Wanted wanted, const Query *query)
{
    const size_t count = configuration->lines.count;
    bool *chosen = memory_zeroed(count, sizeof *chosen);
    for (size_t i = count; i-- > 0;) {
        const char *name = configuration->lines.items[i].derived_name;
        if (!name || defines(query, name)) continue;
        chosen[i] = wanted == WANTED_ALL || query_names(query, name);
        for (size_t later = i + 1; later < count; later++)
            chosen[i] |= chosen[later] && has_word(configuration->lines.items[later].argument, name);
    }
    return chosen;
}

void configuration_derive(const Configuration *configuration, Wanted wanted, const Engine *engine,
                          Profile *profile, Query *query, Notices *faults)
{
    bool *chosen = choose_lines(configuration, wanted, query);
    /* The query's own formulas may need the configuration's columns, so each column is first tried without
     * those formulas, and only then with them. */
    Query alone = {query->view, .limit = SIZE_MAX};
    alone.criteria.machine = query->criteria.machine;
    alone.criteria.constants = query->criteria.constants;
    for (size_t i = 0; i < configuration->lines.count; i++) {
        if (!chosen[i]) continue;
        const ConfigurationLine *line = &configuration->lines.items[i];
        Query trial = alone;
        Query joined = alone;
        joined.criteria.derived = query->criteria.derived;
        const char *faulty = NULL;
        Error error = {0};
        const bool has_room = text_list_add(&joined.criteria.derived, line->argument, &error) &&
                              text_list_add(&trial.criteria.derived, line->argument, &error);
        if (has_room && view_check(engine, profile, &trial, &faulty, &error)) {
            alone = trial;
        } else if (!has_room || !view_check(engine, profile, &joined, &faulty, &(Error){0})) {
            notices_add(faults, configuration->path, line->number, "left out %s: %s (in %s)",
                        line->derived_name, error.message, profile->name);
            continue;
        }
        query->criteria.derived = joined.criteria.derived;
    }
    free(chosen);
}
