/* The parts from which a profile is put together. */
#pragma once

#include "files.h"

#include <countertop/model/join.h>

/* The profile of one file, one process in it or one execution, before it is put together with others. */
typedef struct Piece {
    const File *file;
    Profile *profile;
    Notices *time_notices; /* included in the profile's notices; muted if another file gives the times */
    const Format *format;
    const char *process; /* the id of the one process that it holds; NULL if the file gives none */
    size_t place;        /* the number of that process in the file */
    const char *pass;    /* its name as a pass, where its file's does not do; may be NULL */
    size_t part;         /* from 1, if one tool's output in the file has several executions; otherwise 0 */
    bool shares_log;     /* its file also holds the output of another tool, which came first */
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

/* Makes the profile's dispatches those of the join, whose parts are `members`. Their times come from the
 * first of `time_sources` that has any, and that member is given. */
const Piece *pieces_join(const PieceArray *members, const Join *join, const IndexArray *time_sources,
                         StringPool *strings, Profile *profile);
