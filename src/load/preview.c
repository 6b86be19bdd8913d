#include "preview.h"

#include <countertop/load/recognition.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PREVIEW_BYTES = 64 * 1024 };

static void keep_first(const Input *input, Profile *profile)
{
    Preview *preview = input->listener;
    if (preview->profile)
        profile_release(profile);
    else
        preview->profile = profile;
}

/* NULL if they cannot be opened. */
static ByteSource *open_lines(Span lines, const char *name, Task *task)
{
    const int file = memfd_create("preview", MFD_CLOEXEC);
    if (file < 0) return NULL;
    Label path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", file);
    ByteSource *bytes = write(file, lines.bytes, lines.length) == (ssize_t)lines.length
                            ? bytes_open(task, path.text, name, NULL)
                            : NULL;
    close(file);
    return bytes;
}

Preview preview_read(const Input *whole, const Task *task)
{
    Preview preview = {0};
    const char *last = memrchr(whole->head.bytes, '\n', MIN(whole->head.length, PREVIEW_BYTES));
    if (!last) return preview;
    Task own = {task->workers, &(TaskControl){.whole = task->control}};
    Notices *notices = notices_new(whole->engine->strings);
    notices_mute(notices);
    Input input = {.engine = whole->engine,
                   .options = whole->options,
                   .path = whole->path,
                   .name = whole->name,
                   .bytes = open_lines(span_between(whole->head.bytes, last + 1), whole->path, &own),
                   .is_found = whole->is_found,
                   .is_preview = true,
                   .notices = notices,
                   .time_notices = notices,
                   .publish = keep_first,
                   .listener = &preview};
    if (input.bytes && input_read_head(&input, &own, HEAD_BYTES) &&
        input_recognise(&input, &preview.format, &own.error) && preview.format &&
        preview.format->is_previewed)
        preview.format->read(&input, &own);
    if (preview.profile) {
        preview.profile->partial = true;
        preview.profile->rows_left_out = 0;
    }
    input_close(&input);
    notices_release(notices);
    return preview;
}
