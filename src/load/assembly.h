/* Makes profiles of what several files hold. docs/formats.md gives the rules. */
#pragma once

#include "files.h"

#include <countertop/model/join.h>

/* The profile of one file, or of one process in it, before it is put together with others. */
typedef struct Piece {
    const File *file;
    Profile *profile;
    Notices *time_notices; /* included in the profile's notices; muted if another file gives the times */
    const Format *format;
    const char *process; /* the id of the one process that it holds; NULL if the file gives none */
    size_t place;        /* the number of that process in the file */
} Piece;

typedef ARRAY(Piece) PieceArray;

static inline Table *piece_table(const Piece *piece, Subject subject)
{
    return piece->profile->tables[subject];
}

/* Releases their profiles, and leaves it empty. */
void pieces_done(PieceArray *pieces);

/* A profile with the piece's contents, that is not published yet and so may be added to. */
Profile *piece_begin(const Piece *piece);
/* Counts a file among the profile's, with its notices. `use` says what was taken from it. */
void piece_include(const Piece *piece, Profile *profile, const char *use);

/* Sorts them so that the piece comes first to which an execution's other files are compared. */
void pieces_order(PieceArray *pieces);
/* Each of these makes a profile of the first piece and those that go with it, and leaves the others in
 * `pieces`. NULL after a failure. */
Profile *assemble_passes(PieceArray *pieces, StringPool *strings, Task *task);
Profile *assemble_execution(PieceArray *pieces, StringPool *strings, Task *task);
