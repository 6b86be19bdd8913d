#include <countertop/app/interactive.h>

enum {
    FRAME_WAIT_MS = 4,  /* how long a frame waits for a result before it shows that one is pending */
    START_WAIT_MS = 40, /* so that a file that cannot be read fails without flashing the screen */
    PROGRESS_INTERVAL_MS = 80,
};

void interactive_frame(Explorer *explorer, Terminal *terminal, Grid *grid)
{
    terminal_prepare(terminal, grid);
    grid->few_colours |= !theme_has_ramps(explorer_theme(explorer));
    explorer_fit(explorer, grid);
    explorer_update(explorer, FRAME_WAIT_MS);
    Error reason;
    if (explorer_has_ended(explorer, &reason)) return;
    explorer_draw(explorer, grid);
    terminal_show(terminal, grid, explorer_theme(explorer));
    terminal_report_mouse(terminal, explorer_wants_mouse(explorer));
}

/* Handles every event that is waiting, so that one frame shows them all. Returns whether there was any. */
static bool take_events(Explorer *explorer, Terminal *terminal, Error *error)
{
    bool any = false;
    for (Event event; !explorer_has_ended(explorer, error) && terminal_read(terminal, &event); any = true) {
        if (event.is_pointer)
            explorer_point(explorer, event.pointer);
        else
            explorer_press(explorer, event.key);
    }
    return any;
}

static void send_to_clipboard(Explorer *explorer, Terminal *terminal)
{
    Text copied = explorer_take_copied(explorer);
    if (copied.length > 0) terminal_copy(terminal, text_span(&copied));
    text_done(&copied);
}

/* While the terminal has not caught up with the output, keys take effect but nothing is drawn, so a held key
 * never queues frames. */
static void run_event_loop(Explorer *explorer, Terminal *terminal, Error *error)
{
    Grid grid = {0};
    bool has_new_input = false; /* there has been input since the last frame */
    int timeout_ms = 0;
    if (terminal_warning(terminal)) explorer_warn(explorer, terminal_warning(terminal));
    do {
        has_new_input |= take_events(explorer, terminal, error);
        timeout_ms = terminal_hold_ms(terminal);
        if (timeout_ms > 0) {
            explorer_update(explorer, 0);
        } else if (!explorer_has_ended(explorer, error)) {
            if (has_new_input) terminal_ask_receipt(terminal);
            has_new_input = false;
            interactive_frame(explorer, terminal, &grid);
            timeout_ms = explorer_is_busy(explorer) ? PROGRESS_INTERVAL_MS : -1;
        }
        send_to_clipboard(explorer, terminal);
    } while (!explorer_has_ended(explorer, error) &&
             terminal_wait(terminal, explorer_wake_descriptor(explorer), timeout_ms));
    grid_done(&grid);
}

/* A query from a saved view or the configuration may name columns that the profile lacks. The explorer then
 * starts with the part that fits, where a plain command line would fail. */
static Explorer *start_explorer(const Options *options)
{
    const bool uses_user_files =
        options->saved_view || configuration_is_named(&options->configuration, &options->query);
    ExplorerSetup setup = {options->engine,  options->paths.items, options->paths.count,
                           options->reading, options->query,       options->profile_pattern,
                           options->strict,  JOBS_IN_BACKGROUND,   options->baseline};
    if (uses_user_files) setup.query = (Query){.limit = SIZE_MAX};
    Explorer *explorer = explorer_new(&setup);
    explorer_configure(explorer, &options->configuration);
    if (options->mouse) explorer_set_mouse(explorer, true);
    const char *origin = options->saved_view
                             ? strings_printf(options->engine->strings, "view %s", options->saved_view)
                             : "the command line";
    if (uses_user_files) explorer_start_with(explorer, &options->start, origin);
    return explorer;
}

bool interactive_run(const Options *options, Error *error)
{
    Explorer *explorer = start_explorer(options);
    if (!options->theme || explorer_choose_theme(explorer, options->theme, error)) {
        explorer_update(explorer, START_WAIT_MS);
        Terminal *terminal =
            explorer_has_ended(explorer, error) ? NULL : terminal_open(options->ascii, error);
        if (terminal) run_event_loop(explorer, terminal, error);
        terminal_close(terminal);
    }
    explorer_delete(explorer);
    terminal_pass_signal_on();
    return error->kind == ERROR_NONE;
}
