#include <countertop/load/experiment.h>

#include <countertop/base/regex.h>
#include <countertop/model/dispatches.h>
#include <countertop/model/reading.h>

#include <ctype.h>
#include <math.h>

/* Runs whose times are this far apart are not taken for repeats. */
#define UNLIKE_RATIO 1.5

/* The length of the number at the start, which may have a fraction. */
static size_t number_length(const char *text)
{
    const size_t whole = strspn(text, "0123456789");
    return whole > 0 && text[whole] == '.' && isdigit((unsigned char)text[whole + 1])
               ? whole + 1 + strspn(text + whole + 1, "0123456789")
               : whole;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    while (*a && *b) {
        const size_t lengths[] = {number_length(a), number_length(b)};
        if (lengths[0] > 0 ? lengths[1] == 0 : *a != *b) return false;
        a += MAX(lengths[0], 1);
        b += MAX(lengths[1], 1);
    }
    return *a == *b;
}

static Span program_of_command(const char *command)
{
    return (Span){command, strcspn(command, " ")};
}

/* The passes of one profile differ in their counters. */
static bool has_counters_of(const Table *table, const Table *other)
{
    for (size_t i = 0; i < other->columns.count; i++)
        if (other->columns.items[i].is_counter && !table_find(table, other->columns.items[i].name))
            return false;
    return true;
}

static bool are_alike(const Profile *a, const Profile *b)
{
    if (strcmp(a->path, b->path) == 0 || !differ_only_in_numbers(a->path, b->path)) return false;
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const Table *left = a->tables[subject];
        const Table *right = b->tables[subject];
        if (subject == SUBJECT_ACTIVITIES || (!left && !right)) continue;
        if (!left || !right || !has_counters_of(left, right) || !has_counters_of(right, left)) return false;
    }
    return !a->command || !b->command ||
           span_equals(program_of_command(a->command), program_of_command(b->command));
}

bool profiles_are_alike(Profile *const *profiles, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!are_alike(profiles[0], profiles[i])) return false;
    return count > 1 && (profile_has_kernels(profiles[0]) || profiles[0]->tables[SUBJECT_RUNS]);
}

static bool keep_longest(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    double *longest = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        *longest = fmax(*longest, value_or_nan(block_get(blocks[0], row)));
    return true;
}

/* Sets the longest runtime, or the span of the trace; 0 if the profile has neither. */
static bool measure_time(const Profile *profile, Task *task, double *time)
{
    const Table *runs = profile->tables[SUBJECT_RUNS];
    const Column *runtime = runs ? table_standard(runs, COLUMN_RUNTIME) : NULL;
    *time = 0;
    if (runtime) {
        RowSet *rows = row_set_all(runs->row_count);
        const bool done = columns_scan(task, &(Scan){runtime, 1, rows, true, time, keep_longest});
        row_set_release(rows);
        return done;
    }
    TimeSpan span;
    if (!profile_span(profile, task, &span)) return false;
    if (span.end > span.start) *time = (double)span.end - (double)span.start;
    return true;
}

/* Of three or more, the slowest may be as slow as it likes, since a first run often is. */
bool profiles_find_if_repeats(Profile *const *profiles, size_t count, Task *task, bool *are_repeats)
{
    *are_repeats = profiles_are_alike(profiles, count);
    double least = INFINITY;
    double most = 0;
    double second = 0;
    for (size_t i = 0; *are_repeats && i < count; i++) {
        double time = 0;
        if (!measure_time(profiles[i], task, &time)) return false;
        if (time > 0) least = fmin(least, time);
        second = fmax(second, fmin(most, time));
        most = fmax(most, time);
    }
    *are_repeats = *are_repeats && (count > 2 ? second : most) < UNLIKE_RATIO * least;
    return true;
}

size_t profiles_common_folder(Profile *const *profiles, size_t count)
{
    const char *first = profiles[0]->path;
    size_t length = strlen(first);
    for (size_t i = 1; i < count; i++)
        while (strncmp(first, profiles[i]->path, length) != 0) length--;
    while (length > 0 && first[length - 1] != '/') length--;
    return length;
}

/* The number at that place among a name's numbers. */
static Span number_at(const char *name, size_t place)
{
    for (; *name; name += MAX(number_length(name), 1))
        if (number_length(name) > 0 && place-- == 0) return (Span){name, number_length(name)};
    return span_of("");
}

