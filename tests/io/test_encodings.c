/* Compressed, UTF-16 and piped input gives the rows of the plain file. */
#include "support/dispatch_text.h"

#include "support/packing.h"

#include <countertop/io/bytes.h>

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

/* More than the head of a file, and than one chunk. */
enum { ROWS = 4000, NAME_PADDING = 150 };

static const Table *load_bytes(Fixture *fixture, Span bytes)
{
    return load(fixture, scratch_write_bytes(fixture, "run", bytes))->tables[SUBJECT_DISPATCHES];
}

#if COUNTERTOP_WITH_ZLIB
static void pack_gzip_fast(Text *packed, Span plain)
{
    pack_gzip_at(packed, plain, 1);
}
#endif

static const Packer compressors[] = {
#if COUNTERTOP_WITH_ZLIB
    pack_gzip_fast,
#endif
#if COUNTERTOP_WITH_ZSTD
    pack_zstd,
#endif
    NULL,
};

static void compressed_input_may_have_several_members(void **state)
{
    const char *text = numbered_dispatches(*state, ROWS, NAME_PADDING);
    for (const Packer *append = compressors; *append; append++) {
        Text packed = {0};
        (*append)(&packed, (Span){text, 1001});
        (*append)(&packed, span_of(""));
        (*append)(&packed, span_of(text + 1001));
        check_numbered(*state, load_bytes(*state, text_span(&packed)), ROWS);
        assert_string_equal(all_notices(*state), "");
        text_done(&packed);
    }
}

/* Input is read in buffers of 32 KiB, and a long name moves the end of the first member, and the next one's
 * header, across the first buffer's end. */
static void a_gzip_member_may_end_anywhere_in_a_buffer(void **state)
{
    enum { HEADER_BYTES = 10, FLAGS = 3, HAS_NAME = 8, BUFFER_BYTES = 32 * 1024, REACH = 24 };
    Text first = {0};
    Text second = {0};
    pack_gzip(&first, span_of("Index,KernelName,SQ_WAVES\n0,f,16\n"));
    pack_gzip(&second, span_of("1,f,32\n"));
    first.bytes[FLAGS] = second.bytes[FLAGS] = HAS_NAME;
    text_splice(&second, HEADER_BYTES, 0, (Span){"name", sizeof "name"});
    for (size_t end = BUFFER_BYTES - REACH; end < BUFFER_BYTES + REACH; end++) {
        Text packed = {0};
        text_append(&packed, (Span){first.bytes, HEADER_BYTES});
        text_repeat(&packed, 'n', end - first.length - 1);
        text_add_char(&packed, '\0');
        text_append(&packed, span_after(text_span(&first), HEADER_BYTES));
        text_append(&packed, text_span(&second));
        assert_column(load_bytes(*state, text_span(&packed)), "SQ_WAVES", "16|32");
        packed.bytes[end - 1 - end % 8] ^= 1; /* in the checksum or the size */
        assert_contains(load_error(*state, scratch_write_bytes(*state, "run", text_span(&packed))),
                        "its gzip data is damaged");
        text_done(&packed);
    }
    text_done(&first);
    text_done(&second);
}

static void compressed_input_that_ends_early_is_refused(void **state)
{
    const char *text = numbered_dispatches(*state, ROWS, NAME_PADDING);
    for (const Packer *append = compressors; *append; append++) {
        Text packed = {0};
        (*append)(&packed, span_of(text));
        const size_t lengths[] = {packed.length * 3 / 4, packed.length - 1};
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            const char *error =
                load_error(*state, scratch_write_bytes(*state, "run", (Span){packed.bytes, lengths[i]}));
            assert_contains(error, "ends early, so it cannot be verified");
            assert_contains(error, "cat FILE | countertop -");
        }
        text_done(&packed);
    }
}

