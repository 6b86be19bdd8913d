/* Targets that drive the explorer. An input's first line chooses the sample that is open. */
#include "sandbox.h"
#include "targets.h"

#include <countertop/base/utf8.h>
#include <countertop/ui/explorer.h>
#include <countertop/ui/keymap.h>

#define SYNTHETIC(name) "synthetic-mi300x", "synthetic-mi300x/synthetic-mi300x_" name ".csv"

enum { MOST_WIDTH = 200, MOST_HEIGHT = 60, MOST_STEPS = 64 };

/* Bytes that UTF-8 has no use for stand for what is not a key. The bytes after them are their arguments. */
enum { RESIZE = 0xF8, POINT, HOLD_JOBS, RUN_JOBS, TYPE_AHEAD, CHANGE_FONT };

/* Only their first lines, so that an input runs quickly. */
static struct {
    const char *opened;
    const char *file;
    size_t lines;
    Text text;
} samples[] = {
    {"mi100-vcopy-channels.txt", "mi100-vcopy-channels.txt", 20},
    {"mi200-mixbench-timestamps.txt", "mi200-mixbench-timestamps.txt", 30},
    {"mummi-spmz-systemg.txt", "mummi-spmz-systemg.txt", SIZE_MAX},
    {"mummi-stream-mira.txt", "mummi-stream-mira.txt", SIZE_MAX},
    {"power5-groups.txt", "power5-groups.txt", SIZE_MAX},
    {SYNTHETIC("agent_info"), 10},
    {SYNTHETIC("counter_collection"), 200},
    {SYNTHETIC("hip_api_trace"), 12},
    {SYNTHETIC("kernel_trace"), 12},
    {SYNTHETIC("marker_api_trace"), 6},
    {SYNTHETIC("memory_copy_trace"), 4},
};

typedef struct Session {
    const char *path;
    Configuration configuration;
    Explorer *explorer;
    Grid grid;
} Session;

void explorers_read_samples(void)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        Text path = {0};
        text_printf(&path, PROJECT_FOLDER "/samples/%s", samples[i].file);
        samples[i].text = file_text(text_string(&path));
        text_done(&path);
        Span rest = text_span(&samples[i].text);
        Span line;
        for (size_t kept = 0; kept < samples[i].lines && span_next_line(&rest, &line);) kept++;
        samples[i].text.length -= rest.length;
    }
}

/* Writes the sample that the line names, or all for "samples", or else one by its hash. Gives its path. */
static const char *write_sample(StringPool *strings, Span line)
{
    const char *opened = span_is(line, "samples") ? "" : samples[hash_span(line) % COUNT_OF(samples)].opened;
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        if (span_is(line, samples[i].opened)) opened = samples[i].opened;
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        if (span_starts_with(span_of(samples[i].opened), opened))
            sandbox_write(strings_printf(strings, "in/%s", samples[i].file), text_span(&samples[i].text));
    return strings_printf(strings, "in/%s", opened);
}

/* Draws a frame, which must have no control character. False once the explorer has ended. */
static bool refresh(Session *session)
{
    Grid *grid = &session->grid;
    grid_reset(grid, grid->width, grid->height);
    explorer_fit(session->explorer, grid);
    explorer_update(session->explorer, 0);
    if (explorer_has_ended(session->explorer, &(Error){0})) return false;
    explorer_draw(session->explorer, grid);
    if (grid->caret_x >= grid->width || grid->caret_y >= grid->height) abort();
    for (int i = 0; i < grid->width * grid->height; i++) {
        const Glyph glyph = grid->glyphs[i];
        if (glyph.ink >= INK_COUNT || glyph.paper >= INK_COUNT) abort();
        if (glyph.character > 0 &&
            (glyph.character < ' ' || (glyph.character >= 0x7F && glyph.character < 0xA0)))
            abort();
    }
    return true;
}

static void session_open(Session *session, const Engine *engine, Span sample)
{
    *session = (Session){write_sample(engine->strings, sample)};
    configuration_read(&session->configuration, engine);
    session->explorer = explorer_new(
        &(ExplorerSetup){engine, &session->path, 1, .query.limit = SIZE_MAX, .jobs = JOBS_INLINE});
    explorer_configure(session->explorer, &session->configuration);
    grid_reset(&session->grid, 80, 24);
}

