#include <countertop/analysis/names/categories.h>

#include <countertop/base/regex.h>

typedef struct Rule {
    const char *name;
    const char *pattern;
    Regex *regex; /* that of a built-in rule is NULL until it is needed, since each profile has its own */
} Rule;

struct Categories {
    ARRAY(Rule) rules;
    size_t users_count; /* the first rules */
    const char *other;
};

const char *built_in_category(size_t index)
{
    static const char *const rules[] = {
        CATEGORY_COMMUNICATION
        "=[nr]ccl|msccl|rocshmem|nvshmem|all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|cross_device",
        CATEGORY_GEMM "=gemm|gemv|^cijk_|mat_?mul|mul_mat|cutlass",
        CATEGORY_COPY "=copy|memcpy|memset|cpy_|(?<![a-z])fill",
    };
    return index < COUNT_OF(rules) ? rules[index] : NULL;
}

static bool add_rule(Categories *categories, StringPool *strings, const char *rule, bool is_users,
                     Error *error)
{
    const char *equals = strchr(rule, '=');
    const Span name = span_trim(span_between(rule, equals ? equals : rule));
    if (!equals || name.length == 0)
        return error_at_column(error, 1, "write NAME=REGEX, such as attention=flash|attn");
    for (size_t i = 0; i < categories->rules.count; i++)
        if (span_is(name, categories->rules.items[i].name)) return true;
    const char *pattern = equals + 1 + strspn(equals + 1, " ");
    Regex *regex = is_users ? regex_new(pattern, REGEX_SMART_CASE, error) : NULL;
    if (is_users && !regex) {
        error->column += (size_t)(pattern - rule);
        return false;
    }
    ARRAY_PUSH(&categories->rules, (Rule){strings_intern_repaired(strings, name), pattern, regex});
    return true;
}

Categories *categories_new(StringPool *strings, const TextList *rules, const char **faulty, Error *error)
{
    Categories *categories = memory_zeroed(1, sizeof *categories);
    categories->other = strings_intern_text(strings, CATEGORY_OTHER);
    bool done = true;
    for (size_t i = 0; done && i < rules->count; i++)
        done = add_rule(categories, strings, *faulty = rules->items[i], true, error);
    categories->users_count = categories->rules.count;
    for (size_t i = 0; done && built_in_category(i); i++)
        done = add_rule(categories, strings, built_in_category(i), false, error);
    if (done) return categories;
    categories_delete(categories);
    return NULL;
}

void categories_delete(Categories *categories)
{
    if (!categories) return;
    for (size_t i = 0; i < categories->rules.count; i++) regex_delete(categories->rules.items[i].regex);
    free(categories->rules.items);
    free(categories);
}

const char *category_at(const Categories *categories, size_t index)
{
    return index < categories->rules.count ? categories->rules.items[index].name : NULL;
}

bool category_is_users(const Categories *categories, const char *name)
{
    for (size_t i = 0; i < categories->users_count; i++)
        if (categories->rules.items[i].name == name) return true;
    return false;
}

const char *category_of(Categories *categories, const char *kernel, Error *error)
{
    for (Rule *rule = categories->rules.items; rule < ARRAY_END(&categories->rules); rule++) {
        bool matches = false;
        if (!rule->regex) rule->regex = regex_new(rule->pattern, REGEX_SMART_CASE, error);
        if (!rule->regex || !regex_match_names(rule->regex, &kernel, 1, &matches, error)) return NULL;
        if (matches) return rule->name;
    }
    return categories->other;
}
