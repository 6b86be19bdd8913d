#include "commands.h"

#include "explorer_state.h"
#include "profile_page.h"
#include "update.h"

static void ask(Explorer *explorer, const Question *question)
{
    const char *known = question->known_answer ? question->known_answer(explorer) : NULL;
    Error error;
    if (!known)
        prompt_open(explorer, question);
    else if (!question->answer(explorer, known, &error))
        explorer_say(explorer, INK_ERROR, "%s", error.message);
}

void run_action(Explorer *explorer, const Action *action)
{
    const Panel *before = explorer_panel(explorer);
    if (action->needs_rows || (before && !before->result && action->surfaces != ON_ANY))
        update_for_action(explorer);
    if (!(action->surfaces & explorer_surface(explorer))) {
        explorer_say(explorer, INK_FAINT, "%s has no use here", action->name);
        return;
    }
    const Panel *panel = explorer_panel(explorer);
    if (action->needs_rows && (!panel->result || panel_is_outdated(panel)))
        explorer_say(explorer, INK_FAINT, "The rows are not there yet");
    else if (action->question)
        ask(explorer, action->question);
    else
        action->run(explorer, action->argument);
}

static bool refuse_unknown(Span name, Error *error)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; action_at(i); i++) suggestion_offer(&suggestion, action_at(i)->name);
    if (!suggestion.best)
        return error_usage(error, "there is no command '%.*s'", (int)name.length, name.bytes);
    return error_usage(error, "there is no command '%.*s'; did you mean %s?", (int)name.length, name.bytes,
                       suggestion.best);
}

/* Runs "NAME [TEXT]". An action that needs text and gets none asks for it. */
static bool run_command(Explorer *explorer, Span line, Error *error)
{
    Span name;
    if (!span_next_word(&line, &name)) return true;
    const Action *action = action_named(span_is(name, "q") ? span_of("quit") : name);
    const Span argument = span_trim(line);
    if (!action) return refuse_unknown(name, error);
    if (!(action->surfaces & explorer_surface(explorer)))
        return error_usage(error, "%s has no use here", action->name);
    if (argument.length == 0) {
        run_action(explorer, action);
        return true;
    }
    if (!action->question) return error_usage(error, "%s takes nothing after it", action->name);
    return action->question->answer(explorer, explorer_intern(explorer, argument), error);
}

bool explorer_run_script(Explorer *explorer, const char *file, Span text, Error *error)
{
    Span line;
    for (uint64_t number = 1; span_next_line(&text, &line); number++) {
        Error cause = {0};
        if (!span_starts_with(span_trim(line), "#") && !run_command(explorer, line, &cause))
            return error_input(error, file, number, "%s", cause.message);
    }
    return true;
}

static void list_commands(const Explorer *explorer, const char *text, NameArray *names)
{
    Span rest = span_of(text);
    Span name = rest;
    const bool is_named =
        span_next_word(&rest, &name) && rest.bytes[0] != '\0'; /* a space has ended the name */
    const Action *action = is_named ? action_named(name) : NULL;
    const Question *question =
        action && (action->surfaces & explorer_surface(explorer)) ? action->question : NULL;
    if (question && question->candidates)
        question->candidates(
            explorer, question->completes_all ? rest.bytes + strspn(rest.bytes, " ") : rest.bytes, names);
    for (size_t i = 0; !is_named && action_at(i); i++)
        if (action_at(i)->surfaces & explorer_surface(explorer)) ARRAY_PUSH(names, action_at(i)->name);
}

static bool answer_command(Explorer *explorer, const char *text, Error *error)
{
    return run_command(explorer, span_of(text), error);
}

const Question command_question = {
    ":",           "An action by name, such as filter gemm or reload. Tab completes.",
    false,         NULL,
    list_commands, answer_command};

static bool answer_color(Explorer *explorer, const char *text, Error *error)
{
    return theme_set(&explorer->theme, span_of(text), error);
}

/* How many words come before the one that is being typed. */
static size_t finished_words(const char *text)
{
    size_t count = 0;
    for (; text[0] && text[1]; text++) count += text[0] != ' ' && text[1] == ' ';
    return count;
}

static void list_roles(const Explorer *explorer, const char *text, NameArray *names)
{
    Text name = {0};
    for (Ink ink = 0; finished_words(text) == 0 && ink < INK_COUNT; ink++) {
        text_clear(&name);
        ink_append_name(&name, ink);
        ARRAY_PUSH(names, explorer_intern(explorer, text_span(&name)));
    }
    text_done(&name);
}

const Question color_question = {"color", "ROLE COLOUR [on COLOUR] [bold], such as cursor black on yellow.",
                                 .candidates = list_roles, .answer = answer_color};

static bool answer_bind(Explorer *explorer, const char *text, Error *error)
{
    Span rest = span_of(text);
    Span name = rest;
    Key key = 0;
    if (!span_next_word(&rest, &name) || !key_parse(name, &key))
        return error_usage(error, "'%.*s' is not a key: write a character, or a name such as Enter or Ctrl-D",
                           (int)name.length, name.bytes);
    const Action *action = action_named(span_trim(rest));
    if (!action && !span_is(span_trim(rest), "none")) return refuse_unknown(span_trim(rest), error);
    keymap_bind(&explorer->keymap, key, action);
    return true;
}

static void list_actions(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)explorer;
    for (size_t i = 0; finished_words(text) == 1 && action_at(i); i++) ARRAY_PUSH(names, action_at(i)->name);
}

const Question bind_question = {"bind", "KEY ACTION, such as n down; the action none frees the key.",
                                .candidates = list_actions, .answer = answer_bind};

static void list_settings(const Explorer *explorer, const char *text, NameArray *names)
{
    if (finished_words(text) > 0) return;
    ARRAY_PUSH(names, "mouse");
    ARRAY_PUSH(names, "history");
    set_question.candidates(explorer, text, names);
}

/* Any name but mouse and history is a constant of the profile's machine. */
static bool answer_setting(Explorer *explorer, const char *text, Error *error)
{
    const Span line = span_trim(span_of(text));
    const Span name = {line.bytes, MIN(strcspn(line.bytes, " \t="), line.length)};
    Span value = span_trim(span_between(name.bytes + name.length, line.bytes + line.length));
    if (span_starts_with(value, "=")) value = span_trim((Span){value.bytes + 1, value.length - 1});
    bool *setting = span_is(name, "mouse")     ? &explorer->wants_mouse
                    : span_is(name, "history") ? &explorer->keeps_history
                                               : NULL;
    if (!setting)
        return explorer_panel(explorer)
                   ? set_question.answer(explorer, text, error)
                   : error_usage(error,
                                 "set takes mouse or history here; a machine's constant needs a profile");
    if (!span_is(value, "on") && !span_is(value, "off"))
        return error_usage(error, "%.*s is on or off", (int)name.length, name.bytes);
    *setting = span_is(value, "on");
    return true;
}

const Question setting_question = {
    "set", "mouse on, history off, or a constant of the machine, such as cu_count = 304.",
    .candidates = list_settings, .answer = answer_setting};
