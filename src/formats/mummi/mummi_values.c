/* The values that a short row does not place. The header's order can rule a name out, but only the user can
 * say which is right.
 */
#include "mummi_page.h"

/* The unplaced values of all PAPI tables. */
typedef struct UnplacedSurvey {
    size_t rows;
    uint64_t first_line;
    size_t fewest;
    size_t most;
    size_t tables;
    bool any_unnamed;
} UnplacedSurvey;

static size_t most_unplaced(const MummiTable *table)
{
    size_t most = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        most = MAX(most, mummi_unplaced_count(table, &table->rows.items[i]));
    return most;
}

/* NULL if there are none for this page. */
static const char *given_names(const Input *input)
{
    const char *page = input->options->named_page;
    return !page || strcmp(page, input->path) == 0 ? input->options->value_names : NULL;
}

static UnplacedSurvey survey_page(const MummiPage *page)
{
    UnplacedSurvey survey = {.fewest = SIZE_MAX};
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        const size_t rows_before = survey.rows;
        for (size_t row = 0; !table->is_eamom && row < table->rows.count; row++) {
            const size_t count = mummi_unplaced_count(table, &table->rows.items[row]);
            if (count == 0) continue;
            if (survey.rows++ == 0) survey.first_line = table->rows.items[row].line;
            survey.fewest = MIN(survey.fewest, count);
            survey.most = MAX(survey.most, count);
        }
        survey.tables += survey.rows > rows_before;
        for (size_t k = 0; k < table->user_names.count; k++)
            survey.any_unnamed |= table->user_names.items[k] == NO_INDEX;
    }
    return survey;
}

static bool refuse_unknown(const Input *input, Error *error, const MummiTable *table, Span name)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = table->leading; i < table->names.count - table->closing; i++)
        suggestion_offer(&suggestion, table->names.items[i]);
    if (!suggestion.best)
        return error_usage(error, "--name-values: the header of %s has no counter '%.*s'", input->path,
                           (int)name.length, name.bytes);
    return error_usage(error, "--name-values: the header of %s has no counter '%.*s'; did you mean %s?",
                       input->path, (int)name.length, name.bytes, suggestion.best);
}

/* The values before and after this one each need a counter of their own, in the header's order. */
static bool check_order(const Input *input, Error *error, const MummiTable *table, size_t position,
                        size_t name)
{
    const char *text = table->names.items[name];
    size_t earliest = table->leading + position;
    for (size_t before = 0; before < position; before++) {
        const uint32_t other = table->user_names.items[before];
        if (other == NO_INDEX) continue;
        if (other == name) return error_usage(error, "--name-values: %s is given twice", text);
        if (other > name)
            return error_usage(error,
                               "--name-values: values keep the header's order, and in %s %s comes before %s",
                               input->path, text, table->names.items[other]);
        earliest = other + (position - before);
    }
    const size_t later_values = table->user_names.count - 1 - position;
    const bool too_early = name < earliest;
    if (!too_early && name + later_values < table->names.count - table->closing) return true;
    return error_usage(error,
                       "--name-values: %s cannot be value %zu of %zu in %s: the header would have too few "
                       "counters left for the values %s it",
                       text, position + 1, table->user_names.count, input->path,
                       too_early ? "before" : "after");
}

static bool name_value(const Input *input, Error *error, MummiTable *table, size_t position, Span given)
{
    const uint32_t name = mummi_find_name(table, given);
    if (name == NO_INDEX) return refuse_unknown(input, error, table, given);
    if (name < table->leading || name >= table->names.count - table->closing)
        return error_usage(error, "--name-values: %s is already placed, at one end of each row",
                           table->names.items[name]);
    if (!check_order(input, error, table, position, name)) return false;
    table->user_names.items[position] = name;
    return true;
}

/* `most` is the number of unplaced values in the page's longest row. */
static bool name_table(const Input *input, Error *error, MummiTable *table, size_t most)
{
    const size_t count = most_unplaced(table);
    while (table->user_names.count < count) ARRAY_PUSH(&table->user_names, NO_INDEX);
    Span rest = span_of(given_names(input) ? given_names(input) : "");
    Span given;
    for (size_t position = 0; span_next_part(&rest, ',', &given); position++) {
        given = span_trim(given);
        if (given.length == 0) continue;
        if (position >= most)
            return error_usage(error, "--name-values: '%.*s' is name %zu, but %s has only %s",
                               (int)given.length, given.bytes, position + 1, input->path,
                               label_plural(most, "unplaced value", "unplaced values").text);
        if (position < count && !name_value(input, error, table, position, given)) return false;
    }
    return true;
}

static void tell_of_unplaced(const Input *input, UnplacedSurvey survey)
{
    const bool may_mix = survey.fewest < survey.most || (survey.tables > 1 && survey.any_unnamed);
    if (!survey.any_unnamed && !may_mix) return;
    Text message = {0};
    text_printf(&message, "%s fewer cells than the header, so only the ends are placed; the values between ",
                label_plural(survey.rows, "row has", "rows have").text);
    if (survey.any_unnamed)
        text_printf(&message, "load as %s until --name-values names them",
                    survey.most == 1 ? "unplaced_1" : "unplaced_1, unplaced_2, ...");
    else
        text_add(&message, "take the names of --name-values by position");
    if (survey.fewest < survey.most)
        text_printf(&message, ". Rows have from %zu to %zu such values", survey.fewest, survey.most);
    else if (may_mix)
        text_printf(&message, ". They come from %zu tables", survey.tables);
    if (may_mix) text_add(&message, ", so one column may mix counters");
    notices_add(input->notices, input->path, survey.first_line, "%s", text_string(&message));
    text_done(&message);
}

bool mummi_name_values(const Input *input, Error *error, MummiPage *page)
{
    const size_t most = survey_page(page).most;
    if (most == 0) {
        /* No error, as the names may be meant for another of the open files. */
        if (given_names(input))
            notices_add(input->notices, input->path, 0, "--name-values is not used: every value is placed");
        return true;
    }
    for (size_t i = 0; i < page->tables.count; i++) {
        MummiTable *table = &page->tables.items[i];
        if (!table->is_eamom && !name_table(input, error, table, most)) return false;
    }
    tell_of_unplaced(input, survey_page(page));
    return true;
}

static bool leaves_room_after(const MummiTable *table, size_t position, size_t name)
{
    for (size_t later = position + 1; later < table->user_names.count; later++)
        if (table->user_names.items[later] != NO_INDEX &&
            name + (later - position) > table->user_names.items[later])
            return false;
    return true;
}

const char *mummi_value_choices(const Input *input, const MummiPage *page)
{
    const MummiTable *widest = NULL;
    for (size_t i = 0; i < page->tables.count; i++)
        if (page->tables.items[i].user_names.count > (widest ? widest->user_names.count : 0))
            widest = &page->tables.items[i];
    if (!widest) return NULL;
    Text choices = {0};
    for (size_t position = 0; position < widest->user_names.count; position++) {
        Error ruled_out;
        for (size_t name = widest->leading; name < widest->names.count - widest->closing; name++)
            if (check_order(input, &ruled_out, widest, position, name) &&
                leaves_room_after(widest, position, name))
                text_printf(&choices, "%s,", widest->names.items[name]);
        text_add_char(&choices, '\n');
    }
    const char *interned = strings_intern(input->engine->strings, text_span(&choices));
    text_done(&choices);
    return interned;
}
