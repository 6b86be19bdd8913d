#include "prompt.h"

#include "explorer_state.h"
#include "history.h"

#include <countertop/base/utf8.h>

void prompt_done(Prompt *prompt)
{
    text_done(&prompt->editor.text);
    free(prompt->history.items);
    free(prompt->matches.items);
}

static void attach(Prompt *prompt, const Panel *panel)
{
    prompt->panel = panel;
    if (panel) prompt->before = panel_choices(panel);
}

void prompt_open(Explorer *explorer, const Question *question)
{
    Prompt *prompt = &explorer->prompt;
    prompt->question = question;
    prompt->dialog = (Dialog){0};
    prompt->error.kind = ERROR_NONE;
    prompt->matches.count = 0;
    prompt->recalled = prompt->history.count;
    prompt->pager_filter_before = explorer->pager.filter;
    prompt->cursor_before =
        explorer_workspace(explorer) ? explorer_workspace(explorer)->cursor : (DispatchKey){0};
    explorer->overwrite_path = NULL;
    attach(prompt, explorer_panel(explorer));
    editor_set(&prompt->editor, "");
    if (question->initial) question->initial(explorer, &prompt->editor.text);
    prompt->editor.caret = prompt->editor.text.length;
    prompt->selected = !question->keeps_initial;
}

void prompt_update(Explorer *explorer)
{
    Prompt *prompt = &explorer->prompt;
    if (!prompt->question || prompt->panel == explorer_panel(explorer)) return;
    if (prompt->panel) prompt->question = NULL;
    attach(prompt, explorer_panel(explorer));
}

/* A view's error quotes the option at fault before the cause. In the explorer nobody typed that option, and
 * the quotation could fill the line, so only the cause is kept. */
static const char *without_option(const char *message)
{
    if (!span_starts_with(span_of(message), "--")) return message;
    const char *quote_end = strstr(message, "', column ");
    if (!quote_end) quote_end = strstr(message, "': ");
    const char *colon = quote_end ? strstr(quote_end, ": ") : NULL;
    return colon ? colon + 2 : message;
}

void prompt_or_say_error(Explorer *explorer, const Error *error)
{
    const char *cause = without_option(error->message);
    if (explorer->prompt.question) error_at_column(&explorer->prompt.error, error->column, "%s", cause);
    explorer_say(explorer, INK_ERROR, "%s", cause);
}

/* Each answer starts from the choices as they were, so that typing does not pile up filters. */
static bool answer(Explorer *explorer, const Question *question)
{
    Prompt *prompt = &explorer->prompt;
    Panel *panel = question->live ? explorer_panel(explorer) : NULL;
    const Query shown = panel ? panel_choices(panel) : prompt->before;
    if (panel) panel_choose(panel, &prompt->before);
    Error error = {0};
    const bool done =
        question->answer(explorer, explorer_intern(explorer, text_span(&prompt->editor.text)), &error);
    if (!done && panel) panel_choose(panel, &shown);
    if (done) error.kind = ERROR_NONE;
    prompt->error = error;
    return done;
}

static void accept(Explorer *explorer)
{
    Prompt *prompt = &explorer->prompt;
    const Question *question = prompt->question;
    const HistoryEntry entry = {question, explorer_intern(explorer, text_span(&prompt->editor.text))};
    const Query before = prompt->before;
    Workspace *workspace = explorer_workspace(explorer);
    Panel *panel = explorer_panel(explorer);
    const size_t undos = workspace ? workspace->undo.count : 0;
    prompt->question = NULL; /* a command may open another */
    if (!answer(explorer, question)) {
        prompt->question = question;
        return;
    }
    /* A command may have run an action that keeps its own undo record, or undo itself. */
    if (workspace && panel && panel == explorer_panel(explorer) && workspace->undo.count == undos)
        workspace_remember(workspace, panel, &before);
    if (entry.text[0]) {
        ARRAY_PUSH(&prompt->history, entry);
        history_store(explorer, entry);
    }
    prompt->recalled = prompt->history.count;
}

static void abandon(Explorer *explorer)
{
    Prompt *prompt = &explorer->prompt;
    Panel *panel = explorer_panel(explorer);
    if (prompt->question->live && panel) {
        panel_choose(panel, &prompt->before);
        explorer_workspace(explorer)->cursor = prompt->cursor_before;
        panel->followed.kernel = NULL;
    }
    Error never;
    pager_filter(&explorer->pager, explorer->setup.engine->strings, prompt->pager_filter_before, &never);
    prompt->question = NULL;
}

static bool recall(Explorer *explorer, bool earlier)
{
    Prompt *prompt = &explorer->prompt;
    const size_t count = prompt->history.count;
    if (prompt->recalled == count) prompt->draft = explorer_intern(explorer, text_span(&prompt->editor.text));
    for (size_t place = prompt->recalled; earlier ? place-- > 0 : place++ < count;) {
        if (place < count && prompt->history.items[place].question != prompt->question) continue;
        prompt->recalled = place;
        editor_set(&prompt->editor, place < count ? prompt->history.items[place].text : prompt->draft);
        return true;
    }
    return false;
}

/* Where the word to complete starts. A hyphen, or the signs of a path, are part of the word if some candidate
 * has them there, as zoom-in does. Otherwise they are operators. */
