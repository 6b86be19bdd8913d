/* RPD, the database of rocmProfileData, in its schemas 2 and 3. Its tables are called rocpd_* too, but they
 * are not those of rocprofv3. */
#include "rpd_work.h"

#include <countertop/model/process_columns.h>
#include <countertop/model/range_names.h>

#define CALL_IS(condition) "EXISTS (SELECT 1 FROM rocpd_string WHERE id = X.apiName_id AND (" condition "))"
#define IS_MARKER CALL_IS("string = 'UserMarker'")
#define IS_TRACER                                                                     \
    CALL_IS("string GLOB '*Table::writeRows' OR string IN ('hcc_activity_callback', " \
            "'RocprofDataSource::buffer_callback', 'rpdflush', 'BLOCKING')")
#define CALL_NAME STRING_OF("X.apiName_id")

/* RPD's own script fills this table from the names that PyTorch gives to its operators' ranges. */
static const SqlJoin operators = {"ext_autogradapi", "O", "api_ptr_id", "X.id", .is_large = true};

static Domain domain_of(const char *name)
{
    Domain domain = {ACTIVITY_API};
    for (ActivityKind kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        if (strcmp(name, activity_kind_name(kind)) == 0) domain.kind = kind;
    return domain;
}

/* A marker's name is in its arguments, which schema 3 keeps in a table of their own. The arguments of other
 * calls are not read. */
static bool add_host_events(Database *database, const Input *input, Profile *profile)
{
    StringPool *strings = input->engine->strings;
    SqlRows rows = {"rocpd_api", .joins = &operators, 1, "NOT " IS_TRACER};
    const bool has_operators = database_accepts_column(database, &rows, "O.sizes");
    const char *message = strings_printf(
        strings, "(SELECT string FROM %s WHERE id = X.args_id)",
        database_accepts(database, "SELECT string FROM rocpd_ustring") ? "rocpd_ustring" : "rocpd_string");
    const char *shapes = strings_printf(strings, "replace(coalesce(%s, %s), ' ', '')",
                                        has_operators ? "',sizes=' || O.sizes" : "NULL", message);
    const SqlColumn columns[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = {CALL_NAME, FIELD_TEXT, .part = range_name_alone, .when = IS_MARKER,
                           .then = message},
        [COLUMN_START] = {"X.start", FIELD_WHOLE},
        [COLUMN_END] = {"X.end", FIELD_WHOLE},
        [COLUMN_PROCESS] = {"X.pid", FIELD_WHOLE},
        [COLUMN_THREAD] = {"X.tid", FIELD_WHOLE},
        [COLUMN_CORRELATION] = {"X.id", FIELD_WHOLE, .when = IS_MARKER, .then = "NULL"},
        [COLUMN_ACTIVITY] = {"'api'", FIELD_TEXT, .when = IS_MARKER,
                             .then = has_operators
                                         ? "CASE WHEN O.api_ptr_id NOT NULL THEN 'operator' ELSE 'range' END"
                                         : "'range'"},
        [COLUMN_SHAPES] = {"NULL", FIELD_TEXT, .part = range_name_shapes, .when = IS_MARKER, .then = shapes},
    };
    rows.columns = columns;
    rows.column_count = COUNT_OF(columns);
    rows.join_count = has_operators;
    return database_add_activities(database, input, &rows, ACTIVITY_API, domain_of,
                                   &profile->tables[SUBJECT_ACTIVITIES]);
}

static bool read_rpd(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    (void)tables;
    if (!rpd_has_work(database))
        return error_input(&task->error, input->path, 0,
                           "a trace of rocmProfileData (rpd), but not of its schema 2 or 3");
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->machine.hardware = HARDWARE_AMD_GPU;
    size_t processes = 0;
    const bool done =
        rpd_read_work(database, input, profile) &&
        table_count_processes(profile->tables[SUBJECT_DISPATCHES], task, &processes) &&
        ((processes == 1 && !input_needs_activities(input)) || add_host_events(database, input, profile)) &&
        (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_ACTIVITIES] ||
         error_input(&task->error, input->path, 0,
                     "a trace of rocmProfileData (rpd) in which nothing was recorded")) &&
        (processes < 2 || profile_mark_ranks(profile, task));
    if (done)
        input->publish(input, profile);
    else
        profile_release(profile);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    (void)tables;
    return database_accepts(database, "SELECT 1 FROM rocpd_op");
}

const DatabaseKind rpd_database = {recognises, read_rpd};
