/* Lengths here are in bytes, of which a character has at least as many as it has cells. */
#include "elision.h"

#include <countertop/base/utf8.h>

#include <stdio.h>

#define ELLIPSIS "…"
#define BREAK_MARK "›"

enum { LONGEST_LEAD = 12, MOST_WORDS = 32, NUMBER_ROOM = 2, LEAST_READABLE = 4, WHOLE_WORD = 9 };

/* A word in which the name parts from another, at the byte `place`. */
typedef struct Word {
    size_t from;
    size_t place;
    size_t to;
} Word;

/* The name stays up to `head`, and then from `from` to `to`. */
typedef struct Cut {
    size_t head;
    size_t from;
    size_t to;
} Cut;

typedef struct Elision {
    Span name;
    size_t room;       /* beside the ellipsis */
    size_t least_head; /* the function's name, or the start of one that is too long itself */
    Word words[MOST_WORDS];
    size_t word_count;
} Elision;

static bool continues_character(Span name, size_t place)
{
    return place < name.length && (name.bytes[place] & 0xC0) == 0x80;
}

static bool joins_word(char c)
{
    return is_word(c) && c != '_';
}

static bool is_inside_word(Span name, size_t place)
{
    return continues_character(name, place) ||
           (place > 0 && place < name.length && joins_word(name.bytes[place - 1]) &&
            joins_word(name.bytes[place]));
}

/* The end of the last whole word up to `end`, if that is not before `least`; otherwise of a character. */
static size_t end_of_words(Span name, size_t least, size_t end)
{
    if (end >= name.length) return name.length;
    size_t whole = end;
    while (whole > least && (is_inside_word(name, whole) || strchr(" ,_<(:", name.bytes[whole - 1]))) whole--;
    if (whole > 0 && !is_inside_word(name, whole)) return whole;
    while (end > 0 && continues_character(name, end)) end--;
    return end;
}

static Word word_at(Span name, size_t place)
{
    /* Where a separator differs, the word before it is the shorter of two that start alike. */
    const bool ends_word = place > 0 && !joins_word(name.bytes[place]) && joins_word(name.bytes[place - 1]);
    if (ends_word) place--;
    Word word = {place, place, place + 1};
    while (place - word.from < LONGEST_LEAD && is_inside_word(name, word.from)) word.from--;
    if (is_inside_word(name, word.from)) word.from = place;
    while (word.from > 0 && continues_character(name, word.from)) word.from--;
    while (continues_character(name, word.place + 1)) word.place++;
    while (is_inside_word(name, word.to)) word.to++;
    return word;
}

static void find_words(Elision *elision, const IndexArray *differences)
{
    for (size_t i = differences->count; i-- > 0;) {
        const size_t place = MIN(differences->items[i], elision->name.length - 1);
        if (place < elision->least_head) continue;
        const Word word = word_at(elision->name, place);
        const size_t count = elision->word_count;
        if (count == MOST_WORDS || (count > 0 && elision->words[count - 1].from == word.from))
            elision->word_count--;
        elision->words[elision->word_count++] = word;
    }
}

/* A whole word counts for most, and one that is cut before it can be read for least. */
static size_t merit_of_word(const Word *word, Cut cut)
{
    const size_t end = word->from >= cut.from && word->from < cut.to ? cut.to : cut.head;
    if (word->to <= end) return WHOLE_WORD;
    const size_t shown = end >= word->from + LEAST_READABLE ? MIN(end - word->from, WHOLE_WORD - 2) : 0;
    return shown + (word->place < end);
}

/* The first word that is no number says what sort of kernel it is, and the last tells it from the one most
 * like it. */
static size_t merit_of(const Elision *elision, Cut cut)
{
    size_t merit = 0;
    bool has_sort = false;
    for (size_t i = 0; i < elision->word_count; i++) {
        const Word *word = &elision->words[i];
        const bool is_sort = !has_sort && !is_digit(elision->name.bytes[word->from]);
        has_sort |= is_sort;
        merit += (is_sort ? 8 : i + 1 == elision->word_count ? 3 : 1) * merit_of_word(word, cut);
    }
    return merit;
}

/* Tries each word as the end of the head, with each later one as the start of the rest. */
static Cut best_cut(const Elision *elision)
{
    Cut best = {elision->room, 0, 0};
    size_t most = merit_of(elision, best);
    for (size_t kept = 0; kept < elision->word_count; kept++) {
        const size_t ends[] = {kept > 0 ? elision->words[kept - 1].to : elision->least_head,
                               kept > 0 ? elision->words[kept - 1].place + 1 : elision->least_head};
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            for (size_t next = kept; ends[i] < elision->room && next < elision->word_count; next++) {
                const size_t from = elision->words[next].from;
                const Cut cut = {ends[i], from, MIN(from + elision->room - ends[i], elision->name.length)};
                const size_t merit = from > cut.head ? merit_of(elision, cut) : 0;
                if (merit <= most) continue;
                best = cut;
                most = merit;
            }
        }
    }
    return best;
}

/* Ends both parts between words where that loses no difference, and gives the room that is left to the head
 * first. */
