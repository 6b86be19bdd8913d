/* Measures the time from a key to the finished frame, with a profile loaded, on a pseudo-terminal.
 *
 *   frames TRACE.csv
 *   frames --job FOLDER     fewer keys, in the panes that a job of many ranks has
 *   frames --open PATH      no keys: it ends once nothing is left to load or work out, and prints the screen
 *   frames --panes PATH     the same, but it does not wait for the band above the kernel list
 *
 * Each frame goes the way of the real program's: the explorer, the grid, ncurses and the terminal's write. */
#include <countertop/app/interactive.h>
#include <countertop/base/host.h>
#include <countertop/base/order.h>
#include <countertop/base/utf8.h>

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { COLUMNS = 140, ROWS = 40, FRAME_LIMIT_MS = 16, REGEX_LIMIT_MS = 200, KEY_INTERVAL_MS = 30 };

typedef ARRAY(int64_t) Times;

typedef struct Session {
    Explorer *explorer;
    Terminal *terminal;
    Grid grid;
    FILE *report;
    bool (*is_busy)(const Explorer *explorer);
} Session;

typedef struct Exercise {
    const char *name;
    const char *before; /* keys that are not measured */
    const char *keys;
    size_t rounds;
    const char *after;
    bool hurried; /* the next key comes as from a held one, whether or not the result has */
    int final_limit_ms;
} Exercise;

#define ESCAPE "\x1B"
#define ERASE_LINE "\x15"

static const Exercise exercises[] = {
    {"moving in the kernel list", "1", "jjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjjlllhhh\x06\x06Gkkkg", 10, ""},
    {"moving in one kernel's dispatches", "1\r",
     "jjjjjjjjjjjjjjjjjjjjjjjjjjjjjjlllllllhhhhhhh\x06\x06\x06Gkkkg", 10, ESCAPE},
    {"typing a regex, waiting for each result", "1/",
     "stencil_1.*double" ERASE_LINE "MT\\d+x128" ERASE_LINE "!half" ERASE_LINE, 6, ESCAPE, false,
     REGEX_LIMIT_MS},
    {"typing a regex without waiting", "1/",
     "stencil_1.*double" ERASE_LINE "MT\\d+x128" ERASE_LINE "!half" ERASE_LINE, 6, ESCAPE, true},
    {"zooming and panning the timeline", "3z", "wwwddwwwaawwwddwwwaawwwddww..,,jjkkssssssssssssssssss", 10,
     "z1"},
    {"jumping on the timeline", "3z", "nnnn>>>><<NNoooOww>>nn0", 10, "z1"},
    {"marking a range", "3z", "gv>>>>\x06\x06Gkjv" ESCAPE "V" ESCAPE, 10, "z1"},
    {"zooming and panning with a track", "3zFduration_ns\r", "wwwddwwwaawwwddwwwaa..nnssssssssssss", 10,
     "F" ERASE_LINE "\rz1"},
};

static const Exercise job_exercises[] = {
    {"moving in the list of kernels or regions", "1", "jjjjjjjjjjjjjjjjjjjjlllhhh\x06\x06Gkkkg", 4, ""},
    {"moving in the list of ranks or runs", "5", "jjjjjjjjjjjjjjjjjjjjlllhhh\x06\x06Gkkkg", 4, "1"},
    {"moving in the heatmap", "2z", "jjjjjlllllllllllllhhh\x06\x06Gkkkg", 4, "z1"},
    {"moving on the timeline", "3z", "wwwddwwwaa..,,jjkknn>>G\x02\x02gssssss", 4, "z1"},
};

typedef struct Programme {
    const char *option; /* NULL for the default, which is last */
    const Exercise *exercises;
    size_t count;
    bool skips_band;
} Programme;

static const Programme programmes[] = {{"--job", job_exercises, COUNT_OF(job_exercises)},
                                       {"--open"},
                                       {"--panes", .skips_band = true},
                                       {NULL, exercises, COUNT_OF(exercises)}};

static void *discard_output(void *master)
{
    char bytes[65536];
    while (read(*(const int *)master, bytes, sizeof bytes) > 0) continue;
    return NULL;
}

/* Puts standard input and output on a new pseudo-terminal. */
static bool enter_terminal(int *master)
{
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    if (*master < 0 || grantpt(*master) != 0 || unlockpt(*master) != 0) return false;
    const int slave = open(ptsname(*master), O_RDWR | O_NOCTTY);
    pthread_t reader;
    return slave >= 0 && ioctl(slave, TIOCSWINSZ, &(struct winsize){ROWS, COLUMNS}) == 0 &&
           dup2(slave, STDIN_FILENO) >= 0 && dup2(slave, STDOUT_FILENO) >= 0 &&
           setenv("TERM", "xterm-256color", true) == 0 &&
           pthread_create(&reader, NULL, discard_output, master) == 0;
}

