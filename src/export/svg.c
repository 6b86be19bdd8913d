/* A standalone SVG document: its frame, its shapes and its colours. */
#include "svg.h"

#include "markup.h"

#include <math.h>

enum { TITLE_COLUMNS = 110, CAPTION_COLUMNS = 180 };

const char svg_style[] =
    "text{font:12px 'Helvetica Neue',Arial,'DejaVu Sans',sans-serif;fill:#1f2933;pointer-events:none}\n"
    ".title{font-size:18px}.name{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace}\n"
    ".faint{fill:#616e7c}.warning{fill:#b4480a}.bold{font-weight:bold}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}\n"
    "line.bold{stroke-width:2;stroke-linecap:round}.dashed{stroke-dasharray:5 4}circle{stroke:#fff}\n";

/* Each picture on a page needs an id of its own. */
static void append_hatch_id(Text *out, const Svg *svg)
{
    text_add(out, "hatch");
    if (svg->placement) text_printf(out, "-%zu", svg->placement->number);
}

static void append_definitions(Text *out, const Svg *svg)
{
    text_add(out, "<defs><pattern id=\"");
    append_hatch_id(out, svg);
    text_add(out, "\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">"
                  "<path d=\"M-1 7L7-1M-1 1L1-1M5 7L7 5\" stroke=\"#aab2bd\"/></pattern></defs>\n");
}

static void add_number(Text *out, const char *attribute, double number)
{
    text_printf(out, " %s=\"%.10g\"", attribute, round(number * 100) / 100);
}

static void end_shape(Svg *svg, const char *element, Colour fill)
{
    if (fill == COLOUR_HATCHED) {
        text_add(&svg->body, " fill=\"url(#");
        append_hatch_id(&svg->body, svg);
        text_add(&svg->body, ")\"");
    } else {
        text_printf(&svg->body, " fill=\"#%06x\"", fill);
    }
    if (svg->omits_tips) text_clear(&svg->tip);
    if (svg->tip.length == 0) {
        text_add(&svg->body, "/>\n");
        return;
    }
    text_add(&svg->body, "><title>");
    markup_append(&svg->body, text_string(&svg->tip), LONGEST_TIP);
    text_printf(&svg->body, "</title></%s>\n", element);
    text_clear(&svg->tip);
}

void svg_box(Svg *svg, Box box, Colour fill)
{
    text_add(&svg->body, "<rect");
    add_number(&svg->body, "x", box.x);
    add_number(&svg->body, "y", box.y);
    add_number(&svg->body, "width", box.width);
    add_number(&svg->body, "height", box.height);
    end_shape(svg, "rect", fill);
}

void svg_dot(Svg *svg, double x, double y, double radius, Colour fill)
{
    text_add(&svg->body, "<circle");
    add_number(&svg->body, "cx", x);
    add_number(&svg->body, "cy", y);
    add_number(&svg->body, "r", radius);
    end_shape(svg, "circle", fill);
}

static void add_classes(Text *out, const char *classes)
{
    if (*classes) text_printf(out, " class=\"%s\"", classes);
}

void svg_line(Svg *svg, Box box, Colour stroke, const char *classes)
{
    text_add(&svg->body, "<line");
    add_number(&svg->body, "x1", box.x);
    add_number(&svg->body, "y1", box.y);
    add_number(&svg->body, "x2", box.x + box.width);
    add_number(&svg->body, "y2", box.y + box.height);
    add_classes(&svg->body, classes);
    text_printf(&svg->body, " stroke=\"#%06x\"/>\n", stroke);
}

static void add_text(Svg *svg, double x, double y, const char *classes, const char *text, size_t columns)
{
    enum { MIDDLE_TO_BASELINE = 4 };
    if (!*text) return;
    text_add(&svg->body, "<text");
    add_number(&svg->body, "x", x);
    add_number(&svg->body, "y", y + MIDDLE_TO_BASELINE);
    add_classes(&svg->body, classes);
    text_add_char(&svg->body, '>');
    markup_append(&svg->body, text, columns);
    text_add(&svg->body, "</text>\n");
}

void svg_text(Svg *svg, double x, double y, const char *classes, const char *text)
{
    add_text(svg, x, y, classes, text, CAPTION_COLUMNS);
}

void svg_name(Svg *svg, double x, double y, double width, const char *classes, const char *text)
{
    Label all;
    snprintf(all.text, sizeof all.text, "name%s%s", *classes ? " " : "", classes);
    add_text(svg, x, y, all.text, text, (size_t)(MAX(width, 0) / SVG_NAME_ADVANCE + 0.01));
}

void svg_turned_text(Svg *svg, double x, double y, double degrees, const char *classes, const char *text)
{
    text_printf(&svg->body, "<g transform=\"translate(%.1f %.1f) rotate(%.1f)\">", x, y, -degrees);
    svg_text(svg, 0, 0, classes, text);
    text_add(&svg->body, "</g>\n");
}

Colour svg_legend_colour(LegendEntry entry)
{
    /* The default theme's for kernels. */
    static const Colour palette[LEGEND_ENTRY_COUNT] = {0x5FAFD7, 0xD7875F, 0x5FAF87, 0xAF87D7, 0xD7AF5F,
                                                       0xD75F87, 0x87AF00, 0xAFAFD7, 0xA0A6AE};
    return palette[entry];
}

