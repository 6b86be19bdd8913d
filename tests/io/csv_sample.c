#include "csv_sample.h"

#include <countertop/io/csv/csv_layout.h>

#include <csv.h>

typedef struct Writer {
    const Recipe *recipe;
    uint64_t *seed;
    Text *text;
} Writer;

static bool one_in(const Writer *writer, size_t times)
{
    return times > 0 && random_below(writer->seed, times) == 0;
}

static void add_letters(const Writer *writer, size_t count)
{
    static const char letters[] = "0123456789012345678901234567890123456789abcxyz<>_.";
    for (size_t i = 0; i < count; i++)
        text_add_char(writer->text, letters[random_below(writer->seed, sizeof letters - 1)]);
    /* These end in a comma, a quote and a line feed with the high bit set. */
    if (one_in(writer, 20)) text_add(writer->text, "\xC2\xAC\xC2\xA2\xC2\x8A");
}

static void add_line_end(const Writer *writer)
{
    static const char *const ends[] = {"\n", "\n", "\r\n", "\r"};
    text_add(writer->text, ends[random_below(writer->seed, COUNT_OF(ends))]);
}

static void add_padding(const Writer *writer)
{
    const bool tab = writer->recipe->delimiter != '\t' && one_in(writer, 3);
    text_repeat(writer->text, tab ? '\t' : ' ', random_below(writer->seed, 3));
}

/* A chunk that starts here, inside quotes, sees a record of the right width. */
static void add_decoy(const Writer *writer)
{
    add_line_end(writer);
    for (size_t i = 0; i < writer->recipe->width; i++) {
        if (i > 0) text_add_char(writer->text, writer->recipe->delimiter);
        text_add_char(writer->text, '7');
    }
    add_line_end(writer);
}

static void add_quoted(const Writer *writer, size_t letters, bool odd)
{
    text_add_char(writer->text, '"');
    add_letters(writer, letters);
    for (size_t parts = random_below(writer->seed, 4); parts > 0; parts--) {
        switch (random_below(writer->seed, odd ? 7 : 4)) {
        case 0: text_add_char(writer->text, writer->recipe->delimiter); break;
        case 1: text_add_char(writer->text, ' '); break;
        case 4: text_add(writer->text, "\"\""); break;
        case 5: add_line_end(writer); break;
        case 6: add_decoy(writer); break;
        default: add_letters(writer, random_below(writer->seed, 12));
        }
    }
    text_add_char(writer->text, '"');
}

static void add_field(const Writer *writer, size_t least_letters)
{
    const bool odd = one_in(writer, writer->recipe->odd_one_in);
    const size_t letters = least_letters + (one_in(writer, 4) ? 0 : random_below(writer->seed, 6));
    const bool quoted = one_in(writer, odd ? 2 : 5);
    const bool padded = (odd || !quoted) && one_in(writer, 4);
    if (padded) add_padding(writer);
    if (quoted)
        add_quoted(writer, letters, odd);
    else
        add_letters(writer, letters);
    if (padded) add_padding(writer);
}

static void add_record(const Writer *writer, size_t long_field)
{
    static const char *const faults[] = {"a\"b", "\"a\"b", "\"never closed", "\""};
    const Recipe *recipe = writer->recipe;
    const bool malformed = one_in(writer, recipe->malformed_one_in);
    const bool ragged = malformed && one_in(writer, 2);
    const size_t width = ragged ? 1 + random_below(writer->seed, recipe->width + 2) : recipe->width;
    const size_t special = random_below(writer->seed, width);
    for (size_t i = 0; i < width; i++) {
        if (i > 0) text_add_char(writer->text, recipe->delimiter);
        if (malformed && !ragged && i == special)
            text_add(writer->text, faults[random_below(writer->seed, COUNT_OF(faults))]);
        else
            add_field(writer, (i == special ? long_field : 0) + (i == 1 || width == 1));
    }
}

CsvSample csv_sample_new(const Recipe *recipe, uint64_t *seed)
{
    CsvSample sample = {0};
    Text *text = &sample.text;
    Writer writer = {.recipe = recipe, .text = text};
    writer.seed = seed;
    for (size_t i = 0; i < recipe->width; i++) {
        if (i > 0) text_add_char(text, recipe->delimiter);
        text_printf(text, "f%zu", i);
    }
    ARRAY_PUSH(&sample.lines, 1);
    uint64_t line = 1;
    for (size_t row = 0, counted = 0; row < recipe->rows; row++) {
        add_line_end(&writer);
        while (one_in(&writer, 12)) {
            add_padding(&writer);
            add_line_end(&writer);
        }
        for (; counted < text->length; counted++)
            line += text->bytes[counted] == '\n' ||
                    (text->bytes[counted] == '\r' && text->bytes[counted + 1] != '\n');
        ARRAY_PUSH(&sample.lines, line);
        add_record(&writer, row == recipe->rows / 2 ? recipe->long_field : 0);
    }
    /* Without a line end, a bare last field might count as cut off. */
    if (text->bytes[text->length - 1] != '"') add_line_end(&writer);
    while (one_in(&writer, 2)) add_line_end(&writer);
    pad_for_scanning(text);
    return sample;
}

void csv_sample_done(CsvSample *sample)
{
    text_done(&sample->text);
    free(sample->lines.items);
}

void pad_for_scanning(Text *text)
{
    for (size_t i = 0; i < SCAN_PADDING; i++) text_add_char(text, "\n,\"\r"[i % 4]);
    text->length -= SCAN_PADDING;
}

static void define_field(void *bytes, size_t length, void *context)
{
    Definition *definition = context;
    ARRAY_PUSH(&definition->fields, strings_intern(definition->strings, (Span){bytes ? bytes : "", length}));
}

static void define_end(int terminator, void *context)
{
    Definition *definition = context;
    ARRAY_PUSH(&definition->record_ends, (uint32_t)definition->fields.count);
}

Definition definition_of(Span text, char delimiter, StringPool *strings)
{
    Definition definition = {strings};
    struct csv_parser parser;
    assert_int_equal(csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI), 0);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, text.length + 1);
    definition.stopped_at_a_fault =
        csv_parse(&parser, text.bytes, text.length, define_field, define_end, &definition) != text.length ||
        csv_fini(&parser, define_field, define_end, &definition) != 0;
    csv_free(&parser);
    return definition;
}

void definition_done(Definition *definition)
{
    free(definition->fields.items);
    free(definition->record_ends.items);
}
