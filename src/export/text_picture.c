/* Pictures for a job log: what the screen would draw without colours, and without a cursor. */
#include "caption.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/heatmap.h>
#include <countertop/draw/roofline.h>

enum {
    MOST_HEATMAP_ROWS = 256,
    MOST_ROOMY_LINES = 100,
    OVERVIEW_LINES = 64,
    MOST_SPACED_LANES = 12,
    ROOFLINE_LINES = 26,
    CAPTION_LINES = 4,
};

static Grid blank_grid(const Writer *writer, int height)
{
    Grid grid = {.few_colours = true, .ascii = writer->setup->ascii};
    grid_reset(&grid, writer->setup->columns, height);
    return grid;
}

static Rect whole_of(const Grid *grid)
{
    return (Rect){0, 0, grid->width, grid->height};
}

/* Inverse video fills a cell from the right, which plain text can do only by halves. */
static uint32_t plain_character(Glyph glyph)
{
    if (!glyph.inverse || glyph.character <= U'█' || glyph.character > U'▏') return glyph.character;
    return glyph.character >= U'▎' ? U'█' : U'▐';
}

static int used_width(const Grid *grid, int y)
{
    int width = grid->width;
    while (width > 0 && grid_at(grid, width - 1, y).character == ' ') width--;
    return width;
}

/* Prints it without the blank lines at its ends, and disposes of it. */
static void print_grid(Writer *writer, Grid *grid)
{
    int top = 0;
    int bottom = grid->height;
    while (top < bottom && used_width(grid, top) == 0) top++;
    while (top < bottom && used_width(grid, bottom - 1) == 0) bottom--;
    for (int y = top; y < bottom; y++) {
        for (int x = 0, width = used_width(grid, y); x < width; x++) {
            const uint32_t character = plain_character(grid_at(grid, x, y));
            if (grid->ascii)
                text_add_char(&writer->out, ascii_for(character ? character : ' '));
            else if (character)
                utf8_append(&writer->out, character);
        }
        text_add_char(&writer->out, '\n');
    }
    grid_done(grid);
}

static void print_words(Writer *writer, const char *words)
{
    Grid grid = blank_grid(writer, CAPTION_LINES);
    draw_wrapped((Canvas){&grid, {1, 0, grid.width - 1, grid.height}}, INK_TEXT, words);
    print_grid(writer, &grid);
}

static bool print_caption(Writer *writer, Result *result, Task *task)
{
    Caption caption;
    const bool done = caption_init(&caption, result, writer->setup, task);
    print_words(writer, text_string(&caption.title));
    print_words(writer, text_string(&caption.details));
    print_words(writer, text_string(&caption.filter));
    print_words(writer, text_string(&caption.doubt));
    text_add_char(&writer->out, '\n');
    caption_done(&caption);
    return done;
}

/* A long heatmap gets the fewest lines that show every row, and a very long one becomes an overview. */
static Viewport heatmap_viewport(const Result *result, int width)
{
    const size_t rows = result->sheet.row_count;
    Viewport viewport = {
        {0, 0, width, OVERVIEW_LINES}, .few_colours = true, .overview = rows > MOST_HEATMAP_ROWS};
    if (viewport.overview) return viewport;
    const int roomy = heatmap_lines_wanted(&viewport, result) + 1;
    viewport.area.height = MIN(roomy, MOST_ROOMY_LINES);
    while (viewport.area.height < roomy && heatmap_rows_in_view(&viewport, result) < rows)
        viewport.area.height++;
    return viewport;
}

static bool print_heatmap(Writer *writer, Task *task)
{
    Result *result = writer->result;
    Viewport viewport = heatmap_viewport(result, writer->setup->columns);
    PageRequest request = heatmap_page_request(&viewport, result);
    Page *page = print_caption(writer, result, task) ? page_read(result, &request, task) : NULL;
    free(request.columns.items);
    if (!page) return false;
    Grid grid = blank_grid(writer, viewport.area.height);
    viewport.cursor = SIZE_MAX;
    draw_heatmap(&grid, result, page, &viewport, false);
    print_grid(writer, &grid);
    page_delete(page);
    return true;
}

static bool print_timeline(Writer *writer, Task *task)
{
    const Timeline *timeline = result_timeline(writer->result);
    const Lanes *lanes = timeline->lanes;
    Page *page = print_caption(writer, writer->result, task)
                     ? page_read(writer->result, &(PageRequest){0}, task)
                     : NULL;
    if (!page) return false;
    if (lanes->bands.count > 0) {
        const int spare = lanes->lanes.count <= MOST_SPACED_LANES ? (int)lanes->lanes.count : 0;
        const TimeWindow window = exported_window(timeline, writer->setup);
        Grid grid = blank_grid(writer, timeline_rows_wanted(timeline) + spare);
        draw_timeline(&grid, page, &(Viewport){whole_of(&grid)}, &window, false);
        print_grid(writer, &grid);
        Text legend = {0};
        text_printf(&legend, "▁▄█ how busy a cell was%s%s", timeline->chosen ? "   ░ not selected" : "",
                    lanes_unrecorded_between(lanes, lanes->start, lanes->end) > 0 ? "   ╱ not recorded" : "");
        text_add_char(&writer->out, '\n');
        print_words(writer, text_string(&legend));
        text_done(&legend);
    }
    page_delete(page);
    return true;
}

/* A roofline is always drawn with a cursor. Its point becomes like the others, and its figures go. */
static void remove_cursor(Grid *grid)
{
    const Canvas canvas = {grid, whole_of(grid)};
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const Ink ink = grid_at(grid, x, y).ink;
            if (ink == INK_CURSOR_IDLE && grid_at(grid, x, y).character == U'◆')
                canvas_put(canvas, x, y, (Glyph){U'•'});
            if (ink == INK_HEADING) canvas_fill(canvas, 0, y, grid->width, (Glyph){' '});
        }
    }
}

static bool print_roofline(Writer *writer, Task *task)
{
    const Result *rows = writer->result;
    Result *picture = view_run(rows->engine, rows->profile, &rows->query, SHAPE_PICTURE, task);
    Page *page = picture && print_caption(writer, picture, task)
                     ? read_leading(picture, 0, picture->sheet.row_count, 1, task)
                     : NULL;
    result_release(picture);
    if (!page) return false;
    Grid grid = blank_grid(writer, ROOFLINE_LINES);
    draw_roofline(&grid, page, &(Viewport){whole_of(&grid)}, writer->setup->level, false);
    remove_cursor(&grid);
    print_grid(writer, &grid);
    page_delete(page);
    text_add_char(&writer->out, '\n');
    return writer_write_table(writer, task);
}

const Document text_pictures[] = {{"channels", SHAPE_PICTURE, print_heatmap},
                                  {"timeline", SHAPE_PICTURE, print_timeline},
                                  {"roofline", SHAPE_ROWS, print_roofline},
                                  {0}};
