/* The command line. Its options build the same query that the panes edit. */
#pragma once

#include <countertop/export/export.h>
#include <countertop/load/load.h>
#include <countertop/ui/config/configuration.h>
#include <countertop/ui/config/saved_view.h>

typedef struct Options {
    Engine *engine; /* made from --threads and --memory */
    NameArray paths;
    ReadOptions reading;
    Query query; /* its view is NULL unless one was named */
    const char *profile_pattern;
    const ExportFormat *format; /* NULL unless named, or implied by --output */
    const char *baseline;
    double fail_over; /* 0 unless it is given */
    const char *output;
    const char *theme;
    const char *saved_view;      /* the name of the one that the query started from; may be NULL */
    Configuration configuration; /* empty with --no-config */
    SavedView start;             /* the query, with the rest of any saved view */
    bool no_configuration;
    bool mouse;
    bool ascii;
    bool strict;
    bool help;
    bool version;
} Options;

/* Pair it with options_done, whatever it gives. */
bool options_parse(Options *options, int count, char *const *arguments, Error *error);
void options_done(Options *options);

void options_print_help(FILE *stream, const Engine *engine);
/* The long name of each option in turn; NULL past the last. */
const char *option_name_at(size_t index);
