/* Elements that are compared with shapes give what their tokens give. */
#include "support/support.h"

#include <countertop/io/json_stream.h>

#include <inttypes.h>
#include <stdio.h>

/* More than an array must have before its shapes are learned. */
enum { LONG_BYTES = 17 * 1024 };

static void log_values(Text *log, const JsonValue *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        value_append_exact(log, values[i].number);
        if (values[i].text.bytes)
            text_printf(log, "<%.*s>", (int)values[i].text.length, values[i].text.bytes);
        text_add_char(log, i + 1 < count ? '|' : '\n');
    }
}

static const JsonField event_fields[] = {
    {"name", JSON_ANY}, {"ts", JSON_ANY}, {"args.dims", JSON_LIST}, {"args.id", JSON_ANY}, {"", JSON_ANY}};
static const JsonField call_fields[] = {{"id.handle", JSON_WHOLE}, {"name", JSON_TEXT}};
static const JsonField reading_fields[] = {{"value", JSON_NUMBER}};

static bool sift_event(void *log, const JsonValue *values)
{
    log_values(log, values, COUNT_OF(event_fields));
    return values[1].text.bytes != NULL;
}

static void lose_event(void *log, uint64_t line)
{
    text_printf(log, "lost on line %" PRIu64 "\n", line);
}

static void take_call(void *log, const JsonValue *values)
{
    log_values(log, values, COUNT_OF(call_fields));
}

static void take_reading(void *log, const JsonValue *values)
{
    log_values(log, values, COUNT_OF(reading_fields));
}

static const JsonRecord records[] = {
    {"events.[]", event_fields, COUNT_OF(event_fields), .sift = sift_event, .lose = lose_event},
    {"calls.[]", call_fields, COUNT_OF(call_fields), take_call},
    {"calls.[].readings.[]", reading_fields, COUNT_OF(reading_fields), take_reading},
};

/* What the records were given, and then any error. The caller disposes of it. */
static Text read_log(Fixture *fixture, const char *path, size_t threads)
{
    Workers workers;
    workers_init(&workers, threads);
    Task task = {&workers};
    Input input = {fixture->engine, .notices = fixture->skipped};
    Text log = {0};
    assert_true(input_open_bytes(&input, &task, path) && input_read_head(&input, &task, HEAD_BYTES));
    if (!json_read(&input, &task, records, COUNT_OF(records), &log)) text_add(&log, task.error.message);
    input_close(&input);
    return log;
}

/* Spaces within the array make it long. The same spaces before it leave its elements to the tokens. */
static Text read_between(Fixture *fixture, const char *key, const char *sound, Span element, bool by_shapes)
{
    Text text = {0};
    text_printf(&text, "{\"%s\":%s", key, by_shapes ? "[" : "");
    text_repeat(&text, ' ', LONG_BYTES);
    text_printf(&text, "%s%s,\n", by_shapes ? "" : "[", sound);
    text_append(&text, element);
    text_printf(&text, ",\n%s,\n%s]}", sound, sound);
    /* Cutting a file to nothing makes some file systems write it out, which is slow. */
    remove(scratch_path(fixture, "a.json"));
    const char *path = scratch_write_bytes(fixture, "a.json", text_span(&text));
    text_done(&text);
    return read_log(fixture, path, 1);
}

static void compare_readings(Fixture *fixture, const char *key, const char *sound, Span element)
{
    Text shaped = read_between(fixture, key, sound, element, true);
    Text tokenised = read_between(fixture, key, sound, element, false);
    assert_string_equal(text_string(&shaped), text_string(&tokenised));
    text_done(&shaped);
    text_done(&tokenised);
}

static void compare_changes(Fixture *fixture, const char *key, const char *sound)
{
    static const char *const changes[] = {"",
                                          "\"",
                                          "\\",
                                          "[",
                                          "]",
                                          "{",
                                          "}",
                                          ",",
                                          ":",
                                          " ",
                                          "\n",
                                          "-",
                                          "e",
                                          "7",
                                          "\xFF",
                                          "null",
                                          "[]",
                                          "\\u12",
                                          "99999999999999999999"};
    uint64_t seed = 1;
    for (size_t at = 0; sound[at]; at++) {
        for (size_t i = 0; i < 2; i++) {
            Text element = {0};
            text_add(&element, sound);
            const size_t removed = random_below(&seed, 2);
            text_splice(&element, at, removed, span_of(changes[random_below(&seed, COUNT_OF(changes))]));
            compare_readings(fixture, key, sound, text_span(&element));
            text_done(&element);
        }
    }
}

