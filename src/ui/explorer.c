#include <countertop/ui/explorer.h>

#include "bars.h"
#include "commands.h"
#include "explorer_state.h"
#include "loading.h"
#include "mouse.h"
#include "pane_frame.h"
#include "tabs.h"

Explorer *explorer_new(const ExplorerSetup *setup)
{
    Explorer *explorer = memory_zeroed(1, sizeof *explorer);
    explorer->setup = *setup;
    explorer->jobs = jobs_new(setup->engine, setup->jobs);
    watch_init(&explorer->watch, explorer->jobs);
    explorer->faults = notices_new(setup->engine->strings);
    keymap_add_defaults(&explorer->keymap);
    explorer->ended =
        !explorer_run_script(explorer, "the built-in theme", span_of(built_in_theme), &explorer->failure);
    loading_start(explorer);
    return explorer;
}

void explorer_delete(Explorer *explorer)
{
    job_drop(explorer->loader);
    job_drop(explorer->exporter);
    pager_close(&explorer->pager);
    prompt_done(&explorer->prompt);
    for (size_t i = 0; i < explorer->workspaces.count; i++) workspace_delete(explorer->workspaces.items[i]);
    watch_stop(&explorer->watch);
    jobs_delete(explorer->jobs);
    watch_done(&explorer->watch);
    free(explorer->workspaces.items);
    free(explorer->keymap.items);
    notices_release(explorer->notices.all);
    notices_release(explorer->skipped);
    notices_release(explorer->faults);
    text_done(&explorer->message);
    text_done(&explorer->copied);
    free(explorer);
}

void explorer_fit(Explorer *explorer, const Grid *grid)
{
    explorer->width = grid->width;
    explorer->height = grid->height;
    explorer->few_colours = grid->few_colours;
    explorer->ascii = grid->ascii;
}

void explorer_press(Explorer *explorer, Key key)
{
    text_clear(&explorer->message);
    watch_note_key(&explorer->watch, explorer->jobs);
    const Action *action = keymap_find(&explorer->keymap, key, explorer_surface(explorer));
    if (explorer->prompt.question)
        prompt_press(explorer, key);
    else if (action)
        run_action(explorer, action);
    if (!explorer_workspace(explorer)) return;
    explorer->has_chosen_profile = explorer->keeps_profile = true;
    explorer->seeks_start = false;
}

void explorer_point(Explorer *explorer, Pointer pointer)
{
    explorer->dragging &= pointer.gesture == GESTURE_DRAG;
    explorer_update(explorer, 0); /* keys that came since the last frame may have moved things */
    mouse_point(explorer, pointer);
}

void explorer_draw(const Explorer *explorer, Grid *grid)
{
    draw_header(explorer, grid);
    draw_tabs(explorer, grid);
    if (explorer->pager.title)
        pager_draw(&explorer->pager, (Canvas){grid, explorer->layout.body});
    else
        for (Pane pane = 0; pane < MOST_PANES; pane++)
            if (explorer->layout.panes[pane].height > 0) draw_pane(explorer, pane, grid);
    if (!explorer->pager.title && explorer->layout.companion.height > 0 &&
        explorer_workspace(explorer)->companion)
        draw_panel(explorer_workspace(explorer)->companion, grid, false);
    if (explorer->prompt.question && explorer->prompt.question->draw) {
        explorer->prompt.question->draw(explorer, grid);
    } else if (explorer->prompt.question) {
        prompt_draw(&explorer->prompt, (Canvas){grid, explorer->layout.status},
                    (Canvas){grid, explorer->layout.hints});
    } else {
        draw_status(explorer, grid);
        draw_hints(explorer, grid);
    }
}

int explorer_wake_descriptor(const Explorer *explorer)
{
    return explorer->watch.wakings >= 0 ? explorer->watch.wakings : jobs_descriptor(explorer->jobs);
}

bool explorer_has_ended(const Explorer *explorer, Error *error)
{
    *error = explorer->failure;
    return explorer->ended;
}

const Theme *explorer_theme(const Explorer *explorer)
{
    return &explorer->theme;
}

void explorer_set_job_mode(Explorer *explorer, JobMode mode)
{
    jobs_set_mode(explorer->jobs, mode);
}

void explorer_run_held_jobs(Explorer *explorer)
{
    jobs_run_held(explorer->jobs);
}

Text explorer_take_copied(Explorer *explorer)
{
    const Text copied = explorer->copied;
    explorer->copied = (Text){0};
    return copied;
}

void explorer_set_mouse(Explorer *explorer, bool wanted)
{
    explorer->wants_mouse = wanted;
}

bool explorer_wants_mouse(const Explorer *explorer)
{
    return explorer->wants_mouse;
}

void explorer_warn(Explorer *explorer, const char *warning)
{
    text_printf(&explorer->message, "%s%s", explorer->message.length > 0 ? " · " : "", warning);
    explorer->message_ink = INK_WARNING;
}
