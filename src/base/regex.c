#include <countertop/base/regex.h>

#include <countertop/base/id_table.h>
#include <countertop/base/strings.h>
#include <countertop/base/units.h>

#include <pthread.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* PCRE2's own limit starts again at each name, and does not see a scan that never backtracks. So each item
 * that is tried also costs a step, from a credit that the bytes of new names refill. */
enum {
    MATCH_LIMIT = 1000000,
    MOST_CREDIT = 30000000,
    HURRIED_CREDIT = 1000000,
    CREDIT_PER_BYTE = 100,
    BYTES_PER_STEP = 8, /* that are passed over between two items */
    FIRST_STACK_BYTES = 32 * 1024,
    LARGEST_STACK_BYTES = 1024 * 1024,
};

typedef enum Verdict { VERDICT_UNKNOWN, VERDICT_NO, VERDICT_YES } Verdict;

struct Regex {
    pcre2_code *code;
    pthread_mutex_t lock; /* guards everything below */
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    IdTable verdicts;
    IdTable captures; /* where the verdict is yes */
    int failure;      /* the first one stops the whole filter, since limits count per name */
    int64_t credit;   /* in steps */
    int64_t most_credit;
    size_t position; /* in the name, at the last step */
};

/* A capital after a backslash, as in \W, is syntax and not text. */
static bool has_capital(const char *pattern)
{
    for (const char *c = pattern; *c; c++) {
        if (*c == '\\' && c[1])
            c++;
        else if (*c >= 'A' && *c <= 'Z')
            return true;
    }
    return false;
}

static bool report(Error *error, size_t column, const char *lead, int code)
{
    if (code == PCRE2_ERROR_HEAP_FAILED || code == PCRE2_ERROR_NOMEMORY) memory_exhausted();
    PCRE2_UCHAR cause[256];
    pcre2_get_error_message(code, cause, sizeof cause);
    return error_at_column(error, column, "%s%s", lead, (const char *)cause);
}

static bool report_stop(const Regex *regex, Error *error, int code)
{
    if (code == PCRE2_ERROR_MATCHLIMIT)
        return error_usage(error, "the regex was stopped at its limit of %s backtracks in one name",
                           label_count(MATCH_LIMIT).text);
    if (code == PCRE2_ERROR_CALLOUT)
        return error_usage(error, "the regex was stopped at its limit of %s steps",
                           label_count((uint64_t)regex->most_credit).text);
    return report(error, 0, "the regex was stopped: ", code);
}

// NOLINTNEXTLINE(readability-non-const-parameter): PCRE2 sets the signature
static int take_step(pcre2_callout_block *step, void *context)
{
    Regex *regex = context;
    const size_t passed = step->current_position - MIN(regex->position, step->current_position);
    regex->position = step->current_position;
    regex->credit -= 1 + (int64_t)(passed / BYTES_PER_STEP);
    return regex->credit < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

Regex *regex_new(const char *pattern, RegexCase rule, Error *error)
{
    uint32_t options = rule == REGEX_SMART_CASE && !has_capital(pattern) ? PCRE2_CASELESS : 0;
    options |= PCRE2_UTF; /* interned text from files is always valid UTF-8 */
    int failure = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options | PCRE2_AUTO_CALLOUT,
                                     &failure, &offset, NULL);
    if (!code && failure == PCRE2_ERROR_PATTERN_TOO_LARGE) /* a long list of names leaves no room for the
                                                              callouts that count steps */
        code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &failure, &offset, NULL);
    if (!code) {
        report(error, offset + 1, "", failure);
        return NULL;
    }
    Regex *regex = memory_zeroed(1, sizeof *regex);
    regex->code = code;
    regex->match = pcre2_match_data_create(2, NULL);
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->match || !regex->limits) memory_exhausted();
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_set_callout(regex->limits, take_step, regex);
    regex->credit = regex->most_credit = MOST_CREDIT;
    /* Where there is no JIT, pcre2_match interprets. */
    if (pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0) {
        regex->stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, LARGEST_STACK_BYTES, NULL);
        pcre2_jit_stack_assign(regex->limits, NULL, regex->stack);
    }
    pthread_mutex_init(&regex->lock, NULL);
    return regex;
}

Regex *regex_new_filter(const char *filter, bool *inverted, Error *error)
{
    *inverted = filter[0] == '!';
    Regex *regex = regex_new(filter + *inverted, REGEX_SMART_CASE, error);
    if (!regex) error->column += *inverted;
    return regex;
}

void regex_hurry(Regex *regex)
{
    regex->credit = regex->most_credit = HURRIED_CREDIT;
}

void regex_delete(Regex *regex)
{
    if (!regex) return;
    pthread_mutex_destroy(&regex->lock);
    pcre2_jit_stack_free(regex->stack);
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    id_table_done(&regex->verdicts);
    id_table_done(&regex->captures);
    free(regex);
}

static inline uint8_t *verdict_on(Regex *regex, const char *name)
{
    return id_table_at(&regex->verdicts, string_id(name), sizeof(uint8_t));
}

static Verdict run(Regex *regex, const char *name)
{
    const size_t length = strlen(name);
    regex->credit = MIN(regex->credit + (int64_t)length * CREDIT_PER_BYTE, regex->most_credit);
    regex->position = 0;
    const int result = pcre2_match(regex->code, (PCRE2_SPTR)name, length, 0, 0, regex->match, regex->limits);
    if (result < PCRE2_ERROR_NOMATCH) regex->failure = result;
    return *verdict_on(regex, name) = result >= 0 ? VERDICT_YES : VERDICT_NO;
}

bool regex_match_names(Regex *regex, const char *const *names, size_t count, bool *matches, Error *error)
{
    pthread_mutex_lock(&regex->lock);
    for (size_t i = 0; i < count && regex->failure == 0; i++) {
        if (!names[i]) continue;
        const Verdict known = *verdict_on(regex, names[i]);
        matches[i] = (known == VERDICT_UNKNOWN ? run(regex, names[i]) : known) == VERDICT_YES;
    }
    const int failure = regex->failure;
    pthread_mutex_unlock(&regex->lock);
    return failure == 0 || report_stop(regex, error, failure);
}

static const char *capture(Regex *regex, StringPool *strings, const char *name)
{
    const char **captured = id_table_at(&regex->captures, string_id(name), sizeof *captured);
    if (*verdict_on(regex, name) != VERDICT_UNKNOWN || run(regex, name) == VERDICT_NO) return *captured;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regex->match) + (regex_has_group(regex) ? 2 : 0);
    if (ends[0] < ends[1])
        *captured = strings_intern_repaired(strings, span_between(name + ends[0], name + ends[1]));
    return *captured;
}

bool regex_capture_names(Regex *regex, StringPool *strings, const char **names, size_t count, Error *error)
{
    pthread_mutex_lock(&regex->lock);
    for (size_t i = 0; i < count && regex->failure == 0; i++)
        if (names[i]) names[i] = capture(regex, strings, names[i]);
    const int failure = regex->failure;
    pthread_mutex_unlock(&regex->lock);
    return failure == 0 || report_stop(regex, error, failure);
}

bool regex_test(const char *pattern, StringPool *strings, const char *text, bool *matches, Error *error)
{
    Regex *regex = regex_new(pattern, REGEX_SMART_CASE, error);
    const char *name = strings_intern_repaired(strings, span_of(text));
    const bool done = regex && regex_match_names(regex, &name, 1, matches, error);
    regex_delete(regex);
    return done;
}

bool regex_has_group(const Regex *regex)
{
    uint32_t groups = 0;
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    return groups > 0;
}
