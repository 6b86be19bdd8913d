#include "option_table.h"

#include <countertop/app/options.h>
#include <countertop/view/heat_scale.h>
#include <countertop/view/metrics.h>

const Option option_table[OPTION_COUNT] = {
    [OPTION_VIEW] = {"view", "NAME", "what to show; the default fits the input"},
    [OPTION_LOAD_VIEW] = {"load-view", "NAME", "start from a view that :save-view stored"},
    [OPTION_FILTER] = {"filter", "REGEX", "keep rows whose name matches; ! inverts; repeatable"},
    [OPTION_WHERE] = {"where", "FORMULA", "keep rows for which it is true; repeatable"},
    [OPTION_DERIVE] = {"derive", "NAME=FORMULA", "add a column; repeatable"},
    [OPTION_KIND] = {"kind", "NAME=KIND", "group a column as a count, level or attribute"},
    [OPTION_COLUMNS] = {"columns", "A,B,...", "exactly these columns"},
    [OPTION_MATCH_COLUMNS] = {"match-columns", "REGEX", "the columns whose name matches; ! inverts"},
    [OPTION_SORT] = {"sort", "[-]COLUMN", "order by a column; - descends"},
    [OPTION_LIMIT] = {"limit", "N", "at most N rows"},
    [OPTION_METRIC] = {"metric", "FORMULA", "what the heatmap or the timeline's track shows"},
    [OPTION_BY] = {"by", "A,B,...", "group by columns, family, category or a /regex/"},
    [OPTION_CATEGORY] = {"category", "NAME=REGEX", "a rule for the category column; repeatable"},
    [OPTION_SCALE] = {"scale", "NAME", "colour a heatmap: median, linear, log, share or change"},
    [OPTION_FOLD_XCDS] = {"fold-xcds", NULL, "one value for every 16 channels"},
    [OPTION_ACROSS] = {"across", "COLUMN", "a heatmap of rank, or of another column, for channels"},
    [OPTION_THRESHOLD] = {"threshold", "PERCENT", "the least difference that matters"},
    [OPTION_BASELINE] = {"baseline", "PATH", "compare with this profile"},
    [OPTION_FAIL_OVER] = {"fail-over", "PERCENT", "exit 3 if the work takes over this much more time"},
    [OPTION_PROFILE] = {"profile", "REGEX", "which profile, where the paths hold several"},
    [OPTION_MATCH_METRICS] = {"match-metrics", "REGEX", "the metrics whose name or section matches"},
    [OPTION_PER] = {"per", "WHAT", "divide counts by dispatch, wave, cycle or second"},
    [OPTION_MACHINE] = {"machine", "NAME", "a known GPU, over what the files say"},
    [OPTION_SET] = {"set", "NAME=VALUE", "one constant of the machine; repeatable"},
    [OPTION_JOIN] = {"join", "REGEX", "take the files whose path matches as passes"},
    [OPTION_SPLIT] = {"split", "REGEX", "take each file whose path matches on its own"},
    [OPTION_RANKS] = {"ranks", "REGEX", "take the files whose path matches as one job's ranks"},
    [OPTION_STACK] = {"stack", NULL, "make the profiles one, with a profile column"},
    [OPTION_NAME_VALUES] = {"name-values", "A,B,...", "names for a MuMMI table's unplaced values"},
    [OPTION_EVENTS] = {"events", "FILE", "a PAPI events file for POWER groups"},
    [OPTION_PLAN] = {"plan", "A,B,...", "the fewest POWER groups for these events"},
    [OPTION_FORMAT] = {"format", "FORMAT", "print the view and exit"},
    [OPTION_OUTPUT] = {"output", "FILE", "write it there; the extension implies the format"},
    [OPTION_THEME] = {"theme", "NAME", "a theme such as light, or a theme's file"},
    [OPTION_MOUSE] = {"mouse", NULL, "in the explorer, use the mouse"},
    [OPTION_NO_CONFIG] = {"no-config", NULL, "ignore your configuration and metric files"},
    [OPTION_ASCII] = {"ascii", NULL, "draw with ASCII only"},
    [OPTION_THREADS] = {"threads", "N", "threads to work with"},
    [OPTION_MEMORY] = {"memory", "SIZE", "the most memory for cached columns, such as 512M"},
    [OPTION_FOLLOW] = {"follow", NULL, "in the explorer, keep reading a file that grows"},
    [OPTION_STRICT] = {"strict", NULL, "check every column, and fail on any notice"},
    [OPTION_HELP] = {"help", NULL, "print this"},
    [OPTION_VERSION] = {"version", NULL, "print the version"},
};

const char *option_name_at(size_t index)
{
    return index < OPTION_COUNT ? option_table[index].name : NULL;
}

void append_views(Text *text)
{
    for (size_t i = 0; view_at(i); i++) text_printf(text, "%s%s", i > 0 ? ", " : "", view_at(i)->name);
}

void append_normalisations(Text *text)
{
    for (size_t i = 0; normalisation_at(i); i++)
        text_printf(text, "%s%s", i > 0 ? ", " : "", normalisation_at(i));
}

void append_scales(Text *text)
{
    for (ScaleKind kind = 0; kind < SCALE_COUNT; kind++)
        text_printf(text, "%s%s", kind > 0 ? ", " : "", scale_name(kind));
}

static void append_machines(Text *text, const MachineCatalog *catalog)
{
    for (size_t i = 0; i < catalog->machines.count; i++)
        text_printf(text, "%s%s", i > 0 ? " " : "", catalog->machines.items[i].machine.model);
}

void append_formats(Text *text)
{
    for (size_t i = 0; export_format_at(i); i++)
        text_printf(text, "%s%s", i > 0 ? ", " : "", export_format_name(export_format_at(i)));
}

void options_print_help(FILE *stream, const Engine *engine)
{
    Text text = {0};
    text_add(&text, "Usage: countertop [OPTION]... PATH...\n"
                    "Explore hardware performance counter files. A PATH is a file, a folder, or -.\n"
                    "With --format, --output, or no terminal, it prints the view and exits.\n\n");
    for (size_t i = 0; i < OPTION_COUNT; i++)
        text_printf(&text, "  --%s %-*s %s\n", option_table[i].name, 20 - (int)strlen(option_table[i].name),
                    option_table[i].argument ? option_table[i].argument : "", option_table[i].help);
    text_add(&text, "\nViews: ");
    append_views(&text);
    text_add(&text, "\nFormats: ");
    append_formats(&text);
    text_add(&text, "\nMachines: ");
    append_machines(&text, engine_machines(engine));
    text_add(&text, "\nExit status: 0 done, 1 an input or output failed, 2 wrong usage, 3 slower.\n"
                    "In the explorer, ? lists the keys. The manual is countertop(1).\n");
    fputs(text_string(&text), stream);
    text_done(&text);
}
