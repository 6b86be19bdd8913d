#include <countertop/formula/rule.h>

#include "syntax.h"

static bool check_formula(StringPool *strings, const char *formula, Error *error)
{
    return syntax_check(strings, formula, error) || error_quote(error, "formula", formula);
}

/* Reads "FORMULA" or "FORMULA as UNIT". */
static bool read_slot(StringPool *strings, Span slot, Phrase *phrase, Error *error)
{
    Span before = {0};
    Span last = {0};
    Span rest = slot;
    for (Span word; span_next_word(&rest, &word); last = word) before = last;
    if (before.bytes && span_is(before, "as")) {
        phrase->unit = unit_named(last);
        slot = span_between(slot.bytes, before.bytes);
        if (phrase->unit == UNIT_NONE)
            return error_usage(error, "after 'as' comes percent, ns, bytes, bytes/s, FLOP/s or op/s");
    }
    phrase->formula = strings_intern(strings, span_trim(slot));
    return check_formula(strings, phrase->formula, error);
}

static bool read_sentence(Sentence *sentence, StringPool *strings, const char *text, Error *error)
{
    sentence->count = 0;
    for (const char *open = NULL; (open = strchr(text, '{')) != NULL;) {
        const char *close = strchr(open, '}');
        if (!close) return error_usage(error, "a { has no }");
        Phrase phrase = {strings_intern(strings, span_between(text, open))};
        if (!read_slot(strings, span_between(open + 1, close), &phrase, error)) return false;
        ARRAY_PUSH(sentence, phrase);
        text = close + 1;
    }
    ARRAY_PUSH(sentence, (Phrase){strings_intern_text(strings, text)});
    return true;
}

static bool read_flag(ThresholdRule *rule, Span keyword, Span rest)
{
    if (span_is(keyword, "over") && (span_is(rest, "kernels") || span_is(rest, "runs")))
        rule->over_runs = span_is(rest, "runs");
    else if (span_is(keyword, "needs") && span_is(rest, "trace"))
        rule->needs_trace = true;
    else if (span_is(keyword, "data") && rest.length == 0)
        rule->about_data = true;
    else if (span_is(keyword, "fallback") && rest.length == 0)
        rule->is_fallback = true;
    else
        return false;
    return true;
}

static bool read_line(ThresholdRule *rule, StringPool *strings, Span keyword, Span rest, Error *error)
{
    const struct {
        const char *keyword;
        const char **text;
        bool is_formula;
    } lines[] = {{"where", &rule->where, true}, {"shows", &rule->metric, true}, {"advice", &rule->advice},
                 {"for", &rule->architectures}, {"view", &rule->view},          {"by", &rule->by},
                 {"collect", &rule->remedy}};
    const char *text = strings_intern_repaired(strings, rest);
    for (size_t i = 0; rest.length > 0 && i < COUNT_OF(lines); i++) {
        if (!span_is(keyword, lines[i].keyword)) continue;
        if (*lines[i].text) return error_usage(error, "%s has '%s' already", rule->name, lines[i].keyword);
        *lines[i].text = text;
        return !lines[i].is_formula || check_formula(strings, text, error);
    }
    if (span_is(keyword, "when") || span_is(keyword, "stake")) {
        NameArray *formulas = span_is(keyword, "when") ? &rule->conditions : &rule->stakes;
        ARRAY_PUSH(formulas, text);
        return check_formula(strings, text, error);
    }
    if (rest.length > 0 && span_is(keyword, "says"))
        return read_sentence(&rule->sentence, strings, text, error);
    if (rest.length > 0 && span_is(keyword, "headline"))
        return read_sentence(&rule->headline, strings, text, error);
    return read_flag(rule, keyword, rest) ||
           error_usage(
               error,
               "in a rule, expected 'when', 'stake', 'says', 'headline', 'advice', 'over kernels', 'over "
               "runs', 'for', 'needs trace', 'collect', 'fallback', 'data', 'view', 'where', "
               "'shows' or 'by'");
}

bool rule_read(ThresholdRule *rule, CatalogEntry *entry, Error *error)
{
    *rule = (ThresholdRule){entry_text(entry)};
    for (const char *c = rule->name; *c; c++)
        if (!is_word(*c) && *c != '-')
            return error_usage(error, "a rule's name has letters, digits, hyphens and underscores");
    while (entry_next_line(entry))
        if (!read_line(rule, entry->strings, entry->keyword, entry->text, error)) return false;
    return (rule->conditions.count > 0 && rule->sentence.count > 0) ||
           error_usage(error, "%s has no '%s'", rule->name, rule->conditions.count > 0 ? "says" : "when");
}

void rule_done(ThresholdRule *rule)
{
    free(rule->conditions.items);
    free(rule->stakes.items);
    free(rule->sentence.items);
    free(rule->headline.items);
}
