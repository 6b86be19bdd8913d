/* Inputs that are not plain text. Each function skips the test in a build that cannot read its format. */
#pragma once

#include "support.h"

/* These append one member or frame, and several make a valid file. */
void pack_gzip(Text *packed, Span plain);
void pack_gzip_at(Text *packed, Span plain, int level);
void pack_zstd(Text *packed, Span plain);
/* Appends the SQLite database that the statements make. */
void pack_database(Text *packed, Span statements);

typedef void (*Packer)(Text *packed, Span plain);

/* Like scratch_write. The packer may be NULL. */
const char *scratch_write_packed(Fixture *fixture, const char *name, Packer pack, const char *content);
