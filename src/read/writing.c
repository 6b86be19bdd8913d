#include "writing.h"

#include <countertop/base/memory.h>

static bool begins(Span line, const char *start)
{
    return line.length >= strlen(start) && memcmp(line.bytes, start, strlen(start)) == 0;
}

/* Only the first statement is asked, since a job's log may quote code in its errors. */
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
           (count == 2 || (count == 3 && span_is(words[2], "as")));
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
