/* The bytes of an input, readable at any offset from any thread. A pipe, and compressed or UTF-16 input, is
 * decoded on demand into an unlinked temporary file. */
#pragma once

#include <countertop/base/task.h>
#include <countertop/base/text.h>

typedef struct ByteSource ByteSource;

/* "-" is standard input. `name` is what errors call it, and must outlive the source. */
ByteSource *bytes_open(Task *task, const char *path, const char *name);
/* The same text with a tab for each run of at least that many spaces between its columns. */
ByteSource *bytes_with_tabs(ByteSource *source, size_t least_gap, Error *error);
ByteSource *bytes_retain(ByteSource *source);
void bytes_release(ByteSource *source);

/* One temporary file for the decoded text of many sources. */
ByteSource *bytes_new_shelf(void);
/* For one of very many inputs, before it is shared. After bytes_rest it keeps no file of its own open: a
 * plain one is opened again whenever it is read, and decoded text moves to the shelf. */
void bytes_spare(ByteSource *source, ByteSource *shelf);
void bytes_rest(ByteSource *source);
/* Keeps a resting file open over several reads. Fails if it was removed or replaced. */
bool bytes_hold(ByteSource *source, Error *error);
void bytes_let_go(ByteSource *source);

/* Sets `*got` below `length` only at the end of the input. It may wait for a pipe, until cancelled. */
bool bytes_read(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got);
/* For the input's last reader, which goes through it in order: what is not yet in the temporary file never
 * gets there. It may give fewer bytes than asked for, and gives none only at the end. */
bool bytes_read_once(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                     size_t *got);
/* Waits for the whole input. */
bool bytes_measure(ByteSource *source, Task *task, uint64_t *size);
/* Appends up to `limit` bytes from the start of the input, and leaves SCAN_PADDING zeros after the text. */
bool bytes_read_head(ByteSource *source, Task *task, size_t limit, Text *head);

/* False for a compressed or UTF-16 one, which cannot be read while it arrives. */
bool bytes_are_plain(const ByteSource *source);
bool bytes_are_piped(const ByteSource *source);
/* For a plain input that is still arriving: waits until it has `wanted` bytes, ends, or the patience is used
 * up. Reading below `*size` then does not wait. A file never ends, and fails once it is cut, rewritten or
 * replaced. */
bool bytes_gather(ByteSource *source, Task *task, uint64_t wanted, int patience_ms, uint64_t *size,
                  bool *ended);

/* How far `offset` is through the input, or -1 where its size is not known. */
int bytes_percent(const ByteSource *source, uint64_t offset);
/* Fails if the file was cut short or rewritten since it was opened. Growing is no fault. */
bool bytes_check_unchanged(ByteSource *source, Error *error);
/* For a fault that is found where it cannot be returned: every later read fails with the first such error. */
void bytes_refuse(ByteSource *source, const Error *error);
bool bytes_check_accepted(const ByteSource *source, Error *error);