static void an_overwritten_tail_invents_no_rows(void **state)
{
#if COUNTERTOP_WITH_ZLIB
    assert_contains(load_error(*state, CASE("values/damaged-tail.csv.gz")), "zcat FILE | countertop -");
    Text packed = {0};
    pack_gzip_at(&packed, span_of("Index,KernelName,SQ_WAVES\n0,f,16384\n"), 1);
    text_repeat(&packed, '\0', 100000);
    assert_string_equal(column_text(*state, load_bytes(*state, text_span(&packed)), "SQ_WAVES"), "16384");
    text_add(&packed, "the rest of a member whose start was zeroed");
    assert_contains(load_error(*state, scratch_write_bytes(*state, "run", text_span(&packed))),
                    "its gzip data is damaged");
    text_done(&packed);
#else
    skip();
#endif
}

static void damaged_compressed_input_is_refused(void **state)
{
    const char *text = numbered_dispatches(*state, ROWS, NAME_PADDING);
    for (const Packer *append = compressors; *append; append++) {
        Text packed = {0};
        (*append)(&packed, span_of(text));
        memset(packed.bytes + packed.length / 2, 0xFF, packed.length / 2);
        assert_contains(load_error(*state, scratch_write_bytes(*state, "run", text_span(&packed))),
                        "data is damaged");
        text_done(&packed);
    }
}

/* A frame of RFC 8878 with one raw block, as libzstd writes a short text by default. */
static void add_frame_without_checksum(Text *packed, const char *text)
{
    const size_t length = strlen(text);
    const char header[] = {
        0x28, (char)0xB5, 0x2F, (char)0xFD, 0x20, (char)length, (char)(length << 3 | 1), (char)(length >> 5),
        0};
    text_append(packed, (Span){header, sizeof header});
    text_add(packed, text);
}

static void any_zstd_frame_without_a_checksum_gets_a_notice(void **state)
{
    static const char start[] = "Index,KernelName,SQ_WAVES\n0,f,16\n";
    for (int is_first = 0; is_first <= 1; is_first++) {
        Text packed = {0};
        if (is_first) add_frame_without_checksum(&packed, start);
        pack_zstd(&packed, span_of(is_first ? "1,f,32\n" : start));
        if (!is_first) add_frame_without_checksum(&packed, "1,f,32\n");
        assert_column(load_bytes(*state, text_span(&packed)), "SQ_WAVES", "16|32");
        assert_contains(all_notices(*state), "its zstd data has no checksum");
        text_done(&packed);
    }
}

static void zstd_may_start_with_a_skippable_frame(void **state)
{
    Text packed = {0};
    text_append(&packed, (Span){"\x50\x2A\x4D\x18\4\0\0\0\0\0\0\0", 12});
    pack_zstd(&packed, span_of(numbered_dispatches(*state, 10, 0)));
    check_numbered(*state, load_bytes(*state, text_span(&packed)), 10);
    assert_string_equal(all_notices(*state), "");
    text_done(&packed);
}

static void utf16_of_either_order_is_read(void **state)
{
    const char *text = replaced(*state, numbered_dispatches(*state, ROWS, 20), "k0", "\xB5"); /* U+00B5 */
    for (size_t big_endian = 0; big_endian <= 1; big_endian++) {
        Text wide = {0};
        text_add(&wide, big_endian ? "\xFE\xFF" : "\xFF\xFE");
        for (const char *c = text; *c; c++)
            text_append(&wide, (Span){(char[]){0, *c, 0} + 1 - big_endian, 2});
        const Table *table = load_bytes(*state, text_span(&wide));
        check_numbered(*state, table, ROWS);
        assert_contains(cell_text(*state, table, "kernel", 0), "\xC2\xB5_");
        text_done(&wide);
    }
    Text pair = {0}; /* U+1F600 is the units D83D and DE00 */
    text_add(&pair, "\xFF\xFE");
    for (const char *c = "BeginNs,EndNs,KernelName\n1,2,"; *c; c++)
        text_append(&pair, (Span){(char[]){*c, 0}, 2});
    text_append(&pair, (Span){"\x3D\xD8\x00\xDE\n\0", 6});
    assert_string_equal(cell_text(*state, load_bytes(*state, text_span(&pair)), "kernel", 0),
                        "\xF0\x9F\x98\x80");
    assert_contains(
        load_error(*state, scratch_write_bytes(*state, "run", (Span){pair.bytes, pair.length - 1})),
        "it ends within a UTF-16 character");
    for (size_t i = 0; i < pair.length; i += 2)
        memcpy(pair.bytes + i, (char[]){pair.bytes[i + 1], pair.bytes[i]}, 2);
    assert_string_equal(cell_text(*state, load_bytes(*state, text_span(&pair)), "kernel", 0),
                        "\xF0\x9F\x98\x80");
    assert_contains(load_error(*state, scratch_write_bytes(*state, "run", span_after(text_span(&pair), 2))),
                    "not a text file");
    text_done(&pair);
    assert_contains(load_error(*state, scratch_write(*state, "run", "\xFF\xFE\xDC\xDC\xDC\xDC")),
                    "it starts as UTF-16 text");
}

