#include "themes.h"

#include "commands.h"
#include "explorer_state.h"
#include "user_files.h"

#include <countertop/io/format.h>
#include <countertop/load/recognition.h>

#include <unistd.h>

#define EXTENSION ".theme"
#define DEFAULT_NAME "default"

static void add_name(const Explorer *explorer, const char *file, NameArray *names)
{
    const size_t length = strlen(file) - MIN(strlen(EXTENSION), strlen(file));
    if (file[0] == '.' || strcmp(file + length, EXTENSION) != 0) return;
    const char *name = explorer_intern(explorer, (Span){file, length});
    if (!names_have(names, name)) ARRAY_PUSH(names, name);
}

static int compare_names(const void *a, const void *b)
{
    return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

/* The default comes first. */
static void list_themes(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    add_name(explorer, DEFAULT_NAME EXTENSION, names);
    const size_t first = names->count;
    for (size_t i = 0; built_in_themes[i]; i += 2) add_name(explorer, built_in_themes[i], names);
    const char *path = configuration_path(explorer->setup.engine->strings, "themes");
    NameArray own = {0};
    user_files_list(explorer->setup.engine->strings, path, EXTENSION, &own);
    for (size_t i = 0; i < own.count; i++)
        if (!names_have(names, own.items[i])) ARRAY_PUSH(names, own.items[i]);
    free(own.items);
    qsort(names->items + first, names->count - first, sizeof *names->items, compare_names);
}

/* A theme may only set colours and keys, since `next-theme` applies every file in a folder unasked. */
static bool run_line(Explorer *explorer, Span line, Error *error)
{
    Span word;
    if (!span_next_word(&line, &word) || word.bytes[0] == '#') return true;
    if (span_is(word, "color")) return theme_set(&explorer->theme, line, error);
    if (span_is(word, "bind")) return bind_question.answer(explorer, explorer_intern(explorer, line), error);
    if (!span_is(word, "version"))
        return error_usage(error, "a theme has color, bind and version, not '%.*s'", (int)word.length,
                           word.bytes);
    return span_is(span_trim(line), "1") || error_usage(error, "this program reads themes of version 1 only");
}

static bool run_lines(Explorer *explorer, const char *file, Span text, Error *error)
{
    Span line;
    Error cause = {0};
    for (uint64_t number = 1; span_next_line(&text, &line); number++)
        if (!run_line(explorer, line, &cause)) return error_input(error, file, number, "%s", cause.message);
    return true;
}

static bool apply_text(Explorer *explorer, const char *file, Span text, Error *error)
{
    const Theme theme = explorer->theme;
    Keymap keys = explorer->keymap;
    keys.items = memory_copy(keys.items, keys.count, sizeof *keys.items);
    keys.capacity = keys.count;
    const bool done = run_lines(explorer, DEFAULT_NAME EXTENSION, span_of(built_in_theme), error) &&
                      run_lines(explorer, file, text, error);
    free(done ? keys.items : explorer->keymap.items);
    if (done) return true;
    explorer->theme = theme;
    explorer->keymap = keys;
    return false;
}

static bool apply_file(Explorer *explorer, const char *path, Error *error)
{
    Task task = engine_task(explorer->setup.engine, NULL);
    Input input = {.engine = explorer->setup.engine};
    Text text = {0};
    const bool done = input_open(&input, &task, path) && input_read_all(&input, &task, &text) &&
                      apply_text(explorer, path, text_span(&text), &task.error);
    if (!done) *error = task.error;
    input_close(&input);
    text_done(&text);
    return done;
}

static bool refuse_unknown(const Explorer *explorer, const char *name, Error *error)
{
    NameArray names = {0};
    list_themes(explorer, "", &names);
    Text list = {0};
    for (size_t i = 0; i < names.count; i++) text_printf(&list, "%s%s", i > 0 ? ", " : "", names.items[i]);
    error_usage(error, "there is no theme '%s': choose %s, or name a file", name, text_string(&list));
    text_done(&list);
    free(names.items);
    return false;
}

/* A theme in the user's folder wins over a built-in theme of the same name. */
static bool apply_named(Explorer *explorer, const char *name, Error *error)
{
    if (strchr(name, '/') || span_ends_with(span_of(name), EXTENSION))
        return apply_file(explorer, name, error);
    StringPool *strings = explorer->setup.engine->strings;
    const char *file = strings_printf(strings, "%s" EXTENSION, name);
    const char *folder = configuration_path(strings, "themes");
    const char *own = folder ? strings_printf(strings, "%s/%s", folder, file) : NULL;
    if (own && access(own, F_OK) == 0) return apply_file(explorer, own, error);
    for (size_t i = 0; built_in_themes[i]; i += 2)
        if (strcmp(built_in_themes[i], file) == 0)
            return apply_text(explorer, file, span_of(built_in_themes[i + 1]), error);
    return access(name, F_OK) == 0 ? apply_file(explorer, name, error)
                                   : refuse_unknown(explorer, name, error);
}

bool explorer_choose_theme(Explorer *explorer, const char *name, Error *error)
{
    if (!apply_named(explorer, name, error)) return false;
    explorer->theme_name = explorer_intern(explorer, span_of(name));
    return true;
}

void act_next_theme(Explorer *explorer, int unused)
{
    (void)unused;
    NameArray names = {0};
    list_themes(explorer, "", &names);
    size_t place = 0;
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i] == explorer->theme_name) place = i;
    place = place + 1 < names.count ? place + 1 : 0;
    explorer->theme_name = names.items[place]; /* even if it fails, so that the next press goes past it */
    Error error = {0};
    if (apply_named(explorer, explorer->theme_name, &error))
        explorer_say(explorer, INK_TEXT, "Theme %zu of %zu: %s", place + 1, names.count,
                     explorer->theme_name);
    else
        explorer_say(explorer, INK_ERROR, "%s", error.message);
    free(names.items);
}

static bool answer_theme(Explorer *explorer, const char *text, Error *error)
{
    const char *name = explorer_intern(explorer, span_trim(span_of(text)));
    return !name[0] || explorer_choose_theme(explorer, name, error);
}

const Question theme_question = {"theme", "A theme's name, such as light, or a file. Tab completes.",
                                 .candidates = list_themes, .answer = answer_theme, .runs_first = true};
