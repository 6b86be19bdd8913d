/* Runs a command line in batch mode, in this process. */
#pragma once

#include "support/support.h"

#include <countertop/app/options.h>

/* Its strings live as long as the fixture. */
typedef struct CommandOutcome {
    ErrorKind kind;
    const char *error;
    const char *output;   /* empty if the command names its own --output */
    const char *messages; /* what would go to standard error */
} CommandOutcome;

/* `arguments` ends in NULL. */
CommandOutcome command_run(Fixture *fixture, const char *const *arguments);
/* The test fails if the command does. */
const char *command_output(Fixture *fixture, const char *const *arguments);
/* The message of a command that must fail with that kind of error, and write nothing. */
const char *command_error(Fixture *fixture, ErrorKind kind, const char *const *arguments);

#define COMMAND(fixture, ...) command_run(fixture, (const char *[]){__VA_ARGS__, NULL})
#define COMMAND_OUTPUT(fixture, ...) command_output(fixture, (const char *[]){__VA_ARGS__, NULL})
#define COMMAND_CSV(fixture, ...) COMMAND_OUTPUT(fixture, "--format=csv", __VA_ARGS__)
#define COMMAND_ERROR(fixture, kind, ...) command_error(fixture, kind, (const char *[]){__VA_ARGS__, NULL})

/* What --help prints. */
const char *command_help(Fixture *fixture, HelpKind kind);
