/* The heatmap in SVG and in text. Each row has a line, unless they are too many: a line then shows the
 * highest scores of several. */
#include "svg.h"
#include "text_fit.h"
#include "text_picture.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/heatmap.h>

#include <math.h>

/* For the picture in text. */
enum { MOST_HEATMAP_ROWS = 256, MOST_ROOMY_LINES = 100, OVERVIEW_LINES = 64 };

enum {
    MOST_CELLS = 24000,
    MOST_LINES = 200,
    RAMP_STEPS = 33,
    RAMP_STEP_WIDTH = 9,
    ROW_HEIGHT = 20,
    CROWDED_ROW_HEIGHT = 14,
    FEW_ROWS = 32,
    BIN_HEIGHT = 4,
    LIGHT_ROW_HEIGHT = 4,
    WIDEST_SLOT = 64,
    GROUP_GAP = 4,
    FIGURE_WIDTH = 70,
    BARS_HEIGHT = 64,
    OVERVIEW_LABEL_COLUMNS = 12,
    LONGEST_LABEL = 48,
};

typedef struct HeatPicture {
    Svg *svg;
    Result *result;
    const Heatmap *heatmap;
    bool by_number; /* a channel's slot is its number, so that gaps in the numbering show */
    bool grouped;   /* by XCD */
    double left;
    double slot_width;
    double right;
    double *values; /* room for a row, like the next */
    double *scores;
    Text label;
} HeatPicture;

/* A darker colour is further from the least value, or from the median on a diverging scale. */
static Colour ramp_colour(ScaleKind kind, double place)
{
    enum { STOPS = 7 };
    static const Colour diverging[STOPS] = {0x123F73, 0x3379B5, 0x9CC5E3, 0xECEEF0,
                                            0xF8BE7E, 0xDD6B20, 0x8A2A06};
    static const Colour rising[STOPS] = {0xF8F5D4, 0xCDE6A8, 0x7FC8A9, 0x3BA0B0,
                                         0x2B6FA8, 0x333F8C, 0x2A1450};
    const Colour *stops = scale_diverges(kind) ? diverging : rising;
    const double along = round(place * (RAMP_STEPS - 1)) / (RAMP_STEPS - 1) * (STOPS - 1);
    const int stop = MIN((int)along, STOPS - 2);
    return svg_blend(stops[stop], stops[stop + 1], along - stop);
}

static Colour cell_colour(const HeatPicture *picture, size_t place)
{
    const Scale *scale = &picture->heatmap->scale;
    return isnan(picture->scores[place])
               ? COLOUR_HATCHED
               : ramp_colour(scale->kind, scale_place(scale, picture->scores[place]));
}

static size_t slot_of(const HeatPicture *picture, size_t place)
{
    return picture->by_number ? picture->heatmap->channels.items[place] : place;
}

/* Edges lie on whole pixels where there is room, so that no seams show. */
static Box cell_box(const HeatPicture *picture, size_t place, double height)
{
    const size_t slot = slot_of(picture, place);
    const size_t gaps = picture->grouped ? slot / CHANNELS_PER_XCD : 0;
    return (Box){picture->left + (double)slot * picture->slot_width + (double)(gaps * GROUP_GAP),
                 picture->svg->y, picture->slot_width, height};
}

static void lay_out(HeatPicture *picture, size_t label_columns)
{
    const Heatmap *heatmap = picture->heatmap;
    const size_t last = heatmap->channels.count - 1;
    picture->by_number = heatmap->channels.items[last] < 2 * heatmap->channels.count + CHANNELS_PER_XCD;
    const size_t slots = slot_of(picture, last) + 1;
    picture->grouped = picture->by_number && heatmap->has_xcds && !heatmap->folded &&
                       slots > CHANNELS_PER_XCD && slots <= (size_t)CHANNELS_PER_XCD * CHANNELS_PER_XCD;
    picture->left = ceil(SVG_MARGIN + (double)label_columns * SVG_NAME_ADVANCE + 10);
    const size_t gaps = picture->grouped ? (slots - 1) / CHANNELS_PER_XCD : 0;
    const double room =
        SVG_WIDTH - SVG_MARGIN - 3 * FIGURE_WIDTH - picture->left - (double)(gaps * GROUP_GAP);
    const double width = MIN(room / (double)slots, WIDEST_SLOT);
    picture->slot_width = width >= 2 ? floor(width) : width;
    picture->right = cell_box(picture, last, 0).x + picture->slot_width;
}

