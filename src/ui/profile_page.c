#include "profile_page.h"

#include "choices.h"
#include "explorer_state.h"
#include "loading.h"

#include <countertop/base/regex.h>
#include <countertop/base/utf8.h>

static void append_files(const Profile *profile, Text *text)
{
    text_add(text, "Files\n");
    for (size_t i = 0; i < profile->files.count; i++) {
        const ProfileFile *file = &profile->files.items[i];
        const char *slash = strrchr(file->path, '/');
        utf8_append_printable(text, span_of(slash ? slash + 1 : file->path));
        text_printf(text, "\t%s\n", file->use ? file->use : "");
    }
    const char *slash = strrchr(profile->path, '/');
    if (slash) {
        text_add(text, "folder\t");
        utf8_append_printable(text, span_between(profile->path, slash + 1));
        text_add_char(text, '\n');
    }
    if (profile->assumption) text_printf(text, "assumed\t%s\n", profile->assumption);
    text_add(text, "to change\t:split REGEX opens the files that match apart, :join REGEX as passes of "
                   "one program, and :ranks REGEX as the ranks of one job.\n");
}

static void append_machine(const Machine *machine, Text *text)
{
    text_printf(text, "\nMachine%s%s\n", machine->model ? ": " : "", machine->model ? machine->model : "");
    for (size_t i = 0; i < MOST_CONSTANTS; i++) {
        const Constant *constant = &machine->constants[i];
        if (constant->value.tag == VALUE_MISSING) continue;
        text_printf(text, "$%s\t", constant->definition->name);
        value_append_exact(text, constant->value);
        text_printf(text, "%s  (%s; from %s)\n", constant->doubtful ? ", in doubt" : "",
                    constant->definition->meaning, constant->source);
    }
    text_add(text,
             "to change\t:machine NAME takes the constants of a known GPU, and :set NAME=VALUE sets one.\n");
}

void act_show_profile(Explorer *explorer, int unused)
{
    (void)unused;
    const Workspace *workspace = explorer_workspace(explorer);
    if (!workspace) return;
    Text text = {0};
    append_files(workspace->profile, &text);
    const Machine machine = workspace_machine(workspace, explorer->setup.engine);
    if (workspace->profile->tables[SUBJECT_DISPATCHES] || workspace->criteria.machine)
        append_machine(&machine, &text);
    pager_open(&explorer->pager, "This profile", text_span(&text), NULL);
    text_done(&text);
}

static void list_machines(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const MachineCatalog *catalog = engine_machines(explorer->setup.engine);
    for (size_t i = 0; i < catalog->machines.count; i++)
        ARRAY_PUSH(names, catalog->machines.items[i].machine.model);
}

static bool answer_machine(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.criteria.machine = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

const Question machine_question = {
    "machine", "A known GPU, such as MI300X. Tab completes; empty goes back to the files'.",
    .candidates = list_machines, .answer = answer_machine};

static void list_constants(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const MachineCatalog *catalog = engine_machines(explorer->setup.engine);
    for (size_t i = 0; i < catalog->constant_count; i++) ARRAY_PUSH(names, catalog->constants[i].name);
}

static bool answer_set(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return !intern_answer(explorer, text) ||
           (assign_in_list(explorer, &choices.criteria.constants, text, error) &&
            try_choices(explorer, &choices, error));
}

const Question set_question = {"set", "NAME = VALUE for a constant of the machine, such as cu_count = 304.",
                               .candidates = list_constants, .answer = answer_set};

static bool regroup(Explorer *explorer, const char **pattern, const char *text, Error *error)
{
    bool matches = false;
    if (!regex_test(text, explorer->setup.engine->strings, "", &matches, error)) return false;
    *pattern = intern_answer(explorer, text);
    reload_files(explorer);
    return true;
}

static bool answer_join(Explorer *explorer, const char *text, Error *error)
{
    return regroup(explorer, &explorer->setup.reading.join_pattern, text, error);
}

static bool answer_split(Explorer *explorer, const char *text, Error *error)
{
    return regroup(explorer, &explorer->setup.reading.split_pattern, text, error);
}

static bool answer_ranks(Explorer *explorer, const char *text, Error *error)
{
    return regroup(explorer, &explorer->setup.reading.ranks_pattern, text, error);
}

const Question join_question = {"join",
                                "A regex for the files to take as passes of one program. Empty undoes it.",
                                .answer = answer_join};
const Question split_question = {"split", "A regex for the files to open apart; . is all. Empty undoes it.",
                                 .answer = answer_split};
const Question ranks_question = {"ranks",
                                 "A regex for one job's files; (\\d+) captures the rank. Empty undoes it.",
                                 .answer = answer_ranks};
