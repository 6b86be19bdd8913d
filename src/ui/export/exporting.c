#include "exporting.h"

#include "explorer_state.h"
#include "export_job.h"
#include "prompt/typed_paths.h"

#include <sys/stat.h>

/* The dialog's fields, from the bottom up. The choice in FIELD_ROWS is 1 to write the whole view in spite of
 * marks, or in place of the whole report. The choice in FIELD_FORMAT is the format's index plus 1, and
 * applies if the path implies no format. */
enum { FIELD_PATH, FIELD_ROWS, FIELD_FORMAT, FIELD_COUNT };
enum { DIALOG_ROWS = FIELD_COUNT + 1, CHOICES_X = 10 };

static bool has_marks(const Explorer *explorer)
{
    return !explorer->pager.title && explorer_panel(explorer)->marks.count > 0;
}

static Extent chosen_extent(const Explorer *explorer, const ExportFormat *format)
{
    const bool wants_view = explorer->prompt.dialog.choices[FIELD_ROWS];
    if (export_format_is_report(format)) return wants_view ? EXTENT_VIEW : EXTENT_REPORT;
    if (explorer->pager.shows_record) return EXTENT_ROW;
    return has_marks(explorer) && !wants_view ? EXTENT_MARKED : EXTENT_VIEW;
}

static bool has_choice_of_rows(const Explorer *explorer, const ExportFormat *format)
{
    return has_marks(explorer) || export_format_is_report(format);
}

static const char *typed_path(const Explorer *explorer)
{
    return explorer_intern(explorer, span_trim(text_span(&explorer->prompt.editor.text)));
}

static const ExportFormat *chosen_format(const Explorer *explorer, const char *path)
{
    const ExportFormat *implied = export_format_for_path(path);
    const size_t choice = explorer->prompt.dialog.choices[FIELD_FORMAT];
    return implied ? implied : choice > 0 ? export_format_at(choice - 1) : export_format_named("csv");
}

static bool suits(const Explorer *explorer, const ExportFormat *format)
{
    const Query query = exported_query(explorer);
    Error unsuited;
    return export_accepts(format, &query, &unsuited);
}

static bool spares_inputs(const Explorer *explorer, const char *path, Error *error)
{
    const ExplorerSetup *setup = &explorer->setup;
    ProfileArray borrowed = {0};
    for (size_t i = 0; i < explorer->workspaces.count; i++)
        ARRAY_PUSH(&borrowed, explorer->workspaces.items[i]->profile);
    const OutputSources sources = {setup->paths, setup->path_count, setup->reading.events_path,
                                   borrowed.items, borrowed.count};
    const bool spared = output_spares(path, &sources, error);
    free(borrowed.items);
    return spared;
}

static bool answer_export(Explorer *explorer, const char *text, Error *error)
{
    if (!shows_view(explorer)) return error_usage(error, "this page is not a view; Esc goes back to one");
    if (explorer->exporter) return error_usage(error, "an export is under way");
    const char *path = typed_path_expand(explorer->setup.engine->strings, text);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) return error_usage(error, "that is a folder; add a name");
    if (!spares_inputs(explorer, path, error)) return false;
    if (!export_format_for_path(path) && (!exists || S_ISREG(status.st_mode)))
        return error_usage(error, "end the name in .txt, .csv, .tsv, .json, .md, .html, .svg, .trace or .sh");
    const ExportFormat *format = chosen_format(explorer, path);
    const Query query = exported_query(explorer);
    if (!export_accepts(format, &query, error)) return false;
    if (exists && S_ISREG(status.st_mode) && path != explorer->overwrite_path) {
        explorer->overwrite_path = path;
        return error_usage(error, "that file exists; Enter again overwrites it");
    }
    explorer->overwrite_path = NULL;
    export_start(explorer, path, format, chosen_extent(explorer, format));
    return true;
}

static void initial_path(const Explorer *explorer, Text *text)
{
    const char *own = shows_view(explorer) && !explorer->pager.title
                          ? explorer_panel(explorer)->class->export_format
                          : NULL;
    if (shows_view(explorer))
        text_printf(text, "%s.%s", exported_query(explorer).view,
                    export_format_extension(export_format_named(own ? own : "csv")));
}

static void list_paths(const Explorer *explorer, const char *text, NameArray *names)
{
    typed_path_complete(explorer->setup.engine->strings, text, names);
}

/* Goes to the next format that suits the view, and changes the path's extension to match, unless the path is
 * a device or a pipe. */
