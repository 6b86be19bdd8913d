#include "command.h"

#include <countertop/app/batch.h>

CommandOutcome command_run(Fixture *fixture, const char *const *arguments)
{
    /* Loading passes over these names, so a command may open the scratch folder. */
    const char *output = scratch_write(fixture, ".output.txt", "");
    const char *messages = scratch_path(fixture, ".messages");
    NameArray words = {0};
    ARRAY_PUSH(&words, "countertop");
    ARRAY_PUSH(&words, "--output");
    ARRAY_PUSH(&words, output);
    for (; *arguments; arguments++) ARRAY_PUSH(&words, *arguments);
    FILE *stream = fopen(messages, "we");
    assert_non_null(stream);
    Options options;
    Error error = {0};
    const bool done = options_parse(&options, (int)words.count, (char *const *)words.items, &error) &&
                      batch_run(&options, stream, &error);
    options_done(&options);
    fclose(stream);
    free(words.items);
    assert_int_equal(done, error.kind == ERROR_NONE);
    return (CommandOutcome){error.kind, strings_intern_text(fixture->engine->strings, error.message),
                            file_content(fixture, output), file_content(fixture, messages)};
}

const char *command_output(Fixture *fixture, const char *const *arguments)
{
    const CommandOutcome outcome = command_run(fixture, arguments);
    if (outcome.kind != ERROR_NONE) fail_msg("%s", outcome.error);
    return outcome.output;
}

const char *command_error(Fixture *fixture, ErrorKind kind, const char *const *arguments)
{
    const CommandOutcome outcome = command_run(fixture, arguments);
    if (outcome.kind != kind) fail_msg("error of kind %d, not %d: %s", outcome.kind, kind, outcome.error);
    assert_lacks(outcome.error, "\n");
    assert_string_equal(outcome.output, "");
    return outcome.error;
}

const char *command_help(Fixture *fixture, HelpKind kind)
{
    const char *path = scratch_path(fixture, ".help");
    FILE *stream = fopen(path, "we");
    assert_non_null(stream);
    options_print_help(kind, fixture->engine, stream);
    fclose(stream);
    return file_content(fixture, path);
}
