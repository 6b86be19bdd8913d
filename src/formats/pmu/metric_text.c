#include "metric_text.h"

#define TOPDOWN_SECTION "Topdown tree"

enum { DEEPEST_TREE = 16 };

extern const char built_in_cpi_stacks[];

typedef struct Place {
    const ListedMetric *parent; /* may be NULL */
    const char *section;
    bool is_in_stack;
    bool is_in_topdown;
    bool is_written;
} Place;

typedef struct Writer {
    StringPool *strings;
    const ListedMetrics *metrics;
    Place *places;    /* for each metric */
    IndexArray order; /* of the metrics; some come twice */
    Text text;
} Writer;

static Place *place_of(const Writer *writer, const ListedMetric *metric)
{
    return &writer->places[metric - writer->metrics->items];
}

static const ListedMetric *find_translated(const Writer *writer, Span name, const char *core)
{
    const ListedMetric *metric = listed_metrics_find(writer->metrics, name, core);
    return metric && !metric->reason ? metric : NULL;
}

/* Text from a file must stay one line, with neither a comment nor a continuation. */
static const char *as_line(StringPool *strings, Span text)
{
    Text line = {0};
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        if (c == '#')
            text_add(&line, i + 1 < text.length && text.bytes[i + 1] == ' ' ? "number" : "");
        else
            text_add_char(&line, (char)((unsigned char)c < ' ' ? ' ' : c == '\\' ? '/' : c));
    }
    const char *kept = strings_intern_present(strings, span_trim(text_span(&line)));
    text_done(&line);
    return kept;
}

/* Intel puts the parts of a metric in the group METRIC_group. */
static void read_groups(const Writer *writer, const ListedMetric *metric)
{
    Place *place = place_of(writer, metric);
    const char *groups = metric->entry->fields[ENTRY_GROUPS];
    Span rest = span_of(groups ? groups : "");
    for (Span group; span_next_part(&rest, ';', &group);) {
        if (!place->section) place->section = as_line(writer->strings, group);
        if (!span_ends_with(group, "_group")) continue;
        const ListedMetric *parent =
            find_translated(writer, (Span){group.bytes, group.length - strlen("_group")}, metric->core);
        if (!parent || parent == metric) continue;
        place->parent = parent;
        place->is_in_topdown = place_of(writer, parent)->is_in_topdown = true;
    }
    if (!place->section) place->section = strings_intern_text(writer->strings, "Ungrouped");
}

/* Reads a line "WHOLE PART..." of a stack. */
static void place_parts(Writer *writer, Span line)
{
    Span name;
    const ListedMetric *whole = span_next_word(&line, &name) ? find_translated(writer, name, NULL) : NULL;
    while (whole && span_next_word(&line, &name)) {
        const ListedMetric *part = find_translated(writer, name, NULL);
        if (!part) continue;
        Place *above = place_of(writer, whole);
        if (!above->is_in_stack) {
            *above = (Place){.section = place_of(writer, part)->section, .is_in_stack = true};
            ARRAY_PUSH(&writer->order, (uint32_t)(whole - writer->metrics->items));
        }
        *place_of(writer, part) = (Place){whole, above->section, .is_in_stack = true};
        ARRAY_PUSH(&writer->order, (uint32_t)(part - writer->metrics->items));
    }
}

static void place_stack(Writer *writer)
{
    bool applies = false;
    Span rest = span_of(built_in_cpi_stacks);
    for (Span line; span_next_line(&rest, &line);) {
        if (span_starts_with(line, "with "))
            applies = find_translated(writer, span_after(line, strlen("with ")), NULL) != NULL;
        else if (applies && !span_starts_with(line, "#"))
            place_parts(writer, line);
    }
}

static const char *unit_of(const Writer *writer, const ListedMetric *metric)
{
    const char *unit = metric->unit ? as_line(writer->strings, span_of(metric->unit)) : NULL;
    if (unit) return strcmp(unit, "%") == 0 ? "percent" : unit;
    if (place_of(writer, metric)->is_in_stack) return "cycles/instruction";
    return metric->term.degree == 1 ? "count" : NULL;
}

