/* Recognises scripts, source code and documents. They may quote a profiler's lines, and must not open as its
 * output. */
#pragma once

#include <countertop/base/text.h>

/* Whether the start of a file declares it to be source code or a document. */
bool is_code_or_prose(Span head);
/* A job's log may begin with its own shell script. For a file that begins as one, this gives what follows the
 * last here-document, in which a script could quote a profiler. It is empty for any other file. */
Span after_shell_quotations(Span head);
