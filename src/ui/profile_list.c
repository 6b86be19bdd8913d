#include "profile_list.h"

#include "explorer_state.h"
#include "navigation.h"

enum { CURSOR, MARGIN = 2, GAP = 2, HEADING_ROWS = 2, WIDEST_NAME_PERCENT = 55 };

/* The workspaces whose names hold the text. */
static IndexArray list_matches(const Explorer *explorer, const char *text)
{
    IndexArray matches = {0};
    for (uint32_t i = 0; i < explorer->workspaces.count; i++)
        if (span_contains(span_of(explorer->workspaces.items[i]->profile->name), text))
            ARRAY_PUSH(&matches, i);
    return matches;
}

/* Until the user moves it, the cursor is on the profile that is shown. Dialog.choices has its place plus 1.
 */
static size_t cursor_among(const Explorer *explorer, const IndexArray *matches)
{
    const size_t moved = explorer->prompt.dialog.choices[CURSOR];
    if (moved > 0) return MIN(moved, MAX(matches->count, 1)) - 1;
    for (size_t i = 0; i < matches->count; i++)
        if (matches->items[i] == explorer->current) return i;
    return 0;
}

static size_t visible_rows(const Explorer *explorer)
{
    return (size_t)MAX(explorer->layout.body.height - HEADING_ROWS, 1);
}

static bool press(Explorer *explorer, Key key)
{
    static const struct {
        Key key;
        Motion motion;
    } motions[] = {{PRESS_DOWN, MOVE_DOWN},
                   {CONTROL('n'), MOVE_DOWN},
                   {PRESS_TAB, MOVE_DOWN},
                   {PRESS_UP, MOVE_UP},
                   {CONTROL('p'), MOVE_UP},
                   {PRESS_BACK_TAB, MOVE_UP},
                   {PRESS_PAGE_DOWN, MOVE_PAGE_DOWN},
                   {PRESS_PAGE_UP, MOVE_PAGE_UP}};
    size_t *choice = &explorer->prompt.dialog.choices[CURSOR];
    for (size_t i = 0; i < COUNT_OF(motions); i++) {
        if (motions[i].key != key) continue;
        const IndexArray matches = list_matches(explorer, text_string(&explorer->prompt.editor.text));
        size_t cursor = cursor_among(explorer, &matches);
        move_vertically(&cursor, matches.count, visible_rows(explorer), motions[i].motion);
        *choice = cursor + 1;
        free(matches.items);
        return true;
    }
    if (key != PRESS_ENTER) *choice = 0;
    return false;
}

static bool answer(Explorer *explorer, const char *text, Error *error)
{
    const IndexArray matches = list_matches(explorer, text);
    if (matches.count > 0) show_profile(explorer, matches.items[cursor_among(explorer, &matches)]);
    explorer->prompt.dialog.choices[CURSOR] = 0;
    free(matches.items);
    return matches.count > 0 || error_usage(error, "no profile's name has '%s'", text);
}

/* A fact that does not fit is left out whole. */
static void write_fact(Pen *pen, Ink ink, const char *fact, int start)
{
    if (fact && text_width(fact) + (pen->x > start ? text_width(" · ") : 0) <= pen->end - pen->x)
        pen_printf(pen, ink, "%s%s", pen->x > start ? " · " : "", fact);
}

static void write_contents(const Profile *profile, Ink ink, Pen pen)
{
    const int start = pen.x;
    size_t counters = 0;
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const Table *table = profile->tables[subject];
        if (!table) continue;
        const SubjectWords *words = subject_words(subject);
        write_fact(&pen, ink, label_plural(table->row_count, words->one, words->many).text, start);
        counters += table_count_counters(table);
    }
    if (counters > 0) write_fact(&pen, ink, label_plural(counters, "counter", "counters").text, start);
    write_fact(&pen, ink, profile->machine.model, start);
    write_fact(&pen, ink, profile->merged, start);
}

static void draw_row(const Explorer *explorer, size_t index, Canvas canvas, int name_width, bool has_cursor)
{
    const Profile *profile = explorer->workspaces.items[index]->profile;
    if (has_cursor) canvas_fill(canvas, 0, 0, canvas.area.width, (Glyph){' ', INK_CURSOR});
    if (index == explorer->current)
        canvas_put(canvas, 0, 0, (Glyph){U'•', has_cursor ? INK_CURSOR : INK_ACCENT});
    Pen pen = pen_within(canvas, MARGIN, 0, name_width);
    pen_write(&pen, has_cursor ? INK_CURSOR : INK_TEXT, profile->name);
    pen = pen_within(canvas, MARGIN + name_width + GAP, 0, canvas.area.width - MARGIN - name_width - GAP - 1);
    write_contents(profile, has_cursor ? INK_CURSOR : INK_FAINT, pen);
}

static void draw(const Explorer *explorer, Grid *grid)
{
    Rect area = explorer->layout.body;
    const Canvas canvas = {grid, area};
    for (int y = 0; y < area.height; y++) canvas_fill(canvas, 0, y, area.width, (Glyph){' '});
    const IndexArray matches = list_matches(explorer, text_string(&explorer->prompt.editor.text));
    Pen pen = draw_title_rule(canvas, "Profiles", true);
    if (matches.count < explorer->workspaces.count)
        pen_printf(&pen, INK_FAINT, "%s of ", label_count(matches.count).text);
    pen_printf(&pen, INK_FAINT, "%s ", label_count(explorer->workspaces.count).text);

    int name_width = text_width("profile");
    for (size_t i = 0; i < matches.count; i++)
        name_width = MAX(name_width, text_width(explorer->workspaces.items[matches.items[i]]->profile->name));
    name_width = MIN(name_width, area.width * WIDEST_NAME_PERCENT / 100);
    pen = pen_at(canvas, MARGIN, 1);
    pen_printf(&pen, INK_HEADING, "%-*s%s", name_width + GAP, "profile", "holds");
    rect_take_top(&area, HEADING_ROWS);
    const size_t cursor = cursor_among(explorer, &matches);
    const size_t top = cursor - cursor % visible_rows(explorer);
    for (size_t i = top; i < matches.count && area.height > 0; i++)
        draw_row(explorer, matches.items[i], (Canvas){grid, rect_take_top(&area, 1)}, name_width,
                 i == cursor);
    free(matches.items);
    prompt_draw(&explorer->prompt, (Canvas){grid, explorer->layout.status},
                (Canvas){grid, explorer->layout.hints});
}

const Question profile_list_question = {
    "profile", "Up and Down choose, Enter opens, and typing narrows the list by name.", .answer = answer,
    .press = press, .draw = draw};
