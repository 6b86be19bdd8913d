/* Pictures as SVG and as text. */
#include "command.h"

#include <countertop/base/utf8.h>

#include <locale.h>

static const char synthetic[] = SAMPLE("synthetic-mi300x");

#define TIMED "Dispatch_Id,Kernel_Name,Agent_Id,Queue_Id,Start_Timestamp,End_Timestamp\n"
#define SVG(fixture, ...) well_formed(COMMAND_OUTPUT(fixture, "--format=svg", __VA_ARGS__))

/* Elements close in order, each ampersand starts an entity, and no number is NaN, infinite or a negative
 * size. */
static const char *well_formed(const char *svg)
{
    Span open[8];
    size_t depth = 0;
    assert_true(utf8_is_valid(span_of(svg)));
    for (const char *c = strstr(svg, "<svg"); *c; c++) {
        assert_true((unsigned char)*c >= ' ' || *c == '\n' || *c == '\t');
        if (*c == '&')
            assert_true(!strncmp(c, "&lt;", 4) || !strncmp(c, "&gt;", 4) || !strncmp(c, "&amp;", 5));
        if (*c != '<') continue;
        const bool closes = c[1] == '/';
        const Span name = {c + 1 + closes, strcspn(c + 1 + closes, " />")};
        if (closes)
            assert_true(depth > 0 && span_equals(open[--depth], name));
        else if (strchr(c, '>')[-1] != '/')
            open[depth++] = name;
        assert_true(depth < COUNT_OF(open));
    }
    assert_int_equal(depth, 0);
    static const char *const faults[] = {"nan\"", "inf\"", "width=\"-", "height=\"-"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) assert_lacks(svg, faults[i]);
    return svg;
}

/* The line that holds `part`. */
static const char *line_with(Fixture *fixture, const char *text, const char *part)
{
    assert_contains(text, part);
    const char *start = strstr(text, part);
    while (start > text && start[-1] != '\n') start--;
    return strings_intern(fixture->engine->strings, (Span){start, strcspn(start, "\n")});
}

static double attribute(const char *line, const char *lead)
{
    assert_contains(line, lead);
    return strtod(strstr(line, lead) + strlen(lead), NULL);
}

static size_t widest_line(const char *text)
{
    size_t widest = 0;
    for (Span rest = span_of(text), line; span_next_line(&rest, &line);) {
        const size_t width = utf8_width(line);
        widest = MAX(widest, width);
    }
    return widest;
}

static const char *write_and_free(Fixture *fixture, Text *text)
{
    const char *path = scratch_write(fixture, "run.csv", text_string(text));
    text_done(text);
    return path;
}

static void bars_lie_where_their_times_say(void **state)
{
    const char *path = scratch_write(*state, "run.csv",
                                     TIMED "1,a,0,1,9007199254741001,9007199254741201\n"
                                           "2,b,0,1,9007199254741501,9007199254742001\n");
    const char *svg = SVG(*state, path, "--view=timeline", "--filter=a", "--metric=duration_ns");
    const char *lane = line_with(*state, svg, "#f6f7f9");
    const double left = attribute(lane, " x=\"");
    const double width = attribute(lane, "width=\"");
    const char *a = line_with(*state, svg, "<title>a\n200 ns, from 0\nduration_ns: 200 ns<");
    const char *b = line_with(*state, svg, "<title>b\n500 ns, from 0.500 µs<");
    assert_near(attribute(a, " x=\""), left, 0.01);
    assert_near(attribute(a, "width=\""), width / 5, 1);
    assert_near(attribute(b, " x=\""), left + width / 2, 0.01);
    assert_near(attribute(b, "width=\""), width / 2, 1);
    assert_lacks(a, "#d0d5dc");
    assert_contains(b, "#d0d5dc");
    assert_contains(svg, "1.00 µs · 70.0 % busy");
    assert_contains(svg, "1 of 2 selected by /a/");
    assert_contains(svg, ">not selected<");
}

