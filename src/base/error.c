#include <countertop/base/error.h>

#include <countertop/base/memory.h>
#include <countertop/base/utf8.h>

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void start(Error *error, ErrorKind kind, size_t column)
{
    error->kind = kind;
    error->column = column;
    error->file = NULL;
    error->line = 0;
    error->cause_start = 0;
    error->message[0] = '\0';
}

/* Appends to the message. Control characters from a file or a name would break the one line, or
 * command the terminal, in UTF-8 or in Latin-1. */
__attribute__((format(printf, 2, 0))) static void append(Error *error, const char *format, va_list arguments)
{
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    for (Span rest = span_of(error->message); rest.length > 0;) {
        char *place = error->message + (rest.bytes - error->message);
        const uint32_t decoded = utf8_next(&rest);
        const Span bytes = span_between(place, rest.bytes);
        const uint32_t character = bytes.length == 1 ? (unsigned char)*place : decoded;
        if (character_printable(character) != character)
            memset(place, character < 0x80 ? ' ' : '?', bytes.length);
    }
}

bool error_usage(Error *error, const char *format, ...)
{
    start(error, ERROR_USAGE, 0);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_at_column(Error *error, size_t column, const char *format, ...)
{
    start(error, ERROR_USAGE, column);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_input(Error *error, const char *file, uint64_t line, const char *format, ...)
{
    start(error, ERROR_INPUT, 0);
    if (file && line > 0)
        snprintf(error->message, sizeof error->message, "%.700s:%" PRIu64 ": ", file, line);
    else if (file)
        snprintf(error->message, sizeof error->message, "%.700s: ", file);
    error->file = file;
    error->line = line;
    error->cause_start = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_system(Error *error, const char *file, const char *attempt)
{
    memory_check_errno();
    char cause[128];
    return error_input(error, file, 0, "cannot %s: %s", attempt, strerror_r(errno, cause, sizeof cause));
}

bool error_cancelled(Error *error)
{
    error_usage(error, "cancelled");
    error->kind = ERROR_CANCELLED;
    return false;
}

bool error_quote(Error *error, const char *what, const char *text)
{
    if (error->kind != ERROR_USAGE) return false;
    const Error cause = *error;
    if (cause.column == 0) return error_usage(error, "%s '%.200s': %s", what, text, cause.message);
    return error_usage(error, "%s '%.200s', column %zu: %s", what, text, cause.column, cause.message);
}
