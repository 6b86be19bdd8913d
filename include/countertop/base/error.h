/* Errors travel in a struct that the caller owns. Functions that take one return false or NULL on failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum ErrorKind {
    ERROR_NONE,
    ERROR_INPUT,      /* a file could not be read or written */
    ERROR_USAGE,      /* the user asked for something that makes no sense */
    ERROR_REGRESSION, /* all went well, but a kernel is slower than --fail-over allows */
    ERROR_CANCELLED,  /* nobody waits for the result any more */
} ErrorKind;

enum { ERROR_TEXT_SIZE = 1024 };

typedef struct Error {
    ErrorKind kind;
    size_t column;    /* from 1, in the regex or formula at fault; 0 for none */
    const char *file; /* these two are as error_input was given them */
    uint64_t line;
    size_t cause_start;            /* in the message, after those */
    char message[ERROR_TEXT_SIZE]; /* one line, led by "file:line: " where there is one */
} Error;

/* The message without its file and line. */
static inline const char *error_cause(const Error *error)
{
    return error->message + error->cause_start;
}

/* Each of these fills the error and returns false, so that a failing path is one statement. */
bool error_usage(Error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_at_column(Error *error, size_t column, const char *format, ...) PRINTF_LIKE(3);
/* `file` may be NULL, and `line` 0, where there is none. */
bool error_input(Error *error, const char *file, uint64_t line, const char *format, ...) PRINTF_LIKE(4);
/* Takes its cause from errno. */
bool error_system(Error *error, const char *file, const char *attempt);
bool error_cancelled(Error *error);

/* Names the text that an error's column counts in, for a reader who does not see it at a prompt. */
bool error_quote(Error *error, const char *what, const char *text);