static Cut tidy(const Elision *elision, Cut cut)
{
    const Span name = elision->name;
    size_t needed = cut.from;
    for (size_t i = 0; i < elision->word_count; i++)
        if (merit_of_word(&elision->words[i], cut) > 0)
            needed = MAX(needed, MIN(elision->words[i].to, cut.to));
    if (cut.to > cut.from && cut.to < name.length) cut.to = end_of_words(name, needed, needed);
    const size_t end = elision->room - (cut.to - cut.from);
    const size_t least = cut.to > cut.from ? cut.head : end;
    cut.head = end_of_words(name, least, end);
    if (cut.to > cut.from && cut.head >= cut.from)
        return (Cut){end_of_words(name, elision->room, elision->room)};
    if (cut.to > cut.from && !is_inside_word(name, cut.to))
        cut.to = end_of_words(name, cut.to, cut.from + elision->room - cut.head);
    return cut;
}

/* Gives false, and appends nothing, unless the whole name fits without the spaces after its commas. */
static bool append_closed_up(Text *text, Span name, size_t width)
{
    const size_t start = text->length;
    const char *kept = name.bytes;
    for (const char *at = kept, *end = at + name.length;
         (at = memchr(at, ',', (size_t)(end - at))) != NULL;) {
        if (++at == end || *at != ' ') continue;
        text_append(text, span_between(kept, at));
        kept = at + 1;
    }
    text_append(text, span_between(kept, name.bytes + name.length));
    const Span closed = span_after(text_span(text), start);
    const bool fits = utf8_head(closed, width).length == closed.length;
    if (!fits) text_splice(text, start, closed.length, span_of(""));
    return fits;
}

/* A number means nothing unless it is whole, whereas the word before the ellipsis can spare its last letters.
 */
static Cut complete_number(const Elision *elision, Cut cut)
{
    if (cut.to == cut.from || !is_digit(elision->name.bytes[cut.from])) return cut;
    Cut whole = cut;
    while (is_inside_word(elision->name, whole.to)) whole.to++;
    if (elision->least_head + LEAST_READABLE + whole.to - whole.from > elision->room) return cut;
    whole.head = MIN(cut.head, elision->room - (whole.to - whole.from));
    return continues_character(elision->name, whole.head) ? cut : whole;
}

static Cut cut_to_fit(Span name, const IndexArray *differences, size_t room)
{
    Elision elision = {name, room};
    size_t function = 0;
    while (function < name.length && name.bytes[function] != '<' && name.bytes[function] != '(') function++;
    elision.least_head =
        function + NUMBER_ROOM <= room ? function : end_of_words(name, (room + 1) / 4, (room + 1) * 2 / 5);
    find_words(&elision, differences);
    return complete_number(&elision, tidy(&elision, best_cut(&elision)));
}

/* Whether what follows the ellipsis stops within a word or within brackets that it opens. Without a mark, 51
 * would then pass for a number that is 512. */
static bool breaks_off(Span name, Cut cut)
{
    if (cut.to == cut.from || cut.to == name.length) return false;
    int depth = 0;
    for (size_t i = cut.from; i < cut.to; i++)
        depth = MAX(depth + (name.bytes[i] == '<') - (name.bytes[i] == '>'), 0);
    return depth > 0 || is_inside_word(name, cut.to);
}

void append_elided(Text *text, Span name, const IndexArray *differences, size_t width)
{
    if (append_closed_up(text, name, width)) return;
    const size_t room = MAX(width, 1) - 1;
    Cut cut = cut_to_fit(name, differences, room);
    if (breaks_off(name, cut) && cut.head + cut.to - cut.from >= room)
        cut = cut_to_fit(name, differences, room - 1);
    const Span rest = {name.bytes + cut.from, cut.to - cut.from};
    text_append(text, (Span){name.bytes, cut.head});
    if (!span_starts_with(rest, ELLIPSIS))
        text_add(text, ELLIPSIS); /* a profiler may have cut the name already */
    text_append(text, rest);
    if (breaks_off(name, cut)) text_add(text, BREAK_MARK);
}

void append_numbered(Text *text, Span form, size_t number, size_t width)
{
    char suffix[24];
    const size_t room = width - MIN((size_t)snprintf(suffix, sizeof suffix, " #%zu", number), width);
    Span head = utf8_head(form, room);
    const bool is_cut = head.length < form.length;
    const char *ellipsis = memmem(head.bytes, head.length, ELLIPSIS, strlen(ELLIPSIS));
    if (is_cut && ellipsis) {
        const size_t after = (size_t)(ellipsis - form.bytes) + strlen(ELLIPSIS);
        const bool is_readable =
            head.length >= after + LEAST_READABLE && is_letter(form.bytes[head.length - 1]);
        while (!is_readable && head.length > after &&
               (is_inside_word(form, head.length) || !joins_word(form.bytes[head.length - 1])))
            head.length--;
    }
    const bool needs_ellipsis = is_cut && !ellipsis && room > 0;
    text_append(text, needs_ellipsis ? utf8_head(form, room - 1) : head);
    if (needs_ellipsis) text_add(text, ELLIPSIS);
    text_add(text, suffix + (room == 0));
}