static void draw_channel_numbers(const HeatPicture *picture)
{
    enum { NUMBER_WIDTH = 30 };
    Svg *svg = picture->svg;
    const IndexArray *channels = &picture->heatmap->channels;
    size_t every = 1;
    while ((double)every * picture->slot_width < NUMBER_WIDTH) every *= 2;
    for (size_t i = 0; picture->grouped && i < channels->count; i++) {
        const uint32_t xcd = channels->items[i] / CHANNELS_PER_XCD;
        if (i > 0 && channels->items[i - 1] / CHANNELS_PER_XCD == xcd) continue;
        Label label;
        snprintf(label.text, sizeof label.text, "XCD %u", xcd);
        svg_text(svg, cell_box(picture, i, 0).x, svg->y + 6, "", label.text);
    }
    svg->y += picture->grouped ? SVG_LINE + 4 : 6;
    svg_text(svg, picture->left - 10, svg->y, "faint end", channel_word(picture->heatmap));
    for (size_t i = 0; i < channels->count; i++) {
        if (slot_of(picture, i) % every != 0) continue;
        const double x = cell_box(picture, i, 0).x + picture->slot_width / 2;
        svg_text(svg, x, svg->y, "faint middle", label_count(channels->items[i]).text);
        svg_line(svg, (Box){x, svg->y + 8, 0, 3}, COLOUR_AXIS, "");
    }
    svg->y += 12;
}

static void draw_figures(const HeatPicture *picture, double y, const char *classes,
                         const char *const *figures)
{
    for (int i = 0; i < MARGIN_COUNT; i++)
        svg_text(picture->svg, picture->right + (i + 1) * FIGURE_WIDTH + (i < MARGIN_HOTTEST ? 8 : 0), y,
                 classes, figures[i]);
}

/* Draws the imbalance, variation and hottest channel of the row whose cells are in `values`. */
static void draw_margin(const HeatPicture *picture, size_t row, double y)
{
    const Spread spread = heatmap_margin(picture->heatmap, row, picture->values);
    Label variation = {"–"};
    Label hottest = {"–"};
    Label imbalance = {"all 0"};
    if (!isnan(spread.variation))
        variation = label_number(value_real(spread.variation), UNIT_PERCENT, EVERY_DIGIT);
    if (spread.most > spread.least) hottest = label_count(spread.hottest);
    if (spread.least != 0 || spread.most != 0) imbalance = imbalance_label(spread.imbalance);
    const bool muted = row < picture->result->sheet.table->row_count && heatmap_mutes(picture->heatmap, row);
    draw_figures(picture, y,
                 spread.imbalance >= NOTABLE_IMBALANCE && !muted ? "warning bold end" : "faint end",
                 (const char *[]){imbalance.text, variation.text, hottest.text});
}

static void describe_cell(const HeatPicture *picture, size_t place, Value value)
{
    const Heatmap *heatmap = picture->heatmap;
    text_printf(&picture->svg->tip, "%s %u: %s", channel_word(heatmap), heatmap->channels.items[place],
                value_is_number(value) ? label_number(value, heatmap->unit, EVERY_DIGIT).text : "missing");
}

static const char *row_label(HeatPicture *picture, const Page *page, size_t position)
{
    text_clear(&picture->label);
    heat_append_label(picture->heatmap, page, position, &picture->label);
    return text_string(&picture->label);
}

static void draw_row(HeatPicture *picture, const Page *page, size_t position, double height)
{
    Svg *svg = picture->svg;
    const Heatmap *heatmap = picture->heatmap;
    Block *const *cells = page->blocks + heatmap->first_column;
    svg_name(svg, picture->left - 10, svg->y + height / 2, picture->left - 10 - SVG_MARGIN, "end",
             row_label(picture, page, position));
    heatmap_row_values(heatmap, cells, position, picture->values);
    heatmap_row_values(heatmap, cells, position, picture->scores);
    scale_score(heatmap->scale.kind, picture->scores, heatmap->channels.count);
    for (size_t i = 0; i < heatmap->channels.count; i++) {
        describe_cell(picture, i, block_get(cells[i], position));
        const char *doubt = page_doubt(page, position, heatmap->first_column + i);
        if (doubt) text_printf(&svg->tip, DOUBT_MARK " %s", doubt);
        const bool muted = heatmap_mutes(heatmap, sheet_row(&picture->result->sheet, position)) &&
                           !isnan(picture->scores[i]);
        svg_box(svg, cell_box(picture, i, muted ? LIGHT_ROW_HEIGHT : height - 1),
                muted ? COLOUR_GRID : cell_colour(picture, i));
    }
    draw_margin(picture, sheet_row(&picture->result->sheet, position), svg->y + height / 2);
    svg->y += height;
}

