/* The prompts' history, which is kept in a file. Its first line has the version, and the others are
 * "ACTION<TAB>ANSWER", oldest first. */
#pragma once

#include "prompt.h"

/* Both do nothing unless the explorer keeps history. They fail in silence, since the history is only a
 * convenience. */
void history_load(Explorer *explorer);
void history_store(const Explorer *explorer, HistoryEntry entry);