static void write_about(Writer *writer, const ListedMetric *metric)
{
    const char *const *fields = metric->entry->fields;
    const char *given = fields[ENTRY_BRIEF] ? fields[ENTRY_BRIEF] : fields[ENTRY_DETAILS];
    const char *about = given ? as_line(writer->strings, span_of(given)) : NULL;
    if (about || metric->is_of_first_one)
        text_printf(&writer->text, "    about %s%s\n", about ? about : "",
                    metric->is_of_first_one ? " (of chip or core 0)" : "");
}

/* Writes the metric, and then its parts. `root` is that of its tree. */
static void write_tree(Writer *writer, const ListedMetric *metric, const ListedMetric *root, size_t depth)
{
    Place *place = place_of(writer, metric);
    Text *text = &writer->text;
    place->is_written = true;
    text_printf(text, "metric %s\n", metric->name);
    if (depth > 0) text_printf(text, "    under %s\n", place->parent->name);
    const char *unit = unit_of(writer, metric);
    if (unit) text_printf(text, "    unit %s\n", unit);
    write_about(writer, metric);
    text_printf(text, "    formula %s\n",
                term_scaled(writer->strings, metric->term, '*', metric->scale).formula);
    if (place->is_in_stack) text_printf(text, "    peak %s\n", root->name);
    if (place->is_in_topdown && unit && strcmp(unit, "percent") == 0) text_add(text, "    peak 100\n");
    for (size_t i = 0; depth < DEEPEST_TREE && i < writer->order.count; i++) {
        const uint32_t index = writer->order.items[i];
        if (writer->places[index].parent == metric && !writer->places[index].is_written)
            write_tree(writer, &writer->metrics->items[index], root, depth + 1);
    }
}

/* The second round takes the parts that no root leads to. */
static void write_section(Writer *writer, const char *section)
{
    text_printf(&writer->text, "section %s\n", section);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < writer->order.count; i++) {
            const ListedMetric *metric = &writer->metrics->items[writer->order.items[i]];
            const Place *place = place_of(writer, metric);
            if (place->section == section && !place->is_written && (round > 0 || !place->parent))
                write_tree(writer, metric, metric, 0);
        }
    }
}

static const char *finish(StringPool *strings, Text *text)
{
    const char *whole = strings_intern_present(strings, text_span(text));
    text_done(text);
    return whole;
}

const char *metrics_as_catalog(StringPool *strings, const ListedMetrics *metrics)
{
    Writer writer = {strings, metrics, memory_zeroed(metrics->count, sizeof(Place))};
    for (size_t i = 0; i < metrics->count; i++)
        if (!metrics->items[i].reason) read_groups(&writer, &metrics->items[i]);
    place_stack(&writer);
    for (uint32_t i = 0; i < metrics->count; i++) {
        if (!writer.places[i].is_in_topdown) continue;
        writer.places[i].section = strings_intern_text(strings, TOPDOWN_SECTION);
        ARRAY_PUSH(&writer.order, i);
    }
    for (uint32_t i = 0; i < metrics->count; i++)
        if (!metrics->items[i].reason) ARRAY_PUSH(&writer.order, i);
    if (writer.order.count > 0) text_add(&writer.text, "version 1\nhardware cpu\n");
    for (size_t i = 0; i < writer.order.count; i++) {
        const Place *place = &writer.places[writer.order.items[i]];
        if (!place->is_written) write_section(&writer, place->section);
    }
    free(writer.order.items);
    free(writer.places);
    return finish(strings, &writer.text);
}

const char *metrics_untranslated(StringPool *strings, const ListedMetrics *metrics)
{
    Text text = {0};
    for (size_t i = 0; i < metrics->count; i++) {
        if (!metrics->items[i].reason) continue;
        text_printf(&text, "%s\t", metrics->items[i].name);
        for (const char *at = metrics->items[i].reason; *at; at++)
            text_add_char(&text, (char)((unsigned char)*at < ' ' ? ' ' : *at));
        text_add_char(&text, '\n');
    }
    return finish(strings, &text);
}
