/* The user's configuration file and metric files. docs/configuration.md describes them. */
#pragma once

#include <countertop/formula/compile.h>
#include <countertop/model/profile.h>
#include <countertop/query/query.h>

typedef struct ConfigurationLine {
    uint64_t number;
    const char *command; /* set, bind, color, theme or derive */
    const char *argument;
    const char *derived_name; /* NULL for the other commands */
} ConfigurationLine;

/* A zeroed one is empty. Its strings are interned. */
typedef struct Configuration {
    const char *path;
    ARRAY(ConfigurationLine) lines;
    Notices *faults; /* found while reading; may be NULL */
} Configuration;

/* Also adds the metric files to the engine's catalog, which nothing may have used yet. It cannot fail. */
void configuration_read(Configuration *configuration, const Engine *engine);
void configuration_done(Configuration *configuration);

/* Whether the query's formulas, columns or sort name one of its derived columns. */
bool configuration_is_named(const Configuration *configuration, const Query *query);

typedef enum Wanted { WANTED_ALL, WANTED_IF_NAMED } Wanted;

/* Adds its derived columns to a query whose view fits the profile, unless the query has its own of that name.
 * One that does not compile there is left out, and becomes one of the `faults`. */
void configuration_derive(const Configuration *configuration, Wanted wanted, const Engine *engine,
                          Profile *profile, Query *query, Notices *faults);
