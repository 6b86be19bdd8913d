/* The last line of a file may lack its line end. Then a killed job may have cut its last value. */
#pragma once

#include <countertop/io/bytes.h>
#include <countertop/model/notices.h>

typedef enum Ending { ENDING_WHOLE, ENDING_DOUBTFUL } Ending;

/* For an input of `size` bytes. Doubtful if it has no line end, and its last value is not in quotes and is
 * shorter than the one above. */
bool ending_judge(ByteSource *bytes, Task *task, uint64_t size, char delimiter, Ending *ending);
void ending_note_doubt(Notices *notices, const char *file, uint64_t line);