static void session_close(Session *session)
{
    explorer_delete(session->explorer);
    configuration_done(&session->configuration);
    grid_done(&session->grid);
}

static void run_lines(Session *session, Span lines)
{
    Span line;
    for (int step = 0; refresh(session) && step < MOST_STEPS && span_next_line(&lines, &line); step++)
        explorer_run_script(session->explorer, "typed", line, &(Error){0});
}

/* The second line says what the rest is: one of the user's files, or else the first of the commands. */
void fuzz_commands(const Trial *trial)
{
    static const struct {
        const char *file;
        const char *commands;
    } uses[] = {{"config", "help\nback\nnotices"},
                {"history", "filter"},
                {"machines/own.txt", "machine own\nprofile\nback\nmetrics"},
                {"metrics/own.txt", "metrics\nfindings"},
                {"themes/own.theme", "theme own"},
                {"views/own.view", "load-view own\nsave-view again\nload-view again"}};
    Span rest = trial->input;
    Span sample = rest;
    span_next_line(&rest, &sample);
    Span commands = rest;
    Span file = rest;
    span_next_line(&rest, &file);
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        if (!span_is(file, uses[i].file)) continue;
        sandbox_write(strings_printf(trial->engine->strings, "countertop/%s", uses[i].file), rest);
        commands = span_of(uses[i].commands);
    }
    /* An engine reads its catalogs only once. */
    Engine *own = span_is_among(file, "metrics/own.txt machines/own.txt") ? engine_new(1, CACHE_BYTES) : NULL;
    Session session;
    session_open(&session, own ? own : trial->engine, sample);
    run_lines(&session, span_of(strings_intern_repaired(trial->engine->strings, commands)));
    if (refresh(&session)) explorer_press(session.explorer, PRESS_UP); /* recalls the history, at a prompt */
    refresh(&session);
    session_close(&session);
    if (own) engine_delete(own);
}

static int next_byte(Span *rest)
{
    if (rest->length == 0) return 0;
    rest->length--;
    return (unsigned char)*rest->bytes++;
}

/* A character, or a name in braces as the screen tests write it. */
static Key next_key(Span *rest)
{
    Key key = utf8_next(rest);
    Span after = *rest;
    Span name;
    if (key == '{' && span_next_part(&after, '}', &name) && key_parse(name, &key)) *rest = after;
    return key;
}

static void take_step(Session *session, Span *rest)
{
    Span after = *rest;
    const int code = next_byte(&after);
    if (code < RESIZE) {
        explorer_press(session->explorer, next_key(rest));
        return;
    }
    *rest = after;
    Grid *grid = &session->grid;
    if (code == RESIZE) {
        const int width = 1 + next_byte(rest) % MOST_WIDTH;
        grid_reset(grid, width, 1 + next_byte(rest) % MOST_HEIGHT);
    } else if (code == POINT) {
        Pointer pointer = {next_byte(rest) % (GESTURE_WHEEL_DOWN + 1)};
        pointer.x = next_byte(rest) % (grid->width + 1);
        pointer.y = next_byte(rest) % (grid->height + 1);
        explorer_set_mouse(session->explorer, true);
        explorer_point(session->explorer, pointer);
    } else if (code == HOLD_JOBS) {
        explorer_set_job_mode(session->explorer, JOBS_HELD);
    } else if (code == RUN_JOBS) {
        explorer_run_held_jobs(session->explorer);
    } else if (code == TYPE_AHEAD) {
        for (int i = 0; i < 4 && rest->length > 0 && !explorer_has_ended(session->explorer, &(Error){0}); i++)
            explorer_press(session->explorer, next_key(rest));
    } else {
        *(code == CHANGE_FONT ? &grid->ascii : &grid->few_colours) ^= true;
    }
}

void fuzz_keys(const Trial *trial)
{
    Span rest = trial->input;
    Span sample = rest;
    span_next_line(&rest, &sample);
    Session session;
    session_open(&session, trial->engine, sample);
    for (int step = 0; refresh(&session) && step < MOST_STEPS && rest.length > 0; step++)
        take_step(&session, &rest);
    session_close(&session);
}