/* Draws what comes until the explorer is idle, or until the deadline. */
static void keep_drawing(Session *session, int64_t deadline)
{
    while (session->is_busy(session->explorer) && host_clock() < deadline) {
        const int timeout = (int)MIN((deadline - host_clock()) / 1000000 + 1, 1000);
        if (poll(&(struct pollfd){explorer_wake_descriptor(session->explorer), POLLIN, 0}, 1, timeout) > 0)
            interactive_frame(session->explorer, session->terminal, &session->grid);
    }
}

static void type_unmeasured(Session *session, const char *keys)
{
    for (; *keys; keys++) {
        explorer_press(session->explorer, (Key)*keys);
        interactive_frame(session->explorer, session->terminal, &session->grid);
        keep_drawing(session, INT64_MAX);
    }
}

static double percentile_ms(Times *times, size_t percent)
{
    if (!times->items) return 0;
    const size_t rank = (times->count * percent + 99) / 100 - 1;
    order_select(times->items, times->count, rank);
    return (double)times->items[rank] / 1e6;
}

static void print_times(const Session *session, Times *times, int limit_ms)
{
    const double slow = percentile_ms(times, 99);
    const char *emphasis = limit_ms > 0 && slow >= limit_ms ? "**" : "";
    fprintf(session->report, " %.1f ms | %s%.1f ms%s |", percentile_ms(times, 50), emphasis, slow, emphasis);
}

static void measure(Session *session, const Exercise *exercise)
{
    Times frames = {0};
    Times finals = {0};
    type_unmeasured(session, exercise->before);
    for (size_t round = 0; round < exercise->rounds; round++) {
        for (const char *key = exercise->keys; *key; key++) {
            const int64_t start = host_clock();
            explorer_press(session->explorer, (Key)*key);
            interactive_frame(session->explorer, session->terminal, &session->grid);
            ARRAY_PUSH(&frames, host_clock() - start);
            keep_drawing(session, exercise->hurried ? start + (int64_t)KEY_INTERVAL_MS * 1000000 : INT64_MAX);
            ARRAY_PUSH(&finals, host_clock() - start);
        }
    }
    type_unmeasured(session, exercise->after);
    fprintf(session->report, "| %s | %zu |", exercise->name, frames.count);
    print_times(session, &frames, FRAME_LIMIT_MS);
    if (exercise->hurried)
        fputs(" | |", session->report);
    else
        print_times(session, &finals, exercise->final_limit_ms);
    fputc('\n', session->report);
    free(frames.items);
    free(finals.items);
}

static void print_screen(const Session *session)
{
    Text screen = {0};
    for (int y = 0; y < session->grid.height; y++) {
        for (int x = 0; x < session->grid.width; x++)
            if (grid_at(&session->grid, x, y).character)
                utf8_append(&screen, grid_at(&session->grid, x, y).character);
        text_add_char(&screen, '\n');
    }
    fputs(text_string(&screen), session->report);
    text_done(&screen);
}

static bool run(Session *session, const Programme *programme, const Options *options, Error *error)
{
    session->terminal = terminal_open(false, error);
    if (!session->terminal) return false;
    session->explorer = explorer_new(&(ExplorerSetup){
        options->engine, options->paths.items, options->paths.count, options->reading, options->query});
    interactive_frame(session->explorer, session->terminal, &session->grid);
    keep_drawing(session, INT64_MAX);
    const bool loaded = !explorer_has_ended(session->explorer, error);
    if (loaded && programme->count == 0) {
        print_screen(session);
        _exit(fclose(session->report) == 0 ? EXIT_SUCCESS : EXIT_FAILURE); /* closing is not measured */
    }
    if (loaded)
        fprintf(session->report,
                "| at %d×%d | keys | frame, median | 99th percentile (limit %d ms) | final result, median | "
                "99th percentile (limit %d ms for a regex) |\n"
                "|---|--:|--:|--:|--:|--:|\n",
                COLUMNS, ROWS, FRAME_LIMIT_MS, REGEX_LIMIT_MS);
    for (size_t i = 0; loaded && i < programme->count; i++) measure(session, &programme->exercises[i]);
    explorer_delete(session->explorer);
    terminal_close(session->terminal);
    grid_done(&session->grid);
    return loaded;
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    memory_tune_allocator();
    Session session = {.report = fdopen(dup(STDOUT_FILENO), "w")};
    Options options;
    Error error = {0};
    static int master;
    const Programme *programme = programmes;
    while (programme->option && (count < 2 || strcmp(arguments[1], programme->option) != 0)) programme++;
    session.is_busy = programme->skips_band ? explorer_panes_are_busy : explorer_is_busy;
    const int skipped = programme->option != NULL;
    const bool done = options_parse(&options, count - skipped, arguments + skipped, &error) &&
                      (enter_terminal(&master) || error_system(&error, NULL, "open a pseudo-terminal")) &&
                      run(&session, programme, &options, &error);
    options_done(&options);
    if (!done) fprintf(stderr, "frames: %s\n", error.message);
    return fclose(session.report) == 0 && done ? EXIT_SUCCESS : EXIT_FAILURE;
}
