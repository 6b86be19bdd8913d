/* The command line. Its options build the same query that the panes edit. */
#pragma once

#include <countertop/export/export.h>
#include <countertop/load/load.h>
#include <countertop/ui/config/configuration.h>
#include <countertop/ui/config/saved_view.h>

typedef enum HelpKind { HELP_NONE, HELP_FOR_PEOPLE, HELP_FOR_COMPLETION } HelpKind;

typedef struct Options {
    size_t threads;
    size_t cache_bytes;
    Engine *engine; /* made from those two */
    NameArray paths;
    ReadOptions reading;
    Profile *event_list; /* that `reading` borrows; may be NULL */
    Query query;         /* its view is NULL unless one was named */
    const char *profile_pattern;
    const ExportFormat *format; /* NULL unless named, or implied by --output */
    const char *baseline;
    double fail_over; /* 0 unless it is given */
    const char *output;
    const char *theme;
    const char *saved_view;      /* the name that --load-view gave; may be NULL */
    Configuration configuration; /* empty with --no-config */
    SavedView start;             /* the query, with the rest of any saved view */
    HelpKind help;
    bool no_configuration;
    bool mouse;
    bool ascii;
    bool strict;
    bool version;
} Options;

/* Call options_done afterwards, even if this fails. */
bool options_parse(Options *options, int count, char *const *arguments, Error *error);
void options_done(Options *options);

void options_print_help(HelpKind kind, const Engine *engine, FILE *stream);
