#include "rank_names.h"

#include <countertop/base/hash.h>

enum { MOST_DIGITS = 9 };

/* Words that people number their runs by. */
static const char repeat_words[] = "attempt batch bs case config epoch exp experiment iter iteration level n "
                                   "np pass pmc rep repeat round run "
                                   "seed size stage step test trial try v version";
/* Other words that start the names of folders, and not of hosts. */
static const char folder_words[] =
    "after base baseline before cores data fp gfx gpus job mi new nodes old omp "
    "out output procs prof profile rank ranks result results rocm threads trace";

/* What the names of one cluster's hosts start with. Empty if the folder is not named like a host. */
static Span host_word(Span folder)
{
    Span word = {folder.bytes, 0};
    while (word.length < folder.length && is_letter(folder.bytes[word.length])) word.length++;
    bool has_digit = false;
    for (size_t i = word.length; i < folder.length; i++) {
        const char c = folder.bytes[i];
        if (!is_letter(c) && !is_digit(c) && c != '-' && c != '.') return (Span){"", 0};
        has_digit |= is_digit(c);
    }
    if (span_is_among(word, repeat_words) || span_is_among(word, folder_words)) return (Span){"", 0};
    if (span_starts_with(word, "host") || span_starts_with(word, "node")) return (Span){word.bytes, 4};
    return has_digit || span_ends_with(word, "host") ? word : (Span){"", 0};
}

/* Some consecutive digits in a label. */
typedef struct Digits {
    Span label;
    const char *start;
    const char *end;
} Digits;

static const char *end_of(Span span)
{
    return span.bytes + span.length;
}

/* The label's own ends count as slashes. */
static char character_at(const Digits *digits, const char *base, ptrdiff_t offset)
{
    const ptrdiff_t index = base - digits->label.bytes + offset;
    return (char)(index >= 0 && index < (ptrdiff_t)digits->label.length ? digits->label.bytes[index] : '/');
}

/* The letters that end at the digits, or at one separator before them. */
static Span word_before(const Digits *digits)
{
    const char *end = digits->start - (strchr("_-.=", character_at(digits, digits->start, -1)) != NULL);
    const char *start = end;
    while (is_letter(character_at(digits, start, -1))) start--;
    return span_between(start, end);
}

static bool is_in_folder(const Digits *digits)
{
    return memchr(digits->end, '/', (size_t)(end_of(digits->label) - digits->end)) != NULL;
}

/* A whole name, or a part between points that is no part of a decimal or a version. */
static bool stands_alone(const Digits *digits)
{
    const char before = character_at(digits, digits->start, -1);
    const char after = character_at(digits, digits->end, 0);
    return (before == '/' || (before == '.' && !is_digit(character_at(digits, digits->start, -2)))) &&
           (after == '/' || (after == '.' && !is_digit(character_at(digits, digits->end, 1)))) &&
           !span_is_among(word_before(digits), repeat_words);
}

static bool is_spelled_rank(const Digits *digits)
{
    return span_is_among(word_before(digits), "rank mpirank");
}

static bool is_numbered_file(const Digits *digits)
{
    return stands_alone(digits) && !is_in_folder(digits);
}

static bool is_numbered_folder(const Digits *digits)
{
    return stands_alone(digits) && is_in_folder(digits);
}

static bool is_spelled_process(const Digits *digits)
{
    return span_is_among(word_before(digits), "pid process");
}

static bool is_process(const Digits *digits)
{
    return is_spelled_process(digits) || is_numbered_file(digits);
}

typedef struct Scheme {
    bool (*accepts)(const Digits *digits);
    RankNaming naming;
    bool is_loose; /* hosts may differ too, and so may process ids after the number */
} Scheme;

/* They are tried in this order, and a label joins the first series that it fits. */
static const Scheme schemes[] = {
    {is_spelled_rank, NAMED_BY_RANK, true},      {is_spelled_rank, NAMED_BY_RANK},
    {is_numbered_file, NAMED_BY_NUMBER, true},   {is_numbered_file, NAMED_BY_NUMBER},
    {is_numbered_folder, NAMED_BY_NUMBER, true}, {is_numbered_folder, NAMED_BY_NUMBER},
    {is_process, NAMED_BY_PROCESS, true},
};

