/* Tells a file that lacks only its final line end from one that a killed job cut within its last value. */
#pragma once

#include <countertop/model/notices.h>
#include <countertop/read/bytes.h>

typedef enum Ending { ENDING_WHOLE, ENDING_DOUBTFUL, ENDING_CUT } Ending;

#define CUT_ROW "the file ends inside it, and its last value looks cut off; if that is whole, add a line end"

/* For an input of `size` bytes. It compares the last cell with those that end the lines before. */
bool ending_judge(ByteSource *bytes, Task *task, uint64_t size, char delimiter, Ending *ending);
void ending_note_doubt(Notices *notices, const char *file, uint64_t line);
