#include <countertop/view/metric_explanation.h>

#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>
#include <countertop/query/aggregate.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

typedef struct Explainer {
    Selection selection;
    Listing listing;
    NameArray names; /* to explain; it grows as parts name others */
    const Engine *engine;
    Task *task;
    Text *lines;
} Explainer;

static void append_number(Text *lines, Value value, Unit unit)
{
    if (value.tag == VALUE_TEXT)
        text_add(lines, value.text);
    else
        text_add(lines, value.tag == VALUE_MISSING ? "missing" : label_number(value, unit, EVERY_DIGIT).text);
}

static bool append_folded(const Explainer *explainer, const Compiled *compiled)
{
    if (compiled->channels) {
        text_add(explainer->lines, label_plural(compiled->count, "channel", "channels").text);
        return true;
    }
    Column columns[2] = {listing_column(&explainer->listing, compiled->nodes[0])};
    Folding folding;
    const bool folded = aggregate_describe(&columns[0], &folding);
    columns[1] = folded ? folding.rows_used : columns[0];
    Block *blocks[2];
    if (!columns_gather(explainer->task, columns, 2, (uint32_t[]){0}, 1, blocks)) return false;
    append_number(explainer->lines, block_get(blocks[0], 0), compiled->unit);
    const size_t selected = explainer->selection.rows->count;
    if (folded && selected > 1) {
        const size_t used = (size_t)blocks[1]->cells[0].integer;
        text_printf(explainer->lines, "  (%s", folding.method);
        if (used < selected)
            text_printf(explainer->lines, " over %s of %s", label_count(used).text,
                        label_count(selected).text);
        text_add_char(explainer->lines, ')');
    }
    blocks_release(blocks, 2);
    return true;
}

static void append_constant(const Explainer *explainer, const ConstantDefinition *definition)
{
    const Constant *constant = &explainer->selection.machine.constants[definition->index];
    if (constant->value.tag == VALUE_MISSING) {
        text_printf(explainer->lines, "not known: %s", definition->meaning);
        return;
    }
    value_append_exact(explainer->lines, constant->value);
    text_printf(explainer->lines, "  (%s; %sfrom %s)", definition->meaning,
                constant->doubtful ? "in doubt, " : "", constant->source);
}

static bool append_name(Explainer *explainer, const char *name)
{
    Compiler *compiler = explainer->selection.compiler;
    const Metric *metric = catalog_find(explainer->selection.catalog, name);
    const ConstantDefinition *constant =
        name[0] == '$' ? constant_named(engine_machines(explainer->engine), span_of(name), NULL) : NULL;
    Compiled compiled;
    Error lacking;
    bool done = true;
    text_printf(explainer->lines, "%s\t", name);
    if (metric) {
        const Attempt *attempt = compile_metric(compiler, metric);
        if (attempt->availability == METRIC_READY)
            done = append_folded(explainer, &attempt->compiled);
        else
            text_add(explainer->lines, attempt->reason);
        if (attempt->formula) {
            text_printf(explainer->lines, "\n\t= %s", attempt->formula);
            formula_list_names(compiler, attempt->formula, &explainer->names);
        }
    } else if (constant) {
        append_constant(explainer, constant);
    } else if (compile_name(compiler, name, &compiled, &lacking)) {
        done = append_folded(explainer, &compiled);
    } else {
        text_add(explainer->lines, "the profile does not have this counter");
    }
    text_add_char(explainer->lines, '\n');
    return done;
}

static void append_figures(const MetricRow *row, Text *lines)
{
    static const char *const names[FIGURE_COUNT] = {"value", "mean",        "min",      "max",
                                                    "peak",  "of the peak", "baseline", "change"};
    text_printf(lines, "%s\t%s\n", row->metric->name, row->metric->about ? row->metric->about : "");
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (row->figures[figure].tag == VALUE_MISSING) continue;
        text_printf(lines, "%s\t", names[figure]);
        value_append_exact(lines, row->figures[figure]);
        const bool in_points = figure == FIGURE_CHANGE && row->metric->unit == UNIT_PERCENT;
        text_printf(lines, " %s", in_points ? "points" : figure_is_percent(figure) ? "percent" : row->unit);
        if (!figure_is_percent(figure) && row->metric->unit != UNIT_NONE && row->metric->unit != UNIT_PERCENT)
            text_printf(lines, "  (%s)",
                        label_number(row->figures[figure], row->metric->unit, EVERY_DIGIT).text);
        text_add(lines, row->doubts[figure] ? "  " DOUBT_MARK "\n" : "\n");
    }
    if (row->note)
        text_printf(lines, "%s\t%s\n", metric_is_doubted(row) ? DOUBT_MARK " in doubt" : "note", row->note);
}

static bool append_formulas(Explainer *explainer, const Metric *metric, const SubjectWords *words)
{
    Compiler *compiler = explainer->selection.compiler;
    const char *const formulas[] = {compile_metric(compiler, metric)->formula,
                                    compile_peak(compiler, metric).formula};
    for (size_t i = 0; i < COUNT_OF(formulas); i++) {
        if (!formulas[i]) continue;
        text_printf(explainer->lines, "%s\t%s\n", i == 0 ? "formula" : "peak formula", formulas[i]);
        formula_list_names(compiler, formulas[i], &explainer->names);
    }
    text_printf(explainer->lines, "\nInputs, over %s\n",
                label_plural(explainer->selection.rows->count, words->one, words->many).text);
    bool done = true;
    for (size_t i = 0; done && i < explainer->names.count; i++)
        done = append_name(explainer, explainer->names.items[i]);
    return done;
}

bool explain_metric(const Result *result, const MetricRow *row, Task *task, Text *lines)
{
    Explainer explainer = {.engine = result->engine, .task = task, .lines = lines};
    append_figures(row, lines);
    const bool done = select_rows(&explainer.selection, &result->context, subject_table, task) &&
                      listing_init_grouped(&explainer.listing, &explainer.selection, NULL, task) &&
                      append_formulas(&explainer, row->metric, subject_words(result->subject));
    listing_done(&explainer.listing);
    selection_done(&explainer.selection);
    free(explainer.names.items);
    return done;
}