static void gaps_across_missing_ids_are_hatched(void **state)
{
    const char *path =
        scratch_write(*state, "run.csv", TIMED "1,a,0,1,1000,2000\n2,a,0,1,3000,4000\n90,a,0,1,9000,11000\n");
    const char *svg = SVG(*state, path, "--view=timeline");
    assert_near(attribute(line_with(*state, svg, "<title>not recorded"), "width=\""),
                attribute(line_with(*state, svg, "#f6f7f9"), "width=\"") / 2, 2);
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=timeline"), "80.0 % busy · 5.00 µs not recorded");
}

static void names_are_escaped_and_lose_their_control_characters(void **state)
{
    const char *path = scratch_write(*state, "a&b.csv", TIMED "1,x<y>&\033\xEF\xBF\xBFz,0,1,1000,2000\n");
    const char *svg = SVG(*state, path, "--view=timeline");
    assert_contains(svg, "<title>x&lt;y&gt;&amp;z\n");
    assert_contains(svg, "<title>a&amp;b · timeline<");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--view=timeline"), "\033");
}

static void one_dispatch_shows_among_very_many(void **state)
{
    Text text = {0};
    text_add(&text, TIMED);
    for (int i = 1; i <= 100000; i++)
        text_printf(&text, "%d,%s,0,1,%d0,%d5\n", i, i == 54321 ? "needle" : "hay", i, i);
    const char *path = write_and_free(*state, &text);
    const char *svg = SVG(*state, path, "--view=timeline");
    assert_in_range(strlen(svg), 1, 300000);
    assert_contains(svg, "% busy\nsuch as hay<");
    assert_contains(SVG(*state, path, "--view=timeline", "--filter=needle"),
                    "<title>1 selected\nsuch as needle<");
}

static void cells_have_their_values_and_missing_is_not_zero(void **state)
{
    const char *path = scratch_write(*state, "run.csv",
                                     "Index,KernelName,X[0],X[1],X[3]\n0,a,0,,9007199254740993\n1,b,1,2,3\n");
    const char *svg = SVG(*state, path, "--view=channels", "--by=dispatch");
    assert_contains(line_with(*state, svg, "channel 1: missing"), "url(#hatch)");
    const char *zero = line_with(*state, svg, "channel 0: 0<");
    assert_lacks(zero, "hatch");
    assert_near(attribute(line_with(*state, svg, "channel 3: 9,007,199,254,740,993<"), " x=\""),
                attribute(zero, " x=\"") + 3 * attribute(zero, "width=\""), 0.01);
    assert_contains(svg, "channel 3: 9,007,199,254,740,996<");
    assert_contains(SVG(*state, path, "--view=channels", "--by=kernel", "--filter=none"),
                    "no cell has a value");
}

static void an_overview_keeps_the_hot_row(void **state)
{
    Text text = {0};
    text_add(&text, "Index,KernelName,X[0],X[1],X[2]\n");
    for (int i = 0; i < 20000; i++) text_printf(&text, "%d,k,10,10,%d\n", i, i == 12345 ? 80 : 10);
    const char *path = write_and_free(*state, &text);
    const char *svg = SVG(*state, path, "--view=channels", "--by=dispatch");
    assert_in_range(strlen(svg), 1, 100000);
    assert_contains(line_with(*state, svg, "channel 2\nhottest: 12345 k<"), "#8a2a06");
    const char *log = COMMAND_OUTPUT(*state, path, "--view=channels", "--by=dispatch");
    assert_contains(log, "channel 2 with 80 in 12345 k");
    assert_contains(line_with(*state, log, "█"), " 12,189…");
    assert_in_range(strlen(log), 1, 10000);
}

static void text_has_every_row_and_no_cursor(void **state)
{
    const char *heatmap = COMMAND_OUTPUT(*state, synthetic, "--view=channels", "--by=dispatch");
    assert_contains(heatmap, "\n 1 __amd");
    assert_contains(heatmap, "\n 225 nccl");
    assert_lacks(heatmap, "from row");
    const char *roofline = COMMAND_OUTPUT(*state, synthetic, "--view=roofline");
    assert_contains(roofline, "5 points · 6 without floating-point work");
    assert_contains(strstr(roofline, "FLOP/byte"), "gflops_per_s");
    assert_lacks(roofline, "-bound");
    const char *timeline = COMMAND_OUTPUT(*state, synthetic, "--view=timeline");
    assert_contains(timeline, "range 41200");
    const char *const pictures[] = {heatmap, roofline, timeline};
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        assert_lacks(pictures[i], "◆");
        if (pictures[i] != roofline) assert_lacks(pictures[i], "▲"); /* which there marks packing */
        assert_lacks(pictures[i], " \n");
    }
}

