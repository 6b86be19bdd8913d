#include "piped.h"

#include <countertop/load/recognition.h>

#include <pthread.h>
#include <unistd.h>

typedef struct Writer {
    int pipe;
    Span bytes;
    bool done;
} Writer;

static void *write_all(void *context)
{
    Writer *writer = context;
    writer->done =
        write(writer->pipe, writer->bytes.bytes, writer->bytes.length) == (ssize_t)writer->bytes.length;
    close(writer->pipe);
    return NULL;
}

Profile *load_through_pipe(Fixture *fixture, Span bytes)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    if (ends[0] != STDIN_FILENO) close(ends[0]);
    Writer writer = {ends[1], bytes};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, write_all, &writer), 0);
    Profile *profile = load(fixture, "-");
    pthread_join(thread, NULL);
    assert_true(writer.done);
    return profile;
}

void read_file_bytes(Fixture *fixture, const char *path, Text *bytes)
{
    ByteSource *source = bytes_open(&fixture->task, path, path, NULL);
    assert_non_null(source);
    assert_true(bytes_read_head(source, &fixture->task, SIZE_MAX, bytes));
    bytes_release(source);
}

void check_cancellation(Fixture *fixture, const char *path)
{
    TaskControl control = {0};
    Task task = engine_task(fixture->engine, &control);
    Input input = {fixture->engine, &fixture->options, .notices = fixture->skipped};
    assert_true(input_open(&input, &task, path));
    control.cancelled = true;
    assert_false(format_for(&input)->read(&input, &task));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
    input_close(&input);
}
