/* Reading one file with its own format, short of assembling profiles. */
#pragma once

#include "dispatch_text.h"

/* What the file's reader publishes. It becomes the fixture's only profile. The test fails if reading does. */
const Profile *read_piece(Fixture *fixture, const char *path);
/* The same for a text, which is written under this name. */
const Profile *piece_of(Fixture *fixture, const char *name, const char *text);
/* The message of a reading that must fail. */
const char *piece_error(Fixture *fixture, const char *path);
