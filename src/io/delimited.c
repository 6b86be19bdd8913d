#include <countertop/io/delimited.h>

#include <csv.h>

enum { LEAST_BUFFER_STEP = 1024, WORD_PADDING = 8 };

typedef struct Collector {
    Fields *fields;
    bool ended;
} Collector;

void fields_done(Fields *fields)
{
    free(fields->spans.items);
    text_done(&fields->storage);
    *fields = (Fields){0};
}

static void take_field(void *bytes, size_t length, void *context)
{
    Fields *fields = ((Collector *)context)->fields;
    text_append(&fields->storage, (Span){bytes, length});
    ARRAY_PUSH(&fields->spans, (Span){NULL, length});
}

static void take_end(int terminator, void *context)
{
    (void)terminator;
    ((Collector *)context)->ended = true;
}

/* The storage moved as it grew, so the spans get their addresses last. Number parsing reads whole words. */
static void point_spans(Fields *fields)
{
    text_repeat(&fields->storage, '\0', WORD_PADDING);
    const char *next = fields->storage.bytes;
    for (size_t i = 0; i < fields->spans.count; i++) {
        fields->spans.items[i].bytes = next;
        next += fields->spans.items[i].length;
    }
}

/* Callbacks cannot stop libcsv, so it is fed up to one possible end of the record at a time. */
static Splitting feed(struct csv_parser *parser, Collector *collector, Span text, bool is_last,
                      size_t *length)
{
    /* Concatenated files keep their byte-order marks, and libcsv would refuse one that stands before a quote.
     */
    *length = span_starts_with(text, BYTE_ORDER_MARK "\"") ? strlen(BYTE_ORDER_MARK) : 0;
    while (*length < text.length && !collector->ended) {
        const char *line = text.bytes + *length;
        size_t size = 1;
        while (*length + size < text.length && line[size - 1] != '\n' && line[size - 1] != '\r') size++;
        /* libcsv grows its buffer by a fixed step, which is quadratic in a field that has no end. */
        csv_set_blk_size(parser, MAX(*length + size, (size_t)LEAST_BUFFER_STEP));
        if (csv_parse(parser, line, size, take_field, take_end, collector) != size) {
            if (csv_error(parser) != CSV_EPARSE) memory_exhausted();
            return SPLIT_BAD_QUOTE;
        }
        *length += size;
    }
    if (collector->ended) return SPLIT_DONE;
    if (!is_last) return SPLIT_INCOMPLETE;
    return csv_fini(parser, take_field, take_end, collector) == 0 ? SPLIT_DONE : SPLIT_BAD_QUOTE;
}

Splitting fields_split_record(Fields *fields, Span text, char delimiter, bool is_last, size_t *length)
{
    fields->spans.count = 0;
    text_clear(&fields->storage);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    Collector collector = {.fields = fields};
    const Splitting splitting = feed(&parser, &collector, text, is_last, length);
    csv_free(&parser);
    point_spans(fields);
    return splitting;
}

bool fields_split_line(Fields *fields, Span line, char delimiter)
{
    size_t length = 0;
    if (fields_split_record(fields, line, delimiter, true, &length) != SPLIT_DONE) return false;
    for (size_t i = 0; i < fields->spans.count; i++)
        fields->spans.items[i] = span_trim(fields->spans.items[i]);
    return true;
}

size_t fields_filled(const Fields *fields)
{
    size_t count = fields->spans.count;
    while (count > 0 && fields->spans.items[count - 1].length == 0) count--;
    return count;
}