static void text_respects_the_width_and_the_locale(void **state)
{
    static const char *const views[] = {"--view=channels", "--view=timeline", "--view=roofline"};
    assert_in_range(widest_line(COMMAND_OUTPUT(*state, synthetic, "--view=timeline")), 115, 120);
    setenv("COLUMNS", "60", true);
    assert_in_range(widest_line(COMMAND_OUTPUT(*state, synthetic, "--view=timeline")), 55, 60);
    unsetenv("COLUMNS");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *ascii = COMMAND_OUTPUT(*state, synthetic, views[i], "--ascii");
        for (const char *c = ascii; *c; c++) assert_true(*c == '\n' || (*c >= ' ' && *c <= '~' && *c != '?'));
        setlocale(LC_CTYPE, "C");
        assert_ptr_equal(COMMAND_OUTPUT(*state, synthetic, views[i]), ascii);
        setlocale(LC_CTYPE, "C.UTF-8");
    }
}

static void options_for_tables_give_text_a_table_and_svg_an_error(void **state)
{
    static const char *const cases[][3] = {
        {"--view=timeline", "--limit=1", "lane "},       {"--view=timeline", "--sort=gap_ns", "lane "},
        {"--view=timeline", "--columns=lane", "lane\n"}, {"--view=channels", "--sort=-value", "channel "},
        {"--view=channels", "--limit=1", "channel "},    {"--view=roofline", "--columns=kernel", "kernel\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *heading = COMMAND_OUTPUT(*state, synthetic, cases[i][0], cases[i][1]);
        assert_true(span_starts_with(span_of(strchr(heading, '\n') + 1), cases[i][2]));
        assert_contains(
            COMMAND_ERROR(*state, ERROR_USAGE, synthetic, cases[i][0], cases[i][1], "--format=svg"),
            "is for tables");
    }
    assert_string_equal(
        COMMAND_ERROR(*state, ERROR_USAGE, synthetic, "--format=svg"),
        "svg is not for kernels, but for the channels, timeline, roofline, scaling, plot or model view");
}

static void the_roofline_places_points_on_logarithmic_axes(void **state)
{
    const char *svg = SVG(*state, synthetic, "--view=roofline");
    const double decade = attribute(line_with(*state, svg, ">10</text>"), " x=\"") -
                          attribute(line_with(*state, svg, ">1</text>"), " x=\"");
    /* 1,810 MFLOP over 1,350 MB, of which 58 % miss; 137,439 MFLOP over 16 % of 1,150 MB. */
    const double stencil = attribute(line_with(*state, svg, "<title>stencil_27pt"), "cx=\"");
    const double gemm = attribute(line_with(*state, svg, "<title>Cijk_Ailk"), "cx=\"");
    assert_near((gemm - stencil) / decade, 2.509, 0.02);
    assert_contains(svg, "HBM 5.32 TB/s (theoretical)");
    assert_contains(SVG(*state, synthetic, "--view=roofline", "--by=dispatch"), " more here<");
    assert_contains(SVG(*state, synthetic, "--view=roofline", "--filter=none"), ">0 points<");
}

int main(void)
{
    unsetenv("COLUMNS");
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(bars_lie_where_their_times_say),
        FIXTURE_TEST(gaps_across_missing_ids_are_hatched),
        FIXTURE_TEST(names_are_escaped_and_lose_their_control_characters),
        FIXTURE_TEST(one_dispatch_shows_among_very_many),
        FIXTURE_TEST(cells_have_their_values_and_missing_is_not_zero),
        FIXTURE_TEST(an_overview_keeps_the_hot_row),
        FIXTURE_TEST(text_has_every_row_and_no_cursor),
        FIXTURE_TEST(text_respects_the_width_and_the_locale),
        FIXTURE_TEST(options_for_tables_give_text_a_table_and_svg_an_error),
        FIXTURE_TEST(the_roofline_places_points_on_logarithmic_axes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
