/* A standalone SVG document: its frame, its shapes and its colours. */
#include "svg.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/theme.h>

#include <math.h>

enum { LONGEST_TIP = 600, TITLE_COLUMNS = 110, CAPTION_COLUMNS = 180 };

/* The first eight are the default theme's for kernels. */
static const Colour palette[DISTINCT_COLOURS] = {0x5FAFD7, 0xD7875F, 0x5FAF87, 0xAF87D7, 0xD7AF5F, 0xD75F87,
                                                 0x5F87D7, 0x87AF5F, 0xF2A7C3, 0x7FDBD4, 0xE6DC6A, 0xB08F80};
_Static_assert((int)KERNEL_INKS <= (int)DISTINCT_COLOURS, "each kernel ink has a colour");

static const char definitions[] =
    "<style>\n"
    "text{font:12px 'Helvetica Neue',Arial,'DejaVu Sans',sans-serif;fill:#1f2933;pointer-events:none}\n"
    ".title{font-size:18px}.name{font:11px 'DejaVu Sans Mono',Menlo,Consolas,monospace}\n"
    ".faint{fill:#616e7c}.warning{fill:#b4480a}.bold{font-weight:bold}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}\n"
    "line.bold{stroke-width:2;stroke-linecap:round}.dashed{stroke-dasharray:5 4}circle{stroke:#fff}\n"
    "</style>\n"
    "<defs><pattern id=\"hatch\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">"
    "<path d=\"M-1 7L7-1M-1 1L1-1M5 7L7 5\" stroke=\"#aab2bd\"/></pattern></defs>\n"
    "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

/* Cuts the text to `columns`. XML has no way to write most control characters, so they are dropped. */
static void append_escaped(Text *out, const char *text, size_t columns)
{
    const bool fits = utf8_head(span_of(text), columns).length == strlen(text);
    for (Span rest = fits ? span_of(text) : utf8_head(span_of(text), MAX(columns, 1) - 1); rest.length > 0;) {
        const uint32_t character = utf8_next(&rest);
        if (character == '&' || character == '<' || character == '>')
            text_add(out, character == '&' ? "&amp;" : character == '<' ? "&lt;" : "&gt;");
        else if (character == '\n' || character == '\t')
            text_add_char(out, (char)character);
        else if (character_printable(character) == character && character != 0xFFFE && character != 0xFFFF)
            utf8_append(out, character);
    }
    if (!fits) text_add(out, "…");
}

static void add_number(Text *out, const char *attribute, double number)
{
    text_printf(out, " %s=\"%.10g\"", attribute, round(number * 100) / 100);
}

static void end_shape(Svg *svg, const char *element, Colour fill)
{
    if (fill == COLOUR_HATCHED)
        text_add(&svg->body, " fill=\"url(#hatch)\"");
    else
        text_printf(&svg->body, " fill=\"#%06x\"", fill);
    if (svg->tip.length == 0) {
        text_add(&svg->body, "/>\n");
        return;
    }
    text_add(&svg->body, "><title>");
    append_escaped(&svg->body, text_string(&svg->tip), LONGEST_TIP);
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
    append_escaped(&svg->body, text, columns);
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

Colour svg_kernel_colour(const char *name)
{
    return palette[kernel_ink(name) - INK_KERNEL];
}

void svg_choose_colours(const char *const *names, size_t count, Colour *colours)
{
    bool taken[DISTINCT_COLOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t own = kernel_ink(names[i]) - INK_KERNEL;
        colours[i] = taken[own] ? COLOUR_OTHER : palette[own];
        taken[own] = true;
    }
    for (size_t i = 0, spare = DISTINCT_COLOURS; i < count; i++) {
        if (colours[i] != COLOUR_OTHER) continue;
        while (taken[--spare]) continue;
        colours[i] = palette[spare];
    }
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

bool svg_write(Writer *writer, Describer *describe, SvgDrawer *draw, Task *task)
{
    Svg svg = {0};
    Caption caption;
    bool done = caption_init(&caption, writer->result, writer->setup, describe, task);
    draw_caption(&svg, &caption);
    done = done && draw(&svg, writer, task);
    const int height = (int)ceil(svg.y) + SVG_MARGIN;
    text_printf(&writer->out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d "
                "%d\">\n<title>",
                SVG_WIDTH, height, SVG_WIDTH, height);
    append_escaped(&writer->out, text_string(&caption.title), LONGEST_TIP);
    text_printf(&writer->out, "</title>\n%s", definitions);
    text_append(&writer->out, text_span(&svg.body));
    text_add(&writer->out, "</svg>\n");
    caption_done(&caption);
    text_done(&svg.body);
    text_done(&svg.tip);
    return done;
}

const ExportFormat svg_export = {"svg", "svg", .documents = DOCUMENT_SVG};
