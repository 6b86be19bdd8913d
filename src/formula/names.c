/* What the names in a formula mean. */
#include "compiler.h"

static Unit unit_by_name(const char *name)
{
    return span_ends_with(span_of(name), "_ns") ? UNIT_NANOSECONDS : UNIT_NONE;
}

static Compiled from_column(Compiler *compiler, const Column *column, bool is_summary)
{
    const Node node = {OP_INPUT, .input = *column, .label = column->name, .uses_summary = is_summary};
    Compiled compiled = compiled_single(compiler, program_add(compiler->program, node, NULL, 0));
    if (column->absent && compiler->in_catalog && column->type == COLUMN_NUMBER)
        compiled_withhold(compiler, &compiled,
                          strings_printf(compiler->strings, "needs %s, but %s", column->name,
                                         column->meaning ? column->meaning : "the file has no such column"));
    compiled.name = column->name;
    compiled.meaning = column->meaning;
    compiled.unit = column->unit;
    return compiled;
}

static Compiled from_family(Compiler *compiler, const ChannelSet *family)
{
    const size_t count = family->channels.count;
    NodeId *nodes = compiler_list(compiler, count);
    uint32_t *channels = compiler_list(compiler, count);
    for (size_t i = 0; i < count; i++) {
        channels[i] = family->channels.items[i].number;
        nodes[i] = program_input(compiler->program,
                                 compiler->scope.table->columns.items[family->channels.items[i].column]);
    }
    return (Compiled){nodes, count, channels, COLUMN_NUMBER,
                      strings_intern_text(compiler->strings, family->name)};
}

static bool from_definition(Compiler *compiler, const Definition *definition, Compiled *compiled,
                            Error *error)
{
    Expansion *expansion = &compiler->expansions[definition - compiler->scope.derived];
    *compiled = expansion->compiled;
    if (expansion->started)
        return expansion->finished || error_usage(error, "%s depends on itself", definition->name);
    expansion->started = true;
    expansion->finished = compile_formula(compiler, definition->formula, compiled, error);
    expansion->started = expansion->finished;
    compiled->name = definition->name;
    compiled->meaning = definition->formula;
    compiled->derived = true;
    if (compiled->unit == UNIT_NONE) compiled->unit = unit_by_name(definition->name);
    expansion->compiled = *compiled;
    return expansion->finished;
}

static void offer_table(Suggestion *suggestion, const Table *table)
{
    for (size_t i = 0; table && i < table->channel_sets.count; i++)
        suggestion_offer(suggestion, table->channel_sets.items[i].name);
    for (size_t i = 0; table && i < table->columns.count; i++)
        suggestion_offer(suggestion, table->columns.items[i].name);
}

static bool refuse_unknown(Compiler *compiler, const char *name, bool all_channels, Error *error)
{
    if (compiler->in_catalog) {
        lack_add_counter(&compiler->failure.lack,
                         strings_printf(compiler->strings, "%s%s", name, all_channels ? "[*]" : ""));
        compiler->failure.only_lacks = true;
        return error_usage(error, "there is no column '%s'", name);
    }
    const Scope *scope = &compiler->scope;
    Suggestion suggestion = {.word = span_of(name)};
    for (size_t i = 0; i < scope->derived_count; i++) suggestion_offer(&suggestion, scope->derived[i].name);
    offer_table(&suggestion, scope->summary);
    offer_table(&suggestion, scope->table);
    for (size_t i = 0; i < scope->catalog->metrics.count; i++)
        suggestion_offer(&suggestion, scope->catalog->metrics.items[i].name);
    if (!suggestion.best) return error_usage(error, "there is no column '%s'", name);
    Text nearest = {0};
    formula_append_name(&nearest, suggestion.best);
    error_usage(error, "there is no column '%s'; did you mean %s?", name, text_string(&nearest));
    text_done(&nearest);
    return false;
}

static const Definition *find_definition(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->derived_count; i++)
        if (span_is(span_of(name), scope->derived[i].name)) return &scope->derived[i];
    return NULL;
}

