#include "stacking.h"

#include "explorer_state.h"
#include "loading.h"

#include <countertop/load/experiment.h>

static void propose(const Explorer *explorer, Text *text)
{
    Profile **profiles = list_profiles(explorer);
    if (profiles_are_alike(profiles, explorer->workspaces.count))
        propose_parameters(text, profiles, explorer->workspaces.count);
    free(profiles);
}

static bool answer(Explorer *explorer, const char *text, Error *error)
{
    ReadOptions options = explorer->setup.reading;
    options.stacks = true;
    Span rest = span_of(text);
    for (Span parameter; span_next_word(&rest, &parameter);)
        if (!options_add_parameter(&options, explorer->setup.engine->strings, parameter, error)) return false;
    explorer->setup.reading = options;
    explorer->reload_message = "The profiles are now the runs of one experiment";
    reload_files(explorer);
    return true;
}

static const Question stack_question = {
    "stack with", "NAME=REGEX for each column to take from the paths, with spaces between.",
    .initial = propose, .answer = answer};

void act_stack(Explorer *explorer, int unused)
{
    (void)unused;
    ReadOptions *reading = &explorer->setup.reading;
    if (reading->stacks) {
        reading->stacks = false;
        reading->parameters = NULL;
        explorer->reload_message = "The profiles are separate again";
        reload_files(explorer);
    } else if (explorer->workspaces.count < 2 || reading->follow) {
        explorer_say(explorer, INK_FAINT, "Stacking needs several profiles that have loaded in full");
    } else {
        prompt_open(explorer, &stack_question);
    }
}