static bool draw_rows(HeatPicture *picture, size_t rows, Task *task)
{
    Page *page = read_leading(picture->result, 0, rows,
                              picture->heatmap->first_column + picture->heatmap->channels.count, task);
    if (!page) return false;
    size_t widest = strlen("selection");
    for (size_t i = 0; i < rows; i++) {
        const size_t width = utf8_width(span_of(row_label(picture, page, i)));
        widest = MAX(widest, width);
    }
    lay_out(picture, MIN(widest, LONGEST_LABEL));
    draw_channel_numbers(picture);
    draw_figures(picture, picture->svg->y - 12, "faint end",
                 (const char *[]){"max/mean", "variation", "hottest"});
    for (size_t i = 0; i < rows; i++)
        draw_row(picture, page, i, rows <= FEW_ROWS ? ROW_HEIGHT : CROWDED_ROW_HEIGHT);
    page_delete(page);
    return true;
}

/* Neighbouring cells of one colour are one shape. */
static void draw_bin(const HeatPicture *picture, const HeatBin *bin, size_t end)
{
    const IndexArray *channels = &picture->heatmap->channels;
    for (size_t first = 0, last = 0; first < channels->count; first = ++last) {
        Box box = cell_box(picture, first, BIN_HEIGHT);
        while (last + 1 < channels->count && cell_colour(picture, last + 1) == cell_colour(picture, first) &&
               cell_box(picture, last + 1, 0).x < box.x + box.width + picture->slot_width / 2) {
            box.width += picture->slot_width;
            last++;
        }
        Text *tip = &picture->svg->tip;
        text_printf(tip, "rows %s to %s, %s %u", label_count(bin->first + 1).text, label_count(end).text,
                    channel_word(picture->heatmap), channels->items[first]);
        if (last > first) text_printf(tip, " to %u", channels->items[last]);
        if (bin->top == picture->scores[first])
            text_printf(tip, "\nhottest: %s", text_string(&picture->label));
        svg_box(picture->svg, box, cell_colour(picture, first));
    }
}

static bool draw_overview(HeatPicture *picture, size_t lines, Task *task)
{
    enum { LINES_PER_LABEL = 10 };
    const Heatmap *heatmap = picture->heatmap;
    Svg *svg = picture->svg;
    lay_out(picture, OVERVIEW_LABEL_COLUMNS);
    draw_channel_numbers(picture);
    for (size_t line = 0; line < lines; line++, svg->y += BIN_HEIGHT) {
        const size_t next = (line + 1) * heatmap->bins.count / lines;
        const HeatBin bin =
            heatmap_merge_bins(heatmap, line * heatmap->bins.count / lines, next, picture->scores);
        Page *page = read_leading(picture->result, bin.hottest, 1, heatmap->label_count, task);
        if (!page) return false;
        row_label(picture, page, bin.hottest);
        page_delete(page);
        draw_bin(picture, &bin,
                 next < heatmap->bins.count ? heatmap->bins.items[next].first
                                            : picture->result->sheet.row_count);
        if (line % LINES_PER_LABEL != 0) continue;
        Label label;
        snprintf(label.text, sizeof label.text, "row %.32s", label_count(bin.first + 1).text);
        svg_text(svg, picture->left - 10, svg->y + BIN_HEIGHT, "faint end", label.text);
        svg_line(svg, (Box){picture->left - 5, svg->y + 0.5, 4, 0}, COLOUR_AXIS, "");
    }
    return true;
}

/* The colour ramp may exaggerate small differences, so bars from zero show their true size. Without totals
 * the bars are of the only row, which is still in `values`. */