static void a_byte_order_mark_is_not_part_of_the_header(void **state)
{
    const Table *table = load_dispatches(*state, "\xEF\xBB\xBF\"Index\",\"KernelName\"\r\n7,f\r\n");
    assert_string_equal(column_text(*state, table, "dispatch"), "7");
}

typedef struct Feeder {
    const char *path;
    Span text;
} Feeder;

static void *feed(void *context)
{
    const Feeder *feeder = context;
    const int file = open(feeder->path, O_WRONLY | O_CLOEXEC);
    const bool written = write(file, feeder->text.bytes, feeder->text.length) == (ssize_t)feeder->text.length;
    close(file);
    return written ? context : NULL;
}

static size_t entries_in(const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    return (size_t)count - 2;
}

static void a_fifo_is_spooled_to_an_unlinked_file(void **state)
{
    Fixture *fixture = *state;
    Feeder feeder = {scratch_path(fixture, "fifo"),
                     span_of(numbered_dispatches(fixture, ROWS, NAME_PADDING))};
    assert_int_equal(mkfifo(feeder.path, 0600), 0);
    setenv("TMPDIR", scratch_path(fixture, "absent"), true);
    assert_contains(load_error(fixture, feeder.path), "make a temporary file in $TMPDIR");

    setenv("TMPDIR", fixture->folder, true);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, feed, &feeder), 0);
    const Table *table = load(fixture, feeder.path)->tables[SUBJECT_DISPATCHES];
    unsetenv("TMPDIR");
    void *result = NULL;
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_int_equal(entries_in(fixture->folder), 1);
    check_numbered(fixture, table, ROWS);
}

static void a_dash_reads_standard_input(void **state)
{
    const Span text = span_of(numbered_dispatches(*state, 10, 0));
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text.bytes, text.length), text.length);
    close(ends[1]);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    close(ends[0]);
    const Profile *profile = load(*state, "-");
    assert_string_equal(profile->name, "stdin");
    check_numbered(*state, profile->tables[SUBJECT_DISPATCHES], 10);
}

static void waiting_for_a_silent_pipe_can_be_cancelled(void **state)
{
    Fixture *fixture = *state;
    const char *path = scratch_path(fixture, "fifo");
    assert_int_equal(mkfifo(path, 0600), 0);
    Task task = engine_task(fixture->engine, &(TaskControl){.cancelled = true});
    assert_null(bytes_open(&task, path, path, NULL));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(compressed_input_may_have_several_members),
        FIXTURE_TEST(a_gzip_member_may_end_anywhere_in_a_buffer),
        FIXTURE_TEST(compressed_input_that_ends_early_is_refused),
        FIXTURE_TEST(an_overwritten_tail_invents_no_rows),
        FIXTURE_TEST(damaged_compressed_input_is_refused),
        FIXTURE_TEST(any_zstd_frame_without_a_checksum_gets_a_notice),
        FIXTURE_TEST(zstd_may_start_with_a_skippable_frame),
        FIXTURE_TEST(utf16_of_either_order_is_read),
        FIXTURE_TEST(a_byte_order_mark_is_not_part_of_the_header),
        FIXTURE_TEST(a_fifo_is_spooled_to_an_unlinked_file),
        FIXTURE_TEST(a_dash_reads_standard_input),
        FIXTURE_TEST(waiting_for_a_silent_pipe_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
