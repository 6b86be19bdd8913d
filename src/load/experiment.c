#include <countertop/load/experiment.h>

#include <countertop/base/regex.h>

#include <ctype.h>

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

bool profiles_are_alike(Profile *const *profiles, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const Profile *first = profiles[0];
        const Profile *own = profiles[i];
        for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
            if (subject != SUBJECT_ACTIVITIES && !own->tables[subject] != !first->tables[subject])
                return false;
        if (own->path == first->path || !differ_only_in_numbers(own->name, first->name)) return false;
        if (own->command && first->command &&
            strncmp(own->command, first->command, strcspn(first->command, " ")) != 0)
            return false;
    }
    return count > 1 && (profile_has_kernels(profiles[0]) || profiles[0]->tables[SUBJECT_RUNS]);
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

static void append_parameter(Text *text, const Profile *profile, Span number, bool has_fraction)
{
    Text name = {0};
    Text entry = {0};
    text_append(&name, word_beside(profile->name, number));
    for (;; text_add(&name, "_n")) {
        text_clear(&entry);
        text_printf(&entry, "%s=", text_string(&name));
        if (!strstr(text_string(text), text_string(&entry)) && !has_column(profile, text_string(&name)))
            break;
    }
    text_printf(text, "%s%s", text->length > 0 ? " " : "", text_string(&entry));
    text_done(&entry);
    for (const char *c = profile->name; c < number.bytes; c += MAX(number_length(c), 1)) {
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

void propose_parameters(Text *text, Profile *const *profiles, size_t count)
{
    for (size_t place = 0; count > 0 && number_at(profiles[0]->name, place).length > 0; place++) {
        const Span first = number_at(profiles[0]->name, place);
        bool differs = false;
        bool has_fraction = false;
        for (size_t i = 0; i < count; i++) {
            const Span own = number_at(profiles[i]->name, place);
            differs |= !span_equals(own, first);
            has_fraction |= memchr(own.bytes, '.', own.length) != NULL;
        }
        if (differs) append_parameter(text, profiles[0], first, has_fraction);
    }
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
