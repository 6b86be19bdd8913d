/* What was odd in the files. Lazy columns add to the list whenever they are read, from any thread. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>

typedef struct Notice {
    const char *file;
    uint64_t line; /* 0 for the file as a whole */
    const char *message;
} Notice;

typedef ARRAY(Notice) NoticeArray;
typedef struct Notices Notices;

Notices *notices_new(StringPool *strings);
Notices *notices_retain(Notices *notices);
void notices_release(Notices *notices);

/* Counts and lists another's notices with these from now on, and what both say only once. It must not include
 * these in turn. */
void notices_include(Notices *notices, Notices *other);
/* Leaves them out of every count and list. */
void notices_mute(Notices *notices);

/* Saying the same thing twice leaves one notice. */
void notices_add(Notices *notices, const char *file, uint64_t line, const char *format, ...) PRINTF_LIKE(4);

/* A fault that may repeat on many rows, as met in one block. */
typedef struct Tally {
    const char *file;
    const char *topic; /* what makes two faults the same, such as a column's name */
    size_t block;      /* reading a block again does not count its faults again */
    size_t count;
    uint64_t line; /* of the first */
    uint64_t mark; /* tells apart blocks of one number, where the file has several tables; usually 0 */
} Tally;

/* Leaves one notice per file and topic: that of the earliest line, with the number of others. */
void notices_tally(Notices *notices, Tally tally, const char *format, ...) PRINTF_LIKE(3);

size_t notices_count(Notices *notices);
/* Appends the notices by file and line. */
void notices_list(Notices *notices, NoticeArray *list);
/* Keeps the first of notices that are alike, in their order. They must be from one pool of strings. */
void notices_drop_repeats(NoticeArray *list);
/* Appends "file:line: message". */
void notice_append(Text *text, const Notice *notice);
