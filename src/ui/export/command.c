#include <countertop/ui/command.h>

#include <countertop/base/shell.h>
#include <countertop/query/options.h>

/* Appends nothing for NULL. */
static void append_option(Text *command, const char *name, const char *value)
{
    if (!value) return;
    text_printf(command, " --%s", name);
    shell_add_word(command, value);
}

static void append_query(Text *command, const Query *query, StringPool *strings)
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++) {
        const OptionHelp *help = &query_options[id].help;
        for (size_t i = 0; i < query_value_count(query, id); i++) {
            text_printf(command, " --%s", help->name);
            if (help->argument) shell_add_word(command, query_value(query, id, i, strings));
        }
    }
}

void command_append(Text *command, const CommandInputs *inputs, const Query *query, StringPool *strings)
{
    const ReadOptions *reading = inputs->reading;
    text_add(command, "countertop");
    for (size_t i = 0; i < inputs->path_count; i++) {
        const char *path = inputs->paths[i];
        const bool looks_like_option = path[0] == '-' && path[1] != '\0';
        shell_add_word(command, looks_like_option ? strings_printf(strings, "./%s", path) : path);
    }
    append_option(command, "join", reading->join_pattern);
    append_option(command, "split", reading->split_pattern);
    append_option(command, "ranks", reading->ranks_pattern);
    if (reading->stacks && !reading->parameters) text_add(command, " --stack");
    Span parameters = span_of(reading->parameters ? reading->parameters : "");
    for (Span line; span_next_line(&parameters, &line);)
        append_option(command, "parameter", strings_intern(strings, line));
    append_option(command, "events", reading->events_path);
    append_option(command, "name-values", reading->value_names);
    append_option(command, "profile", inputs->profile);
    append_query(command, query, strings);
    append_option(command, "baseline", inputs->baseline);
    append_option(command, "format", inputs->format);
}
