#include "history.h"

#include "config/user_files.h"
#include "explorer_state.h"

#define HEADING "countertop-history 1"

enum { MOST_ENTRIES = 500, LONGEST_ANSWER = 4096 };

/* Reads the lines after the heading. Returns false for a file that must not be replaced, such as a later
 * version's. */
static bool read_entries(const char *path, Text *text, Span *entries)
{
    if (user_file_exists(path) && !user_file_read(path, text, &(Error){0})) return false;
    *entries = text_span(text);
    Span heading;
    return !span_next_line(entries, &heading) || span_is(heading, HEADING);
}

static const char *history_path(const Explorer *explorer)
{
    return explorer->keeps_history ? state_path(explorer->setup.engine->strings, "history") : NULL;
}

void history_load(Explorer *explorer)
{
    const char *path = history_path(explorer);
    Text text = {0};
    Span entries;
    const bool is_ours = path && read_entries(path, &text, &entries);
    for (Span line; is_ours && span_next_line(&entries, &line);) {
        Span name;
        const Action *action = span_next_part(&line, '\t', &name) ? action_named(name) : NULL;
        if (action && action->question && line.length > 0)
            ARRAY_PUSH(&explorer->prompt.history,
                       (HistoryEntry){action->question,
                                      strings_intern_repaired(explorer->setup.engine->strings, line)});
    }
    text_done(&text);
}

/* Appends as many of the latest entries as leave room for `newest`, but no duplicate of it. */
static void append_kept(Text *text, Span entries, Span newest)
{
    ARRAY(Span) lines = {0};
    for (Span line; span_next_line(&entries, &line);)
        if (!span_equals(line, newest)) ARRAY_PUSH(&lines, line);
    for (size_t i = lines.count - MIN(lines.count, MOST_ENTRIES - 1); i < lines.count; i++)
        text_printf(text, "%.*s\n", (int)lines.items[i].length, lines.items[i].bytes);
    free(lines.items);
}

/* The file is read again and then replaced in one step, so other instances of the program need no lock. */
void history_store(const Explorer *explorer, HistoryEntry entry)
{
    const char *path = history_path(explorer);
    size_t index = 0;
    while (action_at(index) && action_at(index)->question != entry.question) index++;
    if (!path || !action_at(index) || strlen(entry.text) > LONGEST_ANSWER || strpbrk(entry.text, "\r\n"))
        return;
    Text before = {0};
    Text after = {0};
    Span entries;
    if (read_entries(path, &before, &entries)) {
        const char *line =
            strings_printf(explorer->setup.engine->strings, "%s\t%s", action_at(index)->name, entry.text);
        text_add(&after, HEADING "\n");
        append_kept(&after, entries, span_of(line));
        text_printf(&after, "%s\n", line);
        user_file_make_folders(path);
        user_file_replace(path, text_span(&after), &(Error){0});
    }
    text_done(&before);
    text_done(&after);
}
