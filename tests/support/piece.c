#include "piece.h"

#include <countertop/load/recognition.h>

static void keep(const Input *input, Profile *profile)
{
    Fixture *fixture = input->listener;
    profiles_done(&fixture->profiles);
    ARRAY_PUSH(&fixture->profiles, profile);
}

static bool try_reading(Fixture *fixture, const char *path)
{
    profiles_done(&fixture->profiles);
    fixture->task.error = (Error){0};
    Input input = {.engine = fixture->engine,
                   .options = &fixture->options,
                   .name = "piece",
                   .notices = notices_new(fixture->engine->strings),
                   .publish = keep,
                   .listener = fixture};
    input.time_notices = input.notices;
    const Format *format = input_open(&input, &fixture->task, path) ? format_for(&input) : NULL;
    const bool done = format ? format->read(&input, &fixture->task)
                             : error_input(&fixture->task.error, path, 0, "no format recognises it");
    input_close(&input);
    notices_release(input.notices);
    return done;
}

const Profile *read_piece(Fixture *fixture, const char *path)
{
    if (!try_reading(fixture, path)) fail_msg("%s", fixture->task.error.message);
    assert_int_equal(fixture->profiles.count, 1);
    assert_false(fixture->profiles.items[0]->partial);
    return fixture->profiles.items[0];
}

const Profile *piece_of(Fixture *fixture, const char *name, const char *text)
{
    return read_piece(fixture, scratch_write(fixture, name, text));
}

const char *piece_error(Fixture *fixture, const char *path)
{
    assert_false(try_reading(fixture, path));
    assert_int_equal(fixture->profiles.count, 0);
    return strings_intern_text(fixture->engine->strings, fixture->task.error.message);
}
