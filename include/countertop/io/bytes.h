/* The bytes of an input, readable at any offset from any thread. A pipe, and compressed or UTF-16 input, is
 * decoded on demand into an unlinked temporary file. */
#pragma once

#include <countertop/base/task.h>
#include <countertop/io/spacing.h>
#include <countertop/model/notices.h>

/* The CSV scan reads whole vectors, so this many bytes must be readable after any text that it is given. */
enum { SCAN_PADDING = 128 };

typedef struct ByteSource ByteSource;

/* "-" is standard input. `name` is what errors call it, and must outlive the source. `notices` may be NULL.
 */
ByteSource *bytes_open(Task *task, const char *path, const char *name, Notices *notices);
/* The same text with tabs in place of the spaces between its columns. The rule's words must outlive it. */
ByteSource *bytes_with_tabs(ByteSource *source, SpacingRule rule, Error *error);
/* The same bytes, for threads that go through them once and stay within `reach` of each other. Decoded text
 * then needs no temporary file, if a helper is idle. To read further back is allowed, but decodes the input a
 * second time. */
ByteSource *bytes_in_passing(ByteSource *source, Workers *workers, size_t reach);
ByteSource *bytes_retain(ByteSource *source);
void bytes_release(ByteSource *source);

/* One temporary file for the decoded text of many sources. */
ByteSource *bytes_new_shared_spool(void);
/* For one of more inputs than may stay open, before other threads see it. After bytes_close_files it keeps no
 * file of its own open: a plain file is opened again whenever it is read, and decoded text moves to the
 * shared spool. */
void bytes_ration_files(ByteSource *source, ByteSource *shared_spool);
void bytes_close_files(ByteSource *source);
/* Keeps a rationed file open over several reads. Fails if the file was removed or replaced. */
bool bytes_pin(ByteSource *source, Error *error);
void bytes_unpin(ByteSource *source);

/* Sets `*got` below `length` only at the end of the input. It may wait for a pipe, until cancelled. */
bool bytes_read(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got);
/* For the input's last reader, which goes through it in order: what is not yet in the temporary file never
 * gets there. It may give fewer bytes than asked for, and gives none only at the end. */
bool bytes_read_once(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                     size_t *got);
/* Appends up to `limit` bytes from the start of the input, and leaves SCAN_PADDING zeros after the text. */
bool bytes_read_head(ByteSource *source, Task *task, size_t limit, Text *head);

/* False for compressed or UTF-16 input, which cannot be read while it arrives. */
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
