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

/* Also adds the user's metric files to the engine's catalog, so call it before anything uses the catalog.
 * Errors become `faults`. */
void configuration_read(Configuration *configuration, const Engine *engine);
void configuration_done(Configuration *configuration);

/* Whether the query's formulas, columns or sort name a column that the configuration derives. */
bool configuration_is_named(const Configuration *configuration, const Query *query);

typedef enum Wanted { WANTED_ALL, WANTED_IF_NAMED } Wanted;

/* Adds the configuration's derived columns to a query whose view fits the profile. The query's own column of
 * the same name wins. A column that does not compile for the profile is left out, and is noted
 * in `faults`. */
void configuration_derive(const Configuration *configuration, Wanted wanted, const Engine *engine,
                          Profile *profile, Query *query, Notices *faults);