static void step_format(Explorer *explorer, bool forward)
{
    StringPool *strings = explorer->setup.engine->strings;
    const char *path = typed_path(explorer);
    size_t count = 0;
    size_t index = 0;
    for (; export_format_at(count); count++)
        if (export_format_at(count) == chosen_format(explorer, path)) index = count;
    do index = forward ? (index + 1 < count ? index + 1 : 0) : (index > 0 ? index : count) - 1;
    while (!suits(explorer, export_format_at(index)));
    explorer->prompt.dialog.choices[FIELD_FORMAT] = index + 1;
    struct stat status;
    const bool exists = stat(typed_path_expand(strings, path), &status) == 0;
    if (exists && !export_format_for_path(path) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return;
    const Span stem = export_path_stem(path);
    const bool is_unnamed = stem.length == 0 || span_ends_with(stem, "/");
    editor_set(&explorer->prompt.editor, strings_printf(strings, "%.*s%s.%s", (int)stem.length, stem.bytes,
                                                        is_unnamed ? exported_query(explorer).view : "",
                                                        export_format_extension(export_format_at(index))));
}

static bool press_in_dialog(Explorer *explorer, Key key)
{
    Prompt *prompt = &explorer->prompt;
    size_t *field = &prompt->dialog.field;
    if (key != PRESS_ENTER) explorer->overwrite_path = NULL; /* the warning has left the screen */
    if (!shows_view(explorer)) return false;
    if (key == PRESS_TAB && prompt->matches.count == 1)
        prompt->matches.count = 0; /* so Tab completes within that folder */
    const bool sideways = key == PRESS_LEFT || key == PRESS_RIGHT;
    if (key == PRESS_UP || key == PRESS_DOWN) {
        do *field = (*field + (key == PRESS_UP ? 1 : FIELD_COUNT - 1)) % FIELD_COUNT;
        while (*field == FIELD_ROWS &&
               !has_choice_of_rows(explorer, chosen_format(explorer, typed_path(explorer))));
    } else if (sideways && *field == FIELD_FORMAT) {
        step_format(explorer, key == PRESS_RIGHT);
    } else if (sideways && *field == FIELD_ROWS) {
        prompt->dialog.choices[FIELD_ROWS] ^= 1;
    } else {
        *field = FIELD_PATH;
        return false;
    }
    prompt->error.kind = ERROR_NONE;
    prompt->matches.count = 0;
    return true;
}

static Pen start_field(const Explorer *explorer, Canvas dialog, size_t field, const char *label)
{
    Pen pen = pen_at(dialog, 1, FIELD_COUNT - (int)field);
    pen_write(&pen, explorer->prompt.dialog.field == field ? INK_KEY : INK_FAINT, label);
    pen.x = CHOICES_X;
    return pen;
}

/* Brackets mark the choice too, for terminals without colour. */
static void draw_choice(Pen *pen, const char *name, bool is_chosen, bool has_keyboard)
{
    pen_printf(pen,
               !is_chosen     ? INK_FAINT
               : has_keyboard ? INK_CURSOR
                              : INK_TEXT,
               "%c%s%c", is_chosen ? '[' : ' ', name, is_chosen ? ']' : ' ');
}

static void draw_formats(const Explorer *explorer, Canvas dialog, const ExportFormat *chosen)
{
    Pen pen = start_field(explorer, dialog, FIELD_FORMAT, "format");
    for (size_t i = 0; export_format_at(i); i++)
        if (suits(explorer, export_format_at(i)))
            draw_choice(&pen, export_format_name(export_format_at(i)), export_format_at(i) == chosen,
                        explorer->prompt.dialog.field == FIELD_FORMAT);
}

static bool is_zoomed(const Panel *panel)
{
    Text condition = {0};
    const bool zoomed = panel->class->zoom && panel->class->zoom(panel, &condition);
    text_done(&condition);
    return zoomed;
}

static void draw_rows(const Explorer *explorer, Canvas dialog, const ExportFormat *format)
{
    const Panel *panel = explorer_panel(explorer);
    const Extent extent = chosen_extent(explorer, format);
    const bool has_keyboard = explorer->prompt.dialog.field == FIELD_ROWS;
    Pen pen = start_field(explorer, dialog, FIELD_ROWS, export_format_is_report(format) ? "views" : "rows");
    if (export_format_is_report(format)) {
        draw_choice(&pen, "the whole report", extent == EXTENT_REPORT, has_keyboard);
        draw_choice(&pen, "only this view", extent == EXTENT_VIEW, has_keyboard);
        return;
    }
    if (has_marks(explorer))
        draw_choice(&pen, label_plural(panel->marks.count, "marked row", "marked rows").text,
                    extent == EXTENT_MARKED, has_keyboard);
    draw_choice(&pen,
                extent == EXTENT_ROW ? "this row"
                : explorer->pager.shows_notices
                    ? (filter_is_blank(explorer->pager.filter) ? "every notice" : "the notices that match")
                : is_zoomed(panel) ? "the zoomed window"
                                   : "the whole view",
                extent != EXTENT_MARKED, has_keyboard);
    if (!has_marks(explorer) && (explorer_surface(explorer) & ON_TABLE))
        pen_write_whole(&pen, INK_FAINT, "  none is marked");
}

static const char *about_format(const Explorer *explorer, const ExportFormat *format)
{
    ExportSetup setup = {format, .wants_rows = chosen_extent(explorer, format) != EXTENT_VIEW};
    const Query query = exported_query(explorer);
    if (!suits(explorer, format)) return "That format does not suit this view.";
    if (export_format_is_report(format))
        return "One page about the selection, for any browser, to send or to print.";
    if (export_is_picture(&setup, &query)) return "A picture of the view.";
    if (format == export_format_named("script"))
        return "A shell script, which takes your program as its arguments.";
    if (export_format_view(format)) return "A Chrome trace, for Perfetto.";
    return export_format_rounds(format) ? "A table for people: short names, and rounded values with units."
                                        : "Full names, and exact values in base units.";
}

/* Completions are listed without the folder that they share. */
static void draw_path(const Explorer *explorer, Canvas line, const ExportFormat *format)
{
    Prompt prompt = explorer->prompt;
    const Canvas status = {line.grid, explorer->layout.status};
    prompt.matches.items = memory_new(prompt.matches.count, sizeof *prompt.matches.items);
    for (size_t i = 0; i < prompt.matches.count; i++)
        prompt.matches.items[i] = typed_path_last_name(explorer->prompt.matches.items[i]);
    prompt.selected &= prompt.dialog.field == FIELD_PATH;
    prompt_draw(&prompt, status, line);
    free(prompt.matches.items);
    Pen pen = pen_at(status, 1, 0);
    if (prompt.error.kind == ERROR_NONE && prompt.matches.count <= 1)
        pen_write(&pen, INK_FAINT, about_format(explorer, format));
    if (prompt.dialog.field == FIELD_PATH) return;
    pen = pen_at(line, 1, 0);
    pen_write(&pen, INK_FAINT, export_question.label);
    line.grid->caret_x = -1;
}

static void draw_keys(const Explorer *explorer, Grid *grid, const ExportFormat *format)
{
    const bool on_path = explorer->prompt.dialog.field == FIELD_PATH;
    const char *const keys[][2] = {
        {"Enter", "write"},
        {"Esc", "cancel"},
        {"Up Down", !on_path                          ? "field"
                    : export_format_is_report(format) ? "views, format"
                    : has_marks(explorer)             ? "rows, format"
                                                      : "format"},
        {on_path ? "Tab" : "Left Right", on_path ? "complete the path" : "choose"}};
    Pen pen = pen_at((Canvas){grid, explorer->layout.hints}, 1, 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++, pen.x += 2) {
        if (pen.x + text_width(keys[i][0]) + 1 + text_width(keys[i][1]) > pen.end) return;
        pen_write(&pen, INK_KEY, keys[i][0]);
        pen_printf(&pen, INK_FAINT, " %s", keys[i][1]);
    }
}

static void draw_dialog(const Explorer *explorer, Grid *grid)
{
    const Layout *layout = &explorer->layout;
    Rect body = layout->body;
    if (!shows_view(explorer) || body.height < DIALOG_ROWS) {
        prompt_draw(&explorer->prompt, (Canvas){grid, layout->status}, (Canvas){grid, layout->hints});
        return;
    }
    Canvas dialog = {grid, rect_take_bottom(&body, DIALOG_ROWS)};
    for (int y = 0; y < DIALOG_ROWS; y++)
        canvas_fill(dialog, 0, y, dialog.area.width, (Glyph){' ', INK_TEXT});
    Pen pen = draw_title_rule(dialog, "Export", true);
    pen_printf(&pen, INK_FAINT, "%s ",
               explorer->pager.shows_notices ? explorer->pager.title
                                             : explorer_panel(explorer)->class->title);
    Text path = {0};
    text_append(&path, span_trim(text_span(&explorer->prompt.editor.text)));
    const ExportFormat *format = chosen_format(explorer, text_string(&path));
    text_done(&path);
    draw_formats(explorer, dialog, format);
    draw_rows(explorer, dialog, format);
    draw_path(explorer, (Canvas){grid, rect_take_bottom(&dialog.area, 1)}, format);
    draw_keys(explorer, grid, format);
}

const Question export_question = {.label = "export to",
                                  .example = "",
                                  .initial = initial_path,
                                  .candidates = list_paths,
                                  .answer = answer_export,
                                  .completes_all = true,
                                  .press = press_in_dialog,
                                  .draw = draw_dialog};
