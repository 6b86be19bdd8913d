#include "copying.h"

#include "command_line.h"
#include "explorer_state.h"
#include "export_job.h"
#include "panel.h"

#include <countertop/base/utf8.h>

static bool shows_rows(const Explorer *explorer)
{
    return explorer_panel(explorer) && !explorer->pager.title;
}

static bool shows_page(const Explorer *explorer)
{
    return explorer->pager.title != NULL;
}

static bool shows_row(const Explorer *explorer)
{
    return shows_view(explorer) && !explorer->pager.shows_notices;
}

static bool shows_list(const Explorer *explorer)
{
    return shows_rows(explorer) || explorer->pager.shows_notices;
}

static bool shows_marks(const Explorer *explorer)
{
    return shows_rows(explorer) && explorer_panel(explorer)->marks.count > 0;
}

static bool read_cursor(const Panel *panel, Value *value, Error *error)
{
    if (!panel->result || panel_is_waiting(panel)) return error_usage(error, "the rows are not there yet");
    return panel_cell(panel, value) || error_usage(error, "the cursor is on no row");
}

static const char *cell_name(const Explorer *explorer, const char *usual)
{
    const char *own = explorer_panel(explorer)->class->cell_name;
    return own ? own : usual;
}

static bool copy_cell(Explorer *explorer, Error *error)
{
    enum { LONGEST_QUOTED = 40 };
    Value value = value_missing();
    if (!read_cursor(explorer_panel(explorer), &value, error)) return false;
    if (value.tag == VALUE_MISSING) return error_usage(error, "the cell has no value");
    Text exact = {0};
    Text line = {0};
    value_append_exact(&exact, value);
    utf8_append_printable(&line, text_span(&exact));
    explorer_copy(explorer, text_span(&line),
                  line.length <= LONGEST_QUOTED ? text_string(&line) : cell_name(explorer, "the cell"));
    text_done(&exact);
    text_done(&line);
    return true;
}

static bool copy_page(Explorer *explorer, Error *error)
{
    if (explorer->pager.job) return error_usage(error, "the page is not there yet");
    const Pager *pager = &explorer->pager;
    Text printable = {0};
    utf8_append_printable_lines(&printable, text_span(pager->filter ? &pager->kept : &pager->text));
    explorer_copy(explorer, text_span(&printable), "the page");
    text_done(&printable);
    return true;
}

static bool copy_rows(Explorer *explorer, Extent extent, Error *error)
{
    if (explorer->exporter) return error_usage(error, "an export is under way");
    export_start(explorer, NULL, export_format_named("tsv"), extent);
    return true;
}

static bool copy_row(Explorer *explorer, Error *error)
{
    return (explorer->pager.shows_record || read_cursor(explorer_panel(explorer), &(Value){0}, error)) &&
           copy_rows(explorer, EXTENT_ROW, error);
}

static bool copy_marked(Explorer *explorer, Error *error)
{
    return copy_rows(explorer, EXTENT_MARKED, error);
}

static bool copy_view(Explorer *explorer, Error *error)
{
    return copy_rows(explorer, EXTENT_VIEW, error);
}

static bool copy_command(Explorer *explorer, Error *error)
{
    Text command = {0};
    const Query query = exported_rows_query(explorer);
    const bool done = command_line_append(explorer, &query, NULL, &command, error);
    if (done) explorer_copy(explorer, text_span(&command), "the command line");
    text_done(&command);
    return done;
}

typedef struct Choice {
    const char *name; /* its first letter is its key, but Enter is the key of the first choice on offer */
    const char *label;
    bool (*is_offered)(const Explorer *explorer);
    bool (*copy)(Explorer *explorer, Error *error);
} Choice;

static const Choice choices[] = {
    {"cell", "cell", shows_rows, copy_cell}, {"page", "page", shows_page, copy_page},
    {"row", "row", shows_row, copy_row},     {"marked", "marked rows", shows_marks, copy_marked},
    {"view", "view", shows_list, copy_view}, {"command", "command line", shows_list, copy_command},
};

/* Enter takes the first that is offered, and a letter any other. */
static const Choice *find_choice(const Explorer *explorer, Span word)
{
    bool is_first = true;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const Choice *choice = &choices[i];
        if (!choice->is_offered(explorer)) continue;
        if (span_is(word, choice->name) ||
            (is_first ? word.length == 0 : span_equals(word, (Span){choice->name, 1})))
            return choice;
        is_first = false;
    }
    return NULL;
}

static bool answer_copy(Explorer *explorer, const char *text, Error *error)
{
    const Choice *choice = find_choice(explorer, span_trim(span_of(text)));
    return choice ? choice->copy(explorer, error) : error_usage(error, "there is no '%s' to copy here", text);
}

static void list_choices(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].is_offered(explorer)) ARRAY_PUSH(names, choices[i].name);
}

/* One key answers, so nothing is ever typed. */
static bool press_choice(Explorer *explorer, Key key)
{
    if (key == PRESS_ESCAPE || key == CONTROL('g')) return false;
    const char letter = (char)key;
    const Choice *choice =
        key < PRESS_BACKSPACE ? find_choice(explorer, (Span){&letter, key != PRESS_ENTER}) : NULL;
    if (choice && choice->copy(explorer, &explorer->prompt.error)) explorer->prompt.question = NULL;
    return true;
}

static void draw_choices(const Explorer *explorer, Grid *grid)
{
    const Error *error = &explorer->prompt.error;
    Pen pen = pen_at((Canvas){grid, explorer->layout.status}, 1, 0);
    if (error->kind != ERROR_NONE)
        pen_write(&pen, INK_ERROR, error->message);
    else
        pen_write(&pen, INK_FAINT, copy_question.example);
    pen = pen_at((Canvas){grid, explorer->layout.hints}, 1, 0);
    pen_write(&pen, INK_HEADING, copy_question.label);
    const Choice *first = find_choice(explorer, span_of(""));
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (!choices[i].is_offered(explorer)) continue;
        pen.x += 2;
        pen_span(&pen, INK_KEY, &choices[i] == first ? span_of("Enter") : (Span){choices[i].name, 1});
        pen_printf(&pen, INK_TEXT, " %s",
                   choices[i].copy == copy_cell ? cell_name(explorer, choices[i].label) : choices[i].label);
    }
}

const Question copy_question = {.label = "copy",
                                .example =
                                    "To the terminal's clipboard: exact values, with tabs between them.",
                                .candidates = list_choices,
                                .answer = answer_copy,
                                .press = press_choice,
                                .draw = draw_choices};
