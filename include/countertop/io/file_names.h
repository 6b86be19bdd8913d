/* How a format declares the names that its writer gives to files. The loader proposes from them which files
 * belong together, and the files' contents then confirm or refute that. */
#pragma once

/* What a name says that a file holds. The files of one profile are read in this order. */
typedef enum FileRole {
    FILE_MACHINE,    /* a description of the machine, and no measurements */
    FILE_JOINED,     /* all passes of a workload, as the profiler has joined them */
    FILE_PASS,       /* one pass of counters */
    FILE_LEVEL_PASS, /* a pass that accumulates a level; the times of other passes are preferred to its own */
    FILE_TIMESTAMPS, /* the workload's execution without counters */
    FILE_TRACE,      /* an execution's dispatches; also the role of a name that no rule matches */
    FILE_COMPANION,  /* anything else that one execution writes */
} FileRole;

/* Names are compared without their extensions, and whatever their case. */
typedef enum NameMatch {
    /* The file belongs with the others of its folder. */
    NAME_WHOLE,
    NAME_START,
    NAME_NUMBERED, /* digits follow the text */
    /* The file belongs with those that have the same prefix, which _ or . sets off from the text. */
    NAME_ENDING,          /* the prefix may be empty */
    NAME_PREFIXED_ENDING, /* it may not */
    /* The file belongs with those that have the same suffix, which _ sets off from the text. They all go by
     * the name that has `lead_name` in place of the text. */
    NAME_BEGINNING,
} NameMatch;

/* Where several match, a rule for folders wins over an ending, and a longer ending over a shorter. */
typedef struct NameRule {
    const char *text;
    NameMatch match;
    FileRole role;
    const char *extension; /* for FILE_MACHINE: the file is looked for beside any that the user names */
    const char *lead_name; /* for NAME_BEGINNING */
} NameRule;

/* A folder that a profiler writes for one workload. Lists are separated by spaces. */
typedef struct WorkloadFolder {
    const char *markers;        /* files that only such a folder has; any one of them shows it */
    const char *leftovers;      /* shell patterns for what is skipped there without a notice */
    const char *listed_first;   /* the start of the names that are opened before anything else in a folder */
    const char *optional_start; /* that some versions put before names; it is no part of a pass's name */
    const char *pass_folders;   /* how the names of folders start that each hold a pass; digits follow */
    /* A file with this extension holds one process of a pass, and has _PID after the pass's name. */
    const char *process_extension;
} WorkloadFolder;