static void draw_bars(const HeatPicture *picture)
{
    Svg *svg = picture->svg;
    const Heatmap *heatmap = picture->heatmap;
    for (size_t i = 0; heatmap->totals && i < heatmap->channels.count; i++)
        picture->values[i] = value_or_nan(block_get(heatmap->totals, i));
    const Spread spread = spread_of(picture->values, heatmap->channels.count);
    if (isnan(spread.imbalance)) return;
    svg->y += 14;
    svg_text(svg, picture->left - 10, svg->y + 4, "faint end",
             label_number(value_real(spread.most), heatmap->unit, SHORTEN_LARGE).text);
    svg_text(svg, picture->left - 10, svg->y + BARS_HEIGHT - 4, "faint end", "0");
    if (heatmap->totals) {
        svg_text(svg, picture->left - 10, svg->y + BARS_HEIGHT / 2.0, "end", "all rows");
        draw_margin(picture, picture->result->sheet.table->row_count, svg->y + BARS_HEIGHT / 2.0);
    }
    for (size_t i = 0; i < heatmap->channels.count; i++) {
        const bool missing = isnan(picture->values[i]);
        Box box =
            cell_box(picture, i, missing ? BARS_HEIGHT : picture->values[i] / spread.most * BARS_HEIGHT);
        box.y += BARS_HEIGHT - box.height;
        box.width -= box.width >= 4;
        describe_cell(picture, i,
                      heatmap->totals ? block_get(heatmap->totals, i) : value_real(picture->values[i]));
        svg_box(svg, box, missing ? COLOUR_HATCHED : COLOUR_OTHER);
    }
    svg->y += BARS_HEIGHT;
}

static void draw_legend(HeatPicture *picture, bool binned)
{
    Svg *svg = picture->svg;
    const Heatmap *heatmap = picture->heatmap;
    svg->y += SVG_MARGIN;
    if (heatmap->least.tag == VALUE_MISSING) {
        svg_text(svg, picture->left, svg->y, "warning", "no cell has a value");
        return;
    }
    const double width = RAMP_STEPS * RAMP_STEP_WIDTH;
    for (int step = 0; step < RAMP_STEPS; step++)
        svg_box(svg, (Box){picture->left + step * RAMP_STEP_WIDTH, svg->y, RAMP_STEP_WIDTH, 12},
                ramp_colour(heatmap->scale.kind, (double)step / (RAMP_STEPS - 1)));
    for (int half = 0; half <= 2; half++)
        svg_text(svg, picture->left + width * half / 2, svg->y + 24, "faint middle",
                 heat_label(heatmap, half / 2.0).text);
    Text *text = &picture->label;
    text_clear(text);
    text_add(text, heat_caption(heatmap->scale.kind));
    if (!heatmap_is_by(&picture->result->query, "counter"))
        text_printf(text, " · values from %s to %s",
                    label_number(heatmap->least, heatmap->unit, SHORTEN_LARGE).text,
                    label_number(heatmap->most, heatmap->unit, SHORTEN_LARGE).text);
    if (heatmap->mutes_light_rows && heatmap->loads.light_rows > 0 && !binned)
        text_add(text, " · a thin row is too light to colour");
    if (binned) text_add(text, " · a line shows the highest of its rows");
    svg_text(svg, picture->left + width + 48, svg->y + 6, "", text_string(text));
    if (heatmap->has_missing) {
        svg_box(svg, (Box){picture->left + width + 48, svg->y + 18, 18, 12}, COLOUR_HATCHED);
        svg_text(svg, picture->left + width + 72, svg->y + 24, "", "missing");
    }
    svg->y += 28;
}

static bool svg_draw_heatmap(Svg *svg, const Writer *writer, Task *task)
{
    const Heatmap *heatmap = result_heatmap(writer->result);
    const size_t count = heatmap->channels.count;
    const size_t lines = MAX(MIN(MOST_CELLS / svg->coarseness / count, MOST_LINES), 1);
    size_t rows = writer->result->sheet.row_count;
    /* Among other sections, the leading rows with their names say more than an overview of all. */
    if (svg->placement && !svg->placement->is_alone) rows = MIN(rows, MIN(svg->placement->rows, lines));
    svg->rows_left_out = writer->result->sheet.row_count - rows;
    HeatPicture picture = {svg, writer->result, heatmap, .values = memory_new(count, sizeof(double)),
                           .scores = memory_new(count, sizeof(double))};
    if (heatmap->verdict) {
        text_printf(&picture.label, "%s %s", heatmap->verdict, heatmap->heaviest ? heatmap->heaviest : "");
        svg_text(svg, SVG_MARGIN, svg->y, heatmap->loads.hot_rows > 0 ? "warning" : "",
                 text_string(&picture.label));
        svg->y += SVG_LINE;
    }
    const bool done = rows > lines ? draw_overview(&picture, lines, task) : draw_rows(&picture, rows, task);
    if (done && rows > lines && heatmap->totals)
        draw_figures(&picture, svg->y + 24, "faint end",
                     (const char *[]){"max/mean", "variation", "hottest"});
    if (done && (heatmap->totals || (rows == 1 && svg->rows_left_out == 0))) draw_bars(&picture);
    if (done) draw_legend(&picture, rows > lines);
    free(picture.values);
    free(picture.scores);
    text_done(&picture.label);
    return done;
}