Colour svg_blend(Colour from, Colour to, double share)
{
    Colour blend = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        blend |= (Colour)lround((from >> shift & 0xFF) * (1 - share) + (to >> shift & 0xFF) * share) << shift;
    return blend;
}

static void draw_caption(Svg *svg, const Caption *caption)
{
    add_text(svg, SVG_MARGIN, svg->y += SVG_MARGIN + 6, "title bold", text_string(&caption->title),
             TITLE_COLUMNS);
    svg_text(svg, SVG_MARGIN, svg->y += SVG_LINE + 4, "faint", text_string(&caption->details));
    if (caption->filter.length > 0)
        svg_text(svg, SVG_MARGIN, svg->y += SVG_LINE, "warning", text_string(&caption->filter));
    if (caption->doubt.length > 0)
        svg_text(svg, SVG_MARGIN, svg->y += SVG_LINE, "warning", text_string(&caption->doubt));
    svg->y += SVG_MARGIN;
}

static void svg_done(Svg *svg)
{
    text_done(&svg->body);
    text_done(&svg->tip);
}

static bool write_document(Writer *writer, const Caption *caption, SvgDrawer *draw, Task *task)
{
    Svg svg = {.coarseness = 1};
    draw_caption(&svg, caption);
    const bool done = draw(&svg, writer, task);
    const int height = (int)ceil(svg.y) + SVG_MARGIN;
    text_printf(&writer->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
                "%d\">\n<title>",
                SVG_WIDTH, height, SVG_WIDTH, height);
    markup_append(&writer->out, text_string(&caption->title), LONGEST_TIP);
    text_printf(&writer->out, "</title>\n<style>\n%s</style>\n", svg_style);
    append_definitions(&writer->out, &svg);
    text_add(&writer->out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    text_append(&writer->out, text_span(&svg.body));
    text_add(&writer->out, "</svg>\n");
    svg_done(&svg);
    return done;
}

/* Draws with less and less detail, until the picture fits its share of the page. The last try may not. */
static bool draw_to_fit(Svg *svg, const Writer *writer, SvgDrawer *draw, Task *task)
{
    static const struct {
        size_t coarseness;
        bool omits_tips;
    } tries[] = {{1, false}, {4, false}, {4, true}, {16, true}, {64, true}};
    for (size_t i = 0; i < COUNT_OF(tries); i++) {
        svg_done(svg);
        *svg = (Svg){.y = SVG_LINE,
                     .placement = writer->placement,
                     .coarseness = tries[i].coarseness,
                     .omits_tips = tries[i].omits_tips};
        if (!draw(svg, writer, task)) return false;
        if (svg->body.length <= writer->placement->bytes) break;
    }
    return true;
}

/* The page's heading has the profile's name and the filter, so the caption leaves them out. */
static bool write_figure(Writer *writer, const Caption *caption, SvgDrawer *draw, Task *task)
{
    Text *out = &writer->out;
    Svg svg = {0};
    const bool done = draw_to_fit(&svg, writer, draw, task);
    text_add(out, "<figure><figcaption>");
    const char *shown = text_string(&caption->title) + strlen(writer->result->profile->name);
    if (span_starts_with(span_of(shown), CAPTION_DOT)) shown += strlen(CAPTION_DOT);
    if (strcmp(shown, writer->result->view->name) != 0) {
        markup_append(out, shown, LONGEST_TIP);
        text_add(out, CAPTION_DOT);
    }
    markup_append(out, text_string(&caption->details), LONGEST_TIP);
    text_add(out, "</figcaption>\n");
    if (svg.body.length > writer->placement->bytes) {
        text_printf(out,
                    "<p class=\"note cut\">The picture is too large for this page. <code>--view %s --format "
                    "svg</code> writes it to a file of its own.</p>\n",
                    writer->result->view->name);
    } else if (svg.body.length > 0) {
        text_printf(out,
                    "<div class=\"scroll\"><svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
                    "role=\"img\"",
                    SVG_WIDTH, (int)ceil(svg.y) + SVG_LINE);
        markup_append_attribute(out, "aria-label", text_string(&caption->title));
        text_add(out, ">\n");
        append_definitions(out, &svg);
        text_append(out, text_span(&svg.body));
        text_add(out, "</svg></div>\n");
        writer->rows_left_out = svg.rows_left_out;
    }
    if (caption->doubt.length > 0) {
        text_add(out, "<p class=\"note doubt\">");
        markup_append(out, text_string(&caption->doubt), LONGEST_TIP);
        text_add(out, "</p>\n");
    }
    text_add(out, "</figure>\n");
    svg_done(&svg);
    return done;
}

bool svg_write(Writer *writer, Describer *describe, SvgDrawer *draw, Task *task)
{
    Caption caption;
    const bool done = caption_init(&caption, writer->result, writer->setup, describe, task) &&
                      (writer->placement ? write_figure : write_document)(writer, &caption, draw, task);
    caption_done(&caption);
    return done;
}

const ExportFormat svg_export = {"svg", "svg", .documents = DOCUMENT_SVG};
