#include "scripts.h"

#include <countertop/base/memory.h>

#include <ctype.h>

static bool begins(Span line, const char *start)
{
    return line.length >= strlen(start) && memcmp(line.bytes, start, strlen(start)) == 0;
}

/* Only the first statement is tested, since a job's log may quote code in its errors. */
static bool opens_code(Span line)
{
    static const char *const openings[] = {"#!",       "/*",   "#include",  "#pragma ",
                                           "#define ", "#if ", "#ifdef ",   "#ifndef ",
                                           "\"\"\"",   "'''",  "<!DOCTYPE", "<html"};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (begins(line, openings[i])) return true;
    Span words[3] = {0};
    size_t count = 0;
    while (count < COUNT_OF(words) && span_next_word(&line, &words[count])) count++;
    if (span_equals(words[0], span_of("from"))) return count == 3 && span_is(words[2], "import");
    return span_equals(words[0], span_of("import")) &&
           (count == 2 || (count == 3 && (span_is(words[2], "as") || span_ends_with(words[1], ","))));
}

/* A program may print a fence too, so it counts only under Markdown's title. */
static bool is_markdown_with_code(Span head)
{
    if (!begins(head, "# ")) return false;
    for (Span line; span_next_line(&head, &line);)
        if (begins(line, "```")) return true;
    return false;
}

bool is_code_or_prose(Span head)
{
    Span rest = head;
    for (Span line; span_next_line(&rest, &line);) {
        if (opens_code(line)) return true;
        if (span_trim(line).length > 0 && !begins(line, "#") && !begins(line, "//")) break;
    }
    return is_markdown_with_code(head);
}

static bool names_shell(Span line)
{
    if (!begins(line, "#!")) return false;
    line = span_after(line, strlen("#!"));
    for (Span word; span_next_word(&line, &word);)
        for (Span part; span_next_part(&word, '/', &part);)
            if (span_is_among(part, "sh bash dash ksh zsh csh tcsh")) return true;
    return false;
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* The END of <<END, <<-END or << 'END'; empty if the line starts no here-document. */
static Span document_end(Span line)
{
    if (begins(span_trim(line), "#")) return (Span){0};
    for (size_t i = 1; i + 2 < line.length; i++) {
        if (line.bytes[i - 1] == '<' || !begins(span_after(line, i), "<<")) continue;
        size_t first = i + 2;
        while (first < line.length && strchr("- '\"\\", line.bytes[first])) first++;
        size_t end = first;
        while (end < line.length && is_in_word(line.bytes[end])) end++;
        if (end > first) return (Span){line.bytes + first, end - first};
    }
    return (Span){0};
}

Span after_shell_quotations(Span head)
{
    Span line;
    if (!span_next_line(&head, &line) || !names_shell(line)) return span_of("");
    Span after = head;
    while (span_next_line(&head, &line)) {
        const Span end = document_end(line);
        /* Without its end it is a shift, or something that a program printed. */
        for (Span rest = head; end.length > 0 && span_next_line(&rest, &line);) {
            if (!span_equals(span_trim(line), end)) continue;
            after = head = rest;
            break;
        }
    }
    return after;
}