#define EVENT                                                                                                \
    "{\"name\": \"a\\n\\u00B5\", \"ts\": -1.5e+3, \"on\": true, \"args\": {\"dims\": [[1, 2], [\"[3]\"]],\n" \
    "                                    \"other\": [{\"a\": 1}], \"id\": 7}}"
#define CALL "{\"id\":{\"handle\":12},\"name\":\"f\",\"readings\":[{\"value\":1.5},{\"value\":2}],\"z\":null}"

static void shapes_give_each_field_its_value(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    Text log = read_between(*state, "events", EVENT, span_of("{\"name\": \"b\"}"), true);
    assert_contains(text_string(&log),
                    "<b>||||<{\"name\": \"b\"}>\nlost on line 3\n"
                    "<a\n\u00B5>|<-1.5e+3>|[[1,2],[\"[3]\"]]<[[1, 2], [\"[3]\"]]>|<7>|<" EVENT ">\n");
    text_done(&log);
    log = read_between(*state, "calls", CALL, span_of("{\"readings\":[{\"value\":18446744073709551616},{}]}"),
                       true);
    assert_string_equal(text_string(&log),
                        "1.5\n2\n12|<f>\n18446744073709551616\n\n|\n1.5\n2\n12|<f>\n1.5\n2\n12|<f>\n");
    text_done(&log);
}

static void a_changed_element_is_read_as_its_tokens_are(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    compare_changes(*state, "events", EVENT);
    compare_changes(*state, "calls", CALL);
    compare_changes(*state, "skipped", CALL);
    static const char *const unusual[] = {"{\"name\": false, \"ts\": nan}",
                                          "{\"name\": {\"a\": 1}, \"ts\": [\"]\"]}",
                                          "{\"ts\": 1, \"ts\": null, \"args\": 5}",
                                          "7",
                                          "{\"name\": [{\"a\": }], \"ts\": 1}",
                                          "[{}]",
                                          "{}"};
    for (size_t i = 0; i < COUNT_OF(unusual); i++)
        compare_readings(*state, "events", EVENT, span_of(unusual[i]));
    compare_readings(*state, "events", "{\"ts\":1,\"name\":\"ab\"}",
                     (Span){"{\"ts\":1,\"name\":\"a\0\"}", 20});
}

/* A chunk's first `},{"` lies mostly within a call, and its first `}, {"` within a name. */
static void wrong_guesses_at_a_chunks_first_element_do_no_harm(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    enum { COUNT = 6000 };
    Text text = {0};
    Text expected = {0};
    text_add(&text, "{\"calls\":[");
    for (size_t i = 0; i < COUNT; i++) {
        text_printf(&text, "%s{\"id\":{\"handle\":%zu},\"readings\":[", i > 0 ? "," : "", i);
        for (size_t k = 0; k < i % 23; k++) {
            text_printf(&text, "%s{\"value\":%zu}", k > 0 ? "," : "", i + k);
            text_printf(&expected, "%zu\n", i + k);
        }
        text_add(&text, "],\"name\":\"}, {\"}");
        text_printf(&expected, "%zu|<}, {>\n", i);
    }
    text_add(&text, "],\"events\":[");
    for (size_t i = 0; i < COUNT; i++) {
        const bool is_damaged = i % 5000 == 4999;
        char event[128];
        snprintf(event, sizeof event, "{\"name\":\"%050zu%s\",\"ts\":%zu}", i, is_damaged ? "\"" : "", i);
        text_printf(&text, "%s,\n", event);
        if (is_damaged)
            text_printf(&expected, "lost on line %zu\n", i + 1);
        else
            text_printf(&expected, "<%050zu>|<%zu>|||<%s>\n", i, i, event);
    }
    const char *path = scratch_write_bytes(*state, "a.json", text_span(&text));
    text_printf(&expected, "%s:%d: the JSON is cut short, as when its writer is stopped, at byte %zu", path,
                COUNT + 1, text.length);
    static const size_t threads[] = {2, 7};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        Text log = read_log(*state, path, threads[i]);
        assert_true(span_equals(text_span(&log), text_span(&expected)));
        text_done(&log);
    }
    text_done(&text);
    text_done(&expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(shapes_give_each_field_its_value),
        FIXTURE_TEST(a_changed_element_is_read_as_its_tokens_are),
        FIXTURE_TEST(wrong_guesses_at_a_chunks_first_element_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