/* Moves to the next digits, from `end` on. */
static bool next_digits(Digits *digits)
{
    const char *limit = end_of(digits->label);
    digits->start = digits->end;
    while (digits->start < limit && !is_digit(*digits->start)) digits->start++;
    digits->end = digits->start;
    while (digits->end < limit && is_digit(*digits->end)) digits->end++;
    return digits->start < limit;
}

static bool find_number(const Scheme *scheme, Span label, Digits *last)
{
    bool found = false;
    for (Digits digits = {label, .end = label.bytes}; next_digits(&digits);) {
        if (digits.end - digits.start > MOST_DIGITS || !scheme->accepts(&digits)) continue;
        *last = digits;
        found = true;
    }
    return found;
}

/* Appends a part of a path, with a star for the rank's number and for what may be a process id after it. */
static void add_starred(Text *pattern, Span part, const Digits *number, bool is_loose)
{
    const char *rest = part.bytes;
    for (Digits digits = {part, .end = part.bytes}; next_digits(&digits);) {
        const bool is_id = !is_letter(character_at(&digits, digits.start, -1)) || is_spelled_process(&digits);
        if (digits.start != number->start && !(is_loose && is_id && digits.start > number->start)) continue;
        text_append(pattern, span_between(rest, digits.start));
        text_add_char(pattern, '*');
        rest = digits.end;
    }
    text_append(pattern, span_between(rest, end_of(part)));
}

typedef struct Candidate {
    const char *pattern;
    RankName name;
    bool host_is_doubtful; /* it only counts if the series has several hosts */
} Candidate;

/* Sets the pattern and the host. A host's folder may lie right above the part of the path that has the
 * number, or anywhere below it. */
static void read_parts(const Scheme *scheme, const Digits *number, StringPool *strings, Candidate *candidate)
{
    Text pattern = {0};
    Span rest = number->label;
    for (Span part; span_next_part(&rest, '/', &part);) {
        const bool is_folder = end_of(part) < end_of(number->label);
        const bool is_below = part.bytes > number->start;
        const bool is_above = end_of(part) < number->start &&
                              !memchr(end_of(part) + 1, '/', (size_t)(number->start - end_of(part) - 1));
        const Span word = is_folder && (is_above || is_below) ? host_word(part) : (Span){"", 0};
        if (word.length > 0) {
            candidate->name.host = strings_intern(strings, part);
            candidate->host_is_doubtful =
                is_above && scheme->naming != NAMED_BY_PROCESS && !span_is_among(word, "host node nid");
        }
        if (word.length > 0 && scheme->is_loose)
            text_printf(&pattern, "%.*s*", (int)word.length, word.bytes);
        else
            add_starred(&pattern, part, number, scheme->is_loose);
        if (is_folder) text_add_char(&pattern, '/');
    }
    candidate->pattern = strings_intern(strings, text_span(&pattern));
    text_done(&pattern);
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *left = a;
    const Candidate *right = b;
    if (left->pattern != right->pattern) return strcmp(left->pattern, right->pattern);
    if (left->name.number != right->name.number) return left->name.number < right->name.number ? -1 : 1;
    return left->name.label < right->name.label ? -1 : 1;
}

/* Ranks count from 0 with few gaps. Sizes, random numbers and most repeats do not. */
static bool are_plausible(RankNaming naming, const Candidate *candidates, size_t count)
{
    if (count < 2 || naming == NAMED_BY_PROCESS) return count >= 2;
    for (size_t i = 1; i < count; i++)
        if (candidates[i].name.number == candidates[i - 1].name.number) return false;
    const int64_t first = candidates[0].name.number;
    const bool is_dense = 3 * (int64_t)count >= 2 * (candidates[count - 1].name.number - first + 1);
    return naming == NAMED_BY_RANK ? first == 0 || is_dense : first == 0 && is_dense;
}

static RankSeries series_of(RankNaming naming, const Candidate *candidates, size_t count)
{
    RankSeries series = {naming, candidates[0].pattern};
    bool hosts_differ = false;
    for (size_t i = 1; i < count; i++) hosts_differ |= candidates[i].name.host != candidates[0].name.host;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&series.members, candidates[i].name);
        if (candidates[i].host_is_doubtful && !hosts_differ) series.members.items[i].host = NULL;
    }
    return series;
}