/* One channel of a per-channel derived column or metric, as in rate[3]. */
static bool from_one_channel(Compiler *compiler, const char *name, Compiled *compiled)
{
    const char *bracket = strrchr(name, '[');
    Compiled all;
    Error ignored;
    if (!bracket) return false;
    /* The caller says which channel is lacking; the others are not wanted. */
    const Failure before = compiler->failure;
    compiler->failure = (Failure){0};
    const bool found = resolve_name(compiler, strings_intern(compiler->strings, span_between(name, bracket)),
                                    true, &all, &ignored);
    free(compiler->failure.lack.items);
    compiler->failure = before;
    if (!found) return false;
    for (size_t i = 0; i < all.count; i++) {
        const char *own = strings_printf(compiler->strings, "%s[%u]", all.name, all.channels[i]);
        if (!span_is(span_of(name), own)) continue;
        *compiled = (Compiled){all.nodes + i, 1, NULL, all.type, own, all.meaning, all.unit, all.derived};
        return true;
    }
    return false;
}

static bool resolve_any(Compiler *compiler, const char *name, bool prefers_channels, Compiled *compiled,
                        Error *error)
{
    const Scope *scope = &compiler->scope;
    if (name[0] == '$') return resolve_constant(compiler, name, compiled, error);
    /* No column changes what a metric means: the catalog takes its own names first, and no derived one. */
    const Metric *metric = catalog_find(scope->catalog, name);
    if (metric && compiler->in_catalog && !metric_is_compiling(compiler, metric))
        return resolve_metric(compiler, metric, compiled, error);
    const Definition *definition = compiler->in_catalog ? NULL : find_definition(scope, name);
    if (definition) return from_definition(compiler, definition, compiled, error);
    const Column *summary = scope->summary ? table_find(scope->summary, name) : NULL;
    const Column *column = table_find(scope->table, name);
    const ChannelSet *family = table_find_channels(scope->table, name);
    if (family && (prefers_channels || !column)) {
        *compiled = from_family(compiler, family);
        return true;
    }
    if (summary || column) {
        *compiled = from_column(compiler, summary ? summary : column, summary != NULL);
        return true;
    }
    if (metric && !compiler->in_catalog) return resolve_metric(compiler, metric, compiled, error);
    return from_one_channel(compiler, name, compiled) ||
           refuse_unknown(compiler, name, prefers_channels, error);
}

bool resolve_name(Compiler *compiler, const char *name, bool all_channels, Compiled *compiled, Error *error)
{
    if (!resolve_any(compiler, name, all_channels, compiled, error)) return false;
    if (!all_channels || compiled->channels) return true;
    return compiler->in_catalog ? refuse_unknown(compiler, name, true, error)
                                : error_usage(error, "%s has no channels", name);
}

static bool compile_capture(Compiler *compiler, Span pattern, Compiled *compiled, Error *error)
{
    Text formula = {0};
    text_add(&formula, "capture(kernel, ");
    formula_append_value(&formula, value_text(strings_intern(compiler->strings, pattern)));
    text_add_char(&formula, ')');
    const char *meaning = strings_intern(compiler->strings, text_span(&formula));
    text_done(&formula);
    const bool done = compile_formula(compiler, meaning, compiled, error);
    compiled->name = CAPTURE_COLUMN;
    compiled->meaning = meaning;
    error->column = 0;
    return done;
}

bool compile_name(Compiler *compiler, const char *name, Compiled *compiled, Error *error)
{
    if (strlen(name) > 2 && name[0] == '/' && span_ends_with(span_of(name), "/"))
        return compile_capture(compiler, (Span){name + 1, strlen(name) - 2}, compiled, error);
    Span bare = span_of(name);
    if (bare.length > 2 && name[0] == '`' && span_ends_with(bare, "`"))
        bare = (Span){name + 1, bare.length - 2};
    const bool all_channels = span_ends_with(bare, "[*]");
    if (all_channels) bare.length -= strlen("[*]");
    return resolve_name(compiler, strings_intern(compiler->strings, bare), all_channels, compiled, error);
}
