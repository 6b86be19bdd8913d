/* What the fuzzer can be aimed at. A target passes if it returns. */
#pragma once

#include <countertop/load/load.h>
#include <countertop/query/query.h>

enum { CACHE_BYTES = 4 << 20 };

typedef struct Target Target;

/* One input's run. It starts in an empty sandbox. */
typedef struct Trial {
    const Target *target;
    const Engine *engine;
    Span input;
    bool thorough; /* it runs every view, where the fuzzer picks a few by the input's hash */
} Trial;

struct Target {
    const char *name;
    void (*run)(const Trial *trial);
    const char *seeds;   /* the kind that .ci/fuzz collects for it */
    const char *sources; /* patterns under src/, whose string literals are its dictionary */
    const Format *formats[9];
};

/* NULL past the last, and for an unknown name. */
const Target *target_at(size_t index);
const Target *target_named(const char *name);
void target_run(const Target *target, Span input, bool thorough);
/* Whether a seed of the target's kind is one for it. */
bool target_takes(const Target *target, Span seed);

/* readers.c */
bool reader_takes(const Trial *trial);
void fuzz_reader(const Trial *trial);
void fuzz_stream(const Trial *trial);
void fuzz_folder(const Trial *trial);
/* Gives what has loaded, even after a failure. */
ProfileArray trial_load(const Trial *trial, const char *path, ReadOptions options);
/* Runs the query, if it fits the profile, and exports it in a format that `choice` picks. */
void trial_export(const Trial *trial, Profile *profile, const Query *query, uint64_t choice);

/* formulas.c */
void fuzz_formula(const Trial *trial);

/* explorers.c */
void explorers_read_samples(void);
void fuzz_commands(const Trial *trial);
void fuzz_keys(const Trial *trial);

/* Ends the program if the file cannot be read. */
Text file_text(const char *path);