/* Sets the labels that it takes to NULL. */
static void apply_scheme(const Scheme *scheme, StringPool *strings, const NameArray *labels,
                         RankSeriesArray *all_series)
{
    Candidate *candidates = memory_new(labels->count, sizeof *candidates);
    size_t count = 0;
    for (uint32_t i = 0; i < labels->count; i++) {
        Digits number = {0};
        if (!labels->items[i] || !find_number(scheme, span_of(labels->items[i]), &number)) continue;
        candidates[count] =
            (Candidate){.name = {i, strtoll(number.start, NULL, 10), .is_spelled = !stands_alone(&number)}};
        read_parts(scheme, &number, strings, &candidates[count++]);
    }
    qsort(candidates, count, sizeof *candidates, compare_candidates);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && candidates[end].pattern == candidates[first].pattern) end++;
        if (!are_plausible(scheme->naming, candidates + first, end - first)) continue;
        ARRAY_PUSH(all_series, series_of(scheme->naming, candidates + first, end - first));
        for (size_t i = first; i < end; i++) labels->items[candidates[i].name.label] = NULL;
    }
    free(candidates);
}

RankSeriesArray rank_series_find(StringPool *strings, const NameArray *labels, const char *root)
{
    NameArray left = {0};
    const size_t length = strlen(root);
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = labels->items[i];
        const bool is_below = label && strncmp(label, root, length) == 0;
        ARRAY_PUSH(&left, is_below ? label + length + (length > 0 ? strspn(label + length, "/") : 0) : NULL);
    }
    RankSeriesArray all_series = {0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) apply_scheme(&schemes[i], strings, &left, &all_series);
    free(left.items);
    return all_series;
}

/* The innermost folder that is named like a host beyond doubt; NULL if there is none. */
static const char *host_folder(StringPool *strings, const char *label)
{
    const char *host = NULL;
    Span rest = span_of(label);
    for (Span part; span_next_part(&rest, '/', &part) && rest.bytes;) {
        const Span word = host_word(part);
        if (word.length > 0 && span_is_among(word, "host node nid") && is_digit(end_of(part)[-1]))
            host = strings_intern(strings, part);
    }
    return host;
}

static bool is_rank_number(const char *capture)
{
    const size_t length = capture ? strlen(capture) : 0;
    return length > 0 && length <= MOST_DIGITS && strspn(capture, "0123456789") == length;
}

static int compare_chosen(const void *a, const void *b)
{
    const Candidate *left = a;
    const Candidate *right = b;
    if (left->name.number != right->name.number) return left->name.number < right->name.number ? -1 : 1;
    const int order = compare_naturally(left->pattern, right->pattern);
    return order != 0 ? order : left->name.label < right->name.label ? -1 : 1;
}

RankSeries rank_series_by_hand(StringPool *strings, const NameArray *labels, const NameArray *captures)
{
    bool are_numbers = true;
    for (size_t i = 0; i < labels->count; i++)
        are_numbers &= !labels->items[i] || is_rank_number(captures->items[i]);
    Candidate *chosen = memory_new(labels->count, sizeof *chosen);
    size_t count = 0;
    for (uint32_t i = 0; i < labels->count; i++) {
        const char *label = labels->items[i];
        const char *capture = captures->items[i];
        if (!label) continue;
        chosen[count++] =
            (Candidate){capture ? capture : label,
                        {i, are_numbers ? strtoll(capture, NULL, 10) : 0, host_folder(strings, label)}};
    }
    qsort(chosen, count, sizeof *chosen, compare_chosen);
    for (size_t i = 0; !are_numbers && i < count; i++) chosen[i].name.number = (int64_t)i;
    RankSeries series = {NAMED_BY_HAND, "job"};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&series.members, chosen[i].name);
    free(chosen);
    return series;
}

void rank_series_done(RankSeriesArray *all_series)
{
    for (size_t i = 0; i < all_series->count; i++) free(all_series->items[i].members.items);
    free(all_series->items);
}