static size_t word_start(const LineEditor *editor, const NameArray *names)
{
    static const char *const signs[] = {"-./~", "-"};
    for (size_t kind = 0; kind < COUNT_OF(signs); kind++) {
        const size_t start = editor_word_start(editor, signs[kind]);
        const char *word = text_string(&editor->text) + start;
        for (size_t i = 0; i < names->count; i++)
            if (memmem(names->items[i], strlen(names->items[i]), word, editor->caret - start)) return start;
    }
    return editor_word_start(editor, "");
}

/* Names that start with the word come first, and then those that only contain it. */
static void find_matches(Explorer *explorer)
{
    Prompt *prompt = &explorer->prompt;
    const char *text = text_string(&prompt->editor.text);
    NameArray all = {0};
    if (prompt->question->candidates) prompt->question->candidates(explorer, text, &all);
    if (prompt->question->completes_all) prompt->editor.caret = prompt->editor.text.length;
    prompt->match_start = prompt->question->completes_all ? 0 : word_start(&prompt->editor, &all);
    const char *word = prompt->question->completes_all
                           ? ""
                           : explorer_intern(explorer, span_between(text + prompt->match_start,
                                                                    text + prompt->editor.caret));
    for (size_t i = 0; i < all.count; i++)
        if (span_starts_with(span_of(all.items[i]), word)) ARRAY_PUSH(&prompt->matches, all.items[i]);
    for (size_t i = 0; i < all.count; i++)
        if (!span_starts_with(span_of(all.items[i]), word) && span_contains(span_of(all.items[i]), word))
            ARRAY_PUSH(&prompt->matches, all.items[i]);
    free(all.items);
}

static bool complete(Explorer *explorer, bool forward)
{
    Prompt *prompt = &explorer->prompt;
    const bool begun = prompt->matches.count > 0;
    if (!begun) find_matches(explorer);
    const size_t count = prompt->matches.count;
    if (count == 0) return false;
    prompt->match = begun ? (prompt->match + (forward ? 1 : count - 1)) % count : forward ? 0 : count - 1;
    editor_replace(&prompt->editor, prompt->match_start, span_of(prompt->matches.items[prompt->match]));
    return true;
}

static bool edit(Explorer *explorer, Key key)
{
    Prompt *prompt = &explorer->prompt;
    if (prompt->selected && key >= ' ' && key != PRESS_BACKSPACE && key < PRESS_UP)
        editor_set(&prompt->editor, "");
    prompt->selected = false;
    if (key == PRESS_TAB || key == PRESS_BACK_TAB) return complete(explorer, key == PRESS_TAB);
    prompt->matches.count = 0;
    if (key == PRESS_UP || key == CONTROL('p')) return recall(explorer, true);
    if (key == PRESS_DOWN || key == CONTROL('n')) return recall(explorer, false);
    return editor_press(&prompt->editor, key);
}

void prompt_press(Explorer *explorer, Key key)
{
    Prompt *prompt = &explorer->prompt;
    if (prompt->question->press && prompt->question->press(explorer, key)) return;
    if (key == PRESS_ENTER) {
        prompt->selected = false;
        prompt->matches.count = 0;
        accept(explorer);
    } else if (key == PRESS_ESCAPE || key == CONTROL('g')) {
        abandon(explorer);
    } else if (edit(explorer, key)) {
        prompt->error.kind = ERROR_NONE;
        if (prompt->question->live) answer(explorer, prompt->question);
    }
}

static void draw_matches(const Prompt *prompt, Pen *pen)
{
    size_t first = prompt->match;
    for (int used = text_width(prompt->matches.items[first]) + 2; first > 0; first--) {
        used += text_width(prompt->matches.items[first - 1]) + 2;
        if (used > pen->end - pen->x) break;
    }
    for (size_t i = first; i < prompt->matches.count && pen->x < pen->end; i++, pen->x += 2)
        pen_write(pen, i == prompt->match ? INK_CURSOR : INK_FAINT, prompt->matches.items[i]);
}

void prompt_draw(const Prompt *prompt, Canvas above, Canvas line)
{
    Pen pen = pen_at(line, 1, 0);
    pen_printf(&pen, INK_KEY, "%s ", prompt->question->label);
    const Span text = text_span(&prompt->editor.text);
    const Span before =
        utf8_tail((Span){text.bytes, prompt->editor.caret}, (size_t)MAX(pen.end - pen.x - 2, 0));
    const int text_x = pen.x - (int)utf8_width(span_between(text.bytes, before.bytes));
    pen_span(&pen, prompt->selected ? INK_CURSOR : INK_TEXT, before);
    if (line.area.height > 0 && pen.x < line.area.width) {
        line.grid->caret_x = line.area.x + pen.x;
        line.grid->caret_y = line.area.y;
    }
    pen_span(&pen, INK_TEXT, span_between(text.bytes + prompt->editor.caret, text.bytes + text.length));

    pen = pen_at(above, 1, 0);
    if (prompt->error.kind != ERROR_NONE) {
        pen_write(&pen, INK_ERROR, prompt->error.message);
        const int x = text_x + (int)prompt->error.column - 1;
        if (prompt->error.column > 0 && line.area.height > 0 && x >= 0 && x < line.area.width) {
            const uint32_t character = grid_at(line.grid, line.area.x + x, line.area.y).character;
            if (character_width(character) == 1 && character != 0)
                canvas_put(line, x, 0, (Glyph){character, INK_ERROR, true});
        }
    } else if (prompt->matches.count > 1) {
        draw_matches(prompt, &pen);
    } else {
        pen_write(&pen, INK_FAINT, prompt->question->example);
    }
}
