#include <countertop/io/spacing.h>

#include <countertop/base/memory.h>

enum { SAMPLED_LINES = 200, WIDE_GAP = 2 };

static bool is_within_a_name(const Spacing *spacing, char next)
{
    const Span word = {spacing->word, MIN(spacing->word_length, sizeof spacing->word)};
    return spacing->depth > 0 || spacing->last == ',' || span_is(word, "void") ||
           span_is_among(word, spacing->rule.prefixes) ||
           ((next == '(' || next == '[') && !is_digit(word.bytes[0]));
}

static char end_gap(Spacing *spacing, char next)
{
    const bool stays = spacing->gap == 1 && (spacing->rule.least_gap > 1 || is_within_a_name(spacing, next));
    spacing->gap = spacing->word_length = 0;
    if (!stays) spacing->depth = 0;
    return stays ? ' ' : '\t';
}

static void note_character(Spacing *spacing, char c)
{
    if (c == '"') spacing->is_quoted = !spacing->is_quoted;
    if (!spacing->is_quoted && (c == '(' || c == '[' || c == '<')) spacing->depth++;
    if (!spacing->is_quoted && (c == ')' || c == ']' || c == '>')) spacing->depth -= spacing->depth > 0;
    if (spacing->word_length < sizeof spacing->word) spacing->word[spacing->word_length] = c;
    spacing->word_length++;
    spacing->last = c;
}

size_t spacing_convert(Spacing *spacing, Span *input, char *output, size_t capacity)
{
    size_t consumed = 0;
    size_t produced = 0;
    while (consumed < input->length && produced + 2 <= capacity) {
        const char c = input->bytes[consumed++];
        if (c == '\n' || c == '\r') {
            *spacing = (Spacing){spacing->rule};
            output[produced++] = c;
        } else if (!spacing->is_quoted && (c == ' ' || c == '\t' || (c == '#' && !spacing->has_begun))) {
            if (spacing->word_length > 0) spacing->gap += c == '\t' ? WIDE_GAP : 1;
        } else {
            if (spacing->gap > 0) output[produced++] = end_gap(spacing, c);
            output[produced++] = c;
            note_character(spacing, c);
        }
        spacing->has_begun = true;
    }
    *input = span_after(*input, consumed);
    return produced;
}

/* Sets the width, and gives the number of lines that have it. */
static size_t find_width(Respaced *respaced)
{
    size_t widths[SAMPLED_LINES];
    size_t count = 0;
    size_t most = 0;
    bool has_number[SAMPLED_LINES];
    Span rest = text_span(&respaced->text);
    for (Span line; count < SAMPLED_LINES && span_next_line(&rest, &line); count++) {
        widths[count] = 0;
        has_number[count] = false;
        for (Span cell; span_next_part(&line, '\t', &cell); widths[count]++)
            has_number[count] |= cell.length > 0 && is_digit(cell.bytes[cell.length - 1]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t other = 0; other < count; other++) alike += widths[other] == widths[i];
        const bool is_better = alike * widths[i] > most * respaced->width;
        if (widths[i] < 2 || alike < 2 || !has_number[i] || !is_better) continue;
        most = alike;
        respaced->width = widths[i];
    }
    return most;
}

static Respaced respace_by(Span text, SpacingRule rule)
{
    Respaced respaced = {rule};
    text_repeat(&respaced.text, ' ', text.length + 2);
    const size_t length = spacing_convert(&(Spacing){rule}, &text, respaced.text.bytes, respaced.text.length);
    text_splice(&respaced.text, length, respaced.text.length - length, span_of(""));
    return respaced;
}

Respaced respace(Span text, const char *prefixes)
{
    Respaced tries[] = {respace_by(text, (SpacingRule){1, prefixes}),
                        respace_by(text, (SpacingRule){WIDE_GAP, prefixes})};
    const size_t best = find_width(&tries[1]) > find_width(&tries[0]);
    text_done(&tries[!best].text);
    return tries[best];
}