/* Names the cell at the top of the scale, which an overview's lines do not. */
static bool describe_hottest(Text *text, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    double *values = memory_new(heatmap->channels.count, sizeof *values);
    const size_t position = heatmap_merge_bins(heatmap, 0, heatmap->bins.count, values).hottest;
    Page *page = read_leading(result, position, 1, heatmap->first_column + heatmap->channels.count, task);
    if (page) heatmap_row_values(heatmap, page->blocks + heatmap->first_column, 0, values);
    const Spread spread = heatmap_margin(heatmap, sheet_row(&result->sheet, position), values);
    if (page && spread.most > spread.least) {
        const bool is_relative = heatmap->bins.count > 1 &&
                                 (heatmap->scale.kind == SCALE_MEDIAN || heatmap->scale.kind == SCALE_SHARE);
        const size_t place = spread_of(values, heatmap->channels.count).hottest;
        const Value value = values[place] < spread.most
                                ? value_real(spread.most)
                                : block_get(page->blocks[heatmap->first_column + place], 0);
        text_printf(text, " · %s: %s %zu with %s", is_relative ? "highest for its row" : "highest",
                    channel_word(heatmap), spread.hottest,
                    label_number(value, heatmap->unit, SHORTEN_LARGE).text);
        if (heatmap->label_count > 0) {
            text_add(text, " in ");
            heat_append_label(heatmap, page, position, text);
        }
    }
    free(values);
    const bool done = page != NULL;
    page_delete(page);
    return done;
}

static bool describe_doubt(Text *text, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    text_printf(text, DOUBT_MARK " %s.", heatmap->doubt);
    if (heatmap->label_count == 0) return true;
    Page *page = read_leading(result, heatmap->first_doubted, 1, heatmap->first_column, task);
    if (!page) return false;
    text_add(text, " Its row is ");
    heat_append_label(heatmap, page, heatmap->first_doubted, text);
    text_add_char(text, '.');
    page_delete(page);
    return true;
}

static bool describe_heatmap(Caption *caption, Result *result, const ExportSetup *setup, Task *task)
{
    (void)setup;
    const Heatmap *heatmap = result_heatmap(result);
    const Query *query = &result->query;
    const bool by_counter = heatmap->rows_differ;
    caption_add_part(&caption->title, by_counter ? "every counter" : heatmap->metric);
    if (heatmap->is_change) text_add(&caption->title, " against the baseline");
    if (query->by && !by_counter) text_printf(&caption->title, " by %s", query->by);
    text_printf(&caption->details, "%s · %zu %s%s", label_plural(result->sheet.row_count, "row", "rows").text,
                heatmap->channels.count, channel_word(heatmap), heatmap->channels.count == 1 ? "" : "s");
    if (heatmap->stretch > 1) text_printf(&caption->details, ", each the highest of %zu", heatmap->stretch);
    if (heatmap->doubt && !describe_doubt(&caption->doubt, result, task)) return false;
    return heatmap->bins.count == 0 || describe_hottest(&caption->details, result, task);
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
    Viewport viewport = heatmap_viewport(result, (int)text_columns(writer));
    PageRequest request = heatmap_page_request(&viewport, result);
    Page *page =
        print_caption(writer, result, describe_heatmap, task) ? page_read(result, &request, task) : NULL;
    free(request.columns.items);
    if (!page) return false;
    Grid grid = blank_grid(writer, viewport.area.height);
    viewport.cursor = SIZE_MAX;
    draw_heatmap(&grid, result, page, &viewport, false);
    print_grid(writer, &grid);
    page_delete(page);
    return true;
}

static bool write_svg(Writer *writer, Task *task)
{
    return svg_write(writer, describe_heatmap, svg_draw_heatmap, task);
}

static const char *table_option(const Query *query)
{
    if (query->limit != SIZE_MAX) return "--limit";
    const Span name = span_of(query->sort ? query->sort + strspn(query->sort, "+-") : "");
    return span_is(name, "value") || span_is(name, "channel") || span_is(name, "xcd") ? "--sort by cells"
                                                                                      : NULL;
}

const ViewExport heatmap_export = {
    .documents =
        {[DOCUMENT_TEXT] = {SHAPE_PICTURE, print_heatmap}, [DOCUMENT_SVG] = {SHAPE_PICTURE, write_svg}},
    .table_option = table_option,
};
