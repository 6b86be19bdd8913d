/* Compiles the catalog's metrics and the machine's constants.
 *
 * A metric that lacks a counter does not compile. One that lacks only a fact about the machine does, to a
 * missing value that carries the reason: so it can be listed, and no later alternative stands in for it. */
#include "compiler.h"

static NodeId withheld_node(Compiler *compiler, const char *reason)
{
    return program_add(compiler->program, (Node){OP_CONSTANT, .withheld = reason}, NULL, 0);
}

void compiled_withhold(Compiler *compiler, Compiled *compiled, const char *reason)
{
    NodeId *nodes = compiler_list(compiler, compiled->count);
    for (size_t i = 0; i < compiled->count; i++)
        nodes[i] = program_add(compiler->program, (Node){OP_MULTIPLY},
                               (NodeId[]){withheld_node(compiler, reason), compiled->nodes[i]}, 2);
    compiled->nodes = nodes;
}

/* NULL where the machine lacks it. */
static const Constant *find_constant(const Compiler *compiler, const char *name)
{
    return compiler->scope.machine ? machine_find(compiler->scope.machine, name) : NULL;
}

/* Why nothing can be computed from a constant; NULL if something can. */
static const char *why_not(const Compiler *compiler, const char *name, const char *measured_in)
{
    const Constant *constant = find_constant(compiler, name);
    if (constant && constant->doubtful)
        return strings_printf(compiler->strings,
                              "needs $%s, which is in doubt; --machine or --set settles it", name);
    if (constant) return NULL;
    if (measured_in)
        return strings_printf(compiler->strings, "needs $%s, from %s or --set", name, measured_in);
    return strings_printf(compiler->strings, "needs $%s, from a machine description, --machine or --set",
                          name);
}

bool resolve_constant(Compiler *compiler, const char *name, Compiled *compiled, Error *error)
{
    const ConstantDefinition *definition =
        constant_named(engine_machines(compiler->scope.engine), span_of(name), error);
    if (!definition) return false;
    const char *reason = why_not(compiler, definition->name, definition->measured_in);
    if (reason && !compiler->in_catalog) return error_usage(error, "this %s", reason);
    const Node node = {OP_CONSTANT,
                       .constant = reason ? value_missing() : find_constant(compiler, name)->value,
                       .withheld = reason};
    *compiled = compiled_single(compiler, program_add(compiler->program, node, NULL, 0));
    compiled->name = strings_printf(compiler->strings, "$%s", definition->name);
    compiled->meaning = definition->meaning;
    return true;
}

static Attempt attempt(Compiler *compiler, const Metric *metric, const Alternatives *alternatives, Lack *lack)
{
    const char *unknown = why_not(compiler, "arch", NULL);
    const char *architecture = unknown ? NULL : machine_architecture(compiler->scope.machine);
    Attempt result = {.availability = METRIC_FOREIGN};
    if (architecture && metric->architectures && !architectures_include(metric->architectures, architecture))
        return result;
    for (size_t i = 0; i < alternatives->count; i++) {
        const Alternative *alternative = &alternatives->items[i];
        if (architecture && alternative->architectures &&
            !architectures_include(alternative->architectures, architecture))
            continue;
        Error error;
        Failure *failure = &compiler->failure;
        failure->lack.count = 0;
        failure->only_lacks = failure->foreign = false;
        if (compile_formula(compiler, alternative->formula, &result.compiled, &error)) {
            if (unknown && (alternative->architectures || metric->architectures))
                compiled_withhold(compiler, &result.compiled, unknown);
            result.reason = compiler->program->nodes.items[result.compiled.nodes[0]].withheld;
            result.availability = result.reason ? METRIC_WITHHELD : METRIC_READY;
            result.formula = alternative->formula;
            return result;
        }
        if (failure->foreign) continue;
        if (!failure->only_lacks)
            return (Attempt){METRIC_FAULTY, alternative->formula,
                             strings_intern_text(compiler->strings, error.message)};
        result.availability = METRIC_LACKS_COUNTER;
        lack_offer(lack, &failure->lack);
        if (!result.formula) result.formula = alternative->formula;
    }
    return result;
}

static Attempt attempt_in_catalog(Compiler *compiler, const Metric *metric, const Alternatives *alternatives,
                                  Lack *lack)
{
    const bool was_inside = compiler->in_catalog;
    const Failure outer = compiler->failure;
    compiler->in_catalog = true;
    compiler->failure = (Failure){0};
    Attempt result = attempt(compiler, metric, alternatives, lack);
    free(compiler->failure.lack.items);
    compiler->failure = outer;
    compiler->in_catalog = was_inside;
    if (result.availability == METRIC_LACKS_COUNTER) {
        result.lacking = lack_describe(lack, compiler->strings);
        result.reason = strings_printf(compiler->strings, "needs %s", result.lacking);
    }
    if (result.availability == METRIC_FOREIGN) result.reason = "does not hold for this architecture";
    result.compiled.name = metric->name;
    result.compiled.meaning = result.formula;
    result.compiled.unit = metric->unit;
    result.compiled.derived = false;
    return result;
}

static Attempt *attempt_slot(const Compiler *compiler, const Metric *metric)
{
    return &compiler->attempts[metric - compiler->scope.catalog->metrics.items];
}

static Lack *lack_of(const Compiler *compiler, const Metric *metric)
{
    return &compiler->lacks[metric - compiler->scope.catalog->metrics.items];
}

bool metric_is_compiling(const Compiler *compiler, const Metric *metric)
{
    return attempt_slot(compiler, metric)->availability == METRIC_COMPILING;
}

const Attempt *compile_metric(Compiler *compiler, const Metric *metric)
{
    Attempt *slot = attempt_slot(compiler, metric);
    if (slot->availability != METRIC_UNTRIED) return slot;
    *slot = (Attempt){METRIC_COMPILING, .reason = "depends on itself"};
    const Attempt result = attempt_in_catalog(compiler, metric, &metric->formulas, lack_of(compiler, metric));
    *slot = result;
    return slot;
}

Attempt attempt_peak(Compiler *compiler, const Metric *metric)
{
    Lack lack = {0};
    const Attempt result = attempt_in_catalog(compiler, metric, &metric->peaks, &lack);
    free(lack.items);
    return result;
}

Attempt compile_peak(Compiler *compiler, const Metric *metric)
{
    Attempt result = attempt_peak(compiler, metric);
    if (result.availability != METRIC_READY) return result;
    NodeId *nodes = compiler_list(compiler, result.compiled.count);
    for (size_t i = 0; i < result.compiled.count; i++)
        nodes[i] = without_doubted_attributes(compiler, result.compiled.nodes[i]);
    result.compiled.nodes = nodes;
    return result;
}

bool resolve_metric(Compiler *compiler, const Metric *metric, Compiled *compiled, Error *error)
{
    const Attempt *result = compile_metric(compiler, metric);
    *compiled = result->compiled;
    compiler->failure.only_lacks = compiler->in_catalog && result->availability == METRIC_LACKS_COUNTER;
    compiler->failure.foreign = result->availability == METRIC_FOREIGN;
    if (compiler->failure.only_lacks) lack_add(&compiler->failure.lack, lack_of(compiler, metric));
    if (result->availability == METRIC_READY ||
        (result->availability == METRIC_WITHHELD && compiler->in_catalog))
        return true;
    if (result->availability == METRIC_LACKS_COUNTER)
        return error_usage(error, "%s needs counters that this file lacks: %s", metric->name,
                           result->lacking);
    return error_usage(error, "%s%s %s", metric->name, result->availability == METRIC_FAULTY ? ":" : "",
                       result->reason);
}