/* The word before a number, or else after it, names it. */
static Span word_beside(const char *name, Span number)
{
    const char *end = number.bytes;
    while (end > name && !isalnum((unsigned char)end[-1])) end--;
    const char *start = end;
    while (start > name && isalpha((unsigned char)start[-1])) start--;
    if (start < end) return span_between(start, end);
    for (start = number.bytes + number.length; *start && !isalnum((unsigned char)*start); start++) continue;
    for (end = start; isalpha((unsigned char)*end); end++) continue;
    return start < end ? span_between(start, end) : span_of("number");
}

static bool has_column(const Profile *profile, const char *name)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
        if (profile->tables[subject] && table_find(profile->tables[subject], name)) return true;
    return false;
}

/* Where the text begins that leads to a number: it is only the word before it, unless that also leads to an
 * earlier one. */
static const char *lead_of(const char *path, Span number)
{
    const char *start = number.bytes;
    while (start > path && !isalnum((unsigned char)start[-1])) start--;
    while (start > path && isalpha((unsigned char)start[-1])) start--;
    const size_t length = (size_t)(number.bytes - start);
    for (const char *c = path; c < start; c++)
        if (strncmp(c, start, length) == 0 && isdigit((unsigned char)c[length])) return path;
    return start;
}

static void append_parameter(Text *text, const Profile *profile, const char *path, Span number,
                             bool has_fraction)
{
    Text name = {0};
    Text entry = {0};
    text_append(&name, word_beside(path, number));
    for (;; text_add(&name, "_n")) {
        text_clear(&entry);
        text_printf(&entry, " %s=", text_string(&name));
        if (!strstr(text_string(text), text_string(&entry)) && !has_column(profile, text_string(&name)))
            break;
    }
    text_add(text, text_string(&entry));
    text_done(&entry);
    for (const char *c = lead_of(path, number); c < number.bytes; c += MAX(number_length(c), 1)) {
        if (number_length(c) > 0)
            text_add(text, "[\\d.]+");
        else if (*c == ' ')
            text_add(text, "\\s");
        else
            text_printf(text, "%s%c", strchr("\\^$.|?*+()[]{}", *c) ? "\\" : "", *c);
    }
    text_add(text, has_fraction ? "(\\d+(?:\\.\\d+)?)" : "(\\d+)");
    text_done(&name);
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

static Span folder_of(const Profile *profile)
{
    return (Span){profile->path, folder_length(profile->path)};
}

static bool have_own_folders(Profile *const *profiles, size_t count)
{
    HashIndex by_folder = {0};
    bool are_own = true;
    for (uint32_t i = 0; are_own && i < count; i++) {
        const uint64_t hash = hash_span(folder_of(profiles[i]));
        HashProbe probe = hash_probe(&by_folder, hash);
        for (uint32_t k = 0; hash_probe_next(&probe, &k);)
            are_own &= !span_equals(folder_of(profiles[i]), folder_of(profiles[k]));
        hash_index_add(&by_folder, hash, i);
    }
    hash_index_done(&by_folder);
    return are_own;
}

/* Where each profile has a folder of its own, the numbers in the files' names are those of processes. */
void propose_parameters(Text *text, Profile *const *profiles, size_t count)
{
    const size_t common = profiles_common_folder(profiles, count);
    const char *path = profiles[0]->path + common;
    const char *end = path + (have_own_folders(profiles, count) ? folder_length(path) : strlen(path));
    Text all = {0};
    for (size_t place = 0;; place++) {
        const Span first = number_at(path, place);
        if (first.length == 0 || first.bytes >= end) break;
        bool differs = false;
        bool has_fraction = false;
        for (size_t i = 0; i < count; i++) {
            const Span own = number_at(profiles[i]->path + common, place);
            differs |= !span_equals(own, first);
            has_fraction |= memchr(own.bytes, '.', own.length) != NULL;
        }
        if (differs) append_parameter(&all, profiles[0], path, first, has_fraction);
    }
    text_append(text, span_trim(text_span(&all)));
    text_done(&all);
}

bool options_add_parameter(ReadOptions *options, StringPool *strings, Span parameter, Error *error)
{
    const char *text = strings_intern(strings, parameter);
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || strchr(text, '\n'))
        return error_usage(error, "--parameter '%s': write NAME=REGEX, such as 'threads=_(\\d+)'", text);
    Regex *regex = regex_new(equals + 1, REGEX_EXACT_CASE, error);
    regex_delete(regex);
    if (!regex) return error_quote(error, "--parameter", equals + 1);
    options->parameters =
        strings_printf(strings, "%s%s\n", options->parameters ? options->parameters : "", text);
    options->stacks = true;
    return true;
}
