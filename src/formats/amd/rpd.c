/* RPD, the database of rocmProfileData, in its schemas 2 and 3. Its tables are called rocpd_* too, but they
 * are not those of rocprofv3. */
#include <countertop/io/sqlite_rows.h>
#include <countertop/model/activity_rows.h>
#include <countertop/model/process_columns.h>
#include <countertop/model/range_names.h>

#define STRING_OF(id) "(SELECT string FROM rocpd_string WHERE id = " id ")"
#define IDS_OF(condition) "(SELECT id FROM rocpd_string WHERE " condition ")"

/* The tracer has two back ends, which fill the same columns differently. Each logs its own callback. */
#define USES_SDK "EXISTS " IDS_OF("string = 'RocprofDataSource::buffer_callback'")

typedef struct Reader {
    const Input *input;
    TableBuilder kernels; /* indexed by ColumnId */
    ActivityRows transfers;
    bool uses_sdk;
} Reader;

// clang-format off
enum {
    TYPE, NAME, GPU, QUEUE, START, END, PROCESS, THREAD, CALL_ID, CALL, WORKGROUP, GRID, LDS, SCRATCH, BYTES, WIDTH
};

static const FieldType work_types[WIDTH] = {
    FIELD_TEXT, FIELD_KERNEL, FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE,
    FIELD_WHOLE, FIELD_TEXT, FIELD_WHOLE, FIELD_NUMBER, FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE};

/* Each process numbers its rows from a multiple of 2^32, which places work that has no launch. A copy may be
 * split into several pieces of work, whose sizes are then unknown. */
static const char work_query[] =
    "SELECT " STRING_OF("X.opType_id") ", " STRING_OF("X.description_id") ", X.gpuId, X.queueId, X.start, X.end,"
    " coalesce(A.pid, (SELECT pid FROM rocpd_api WHERE id >= X.id >> 32 << 32 ORDER BY id)), A.tid, A.id, "
    STRING_OF("A.apiName_id") ", K.workgroupX * K.workgroupY * K.workgroupZ, K.gridX * K.gridY * K.gridZ,"
    " K.groupSegmentSize, K.privateSegmentSize, CASE S.pieces WHEN 1 THEN nullif(C.size, 0) END"
    " FROM rocpd_op X"
    " LEFT JOIN (SELECT op_id, min(api_id) AS api_id FROM rocpd_api_ops GROUP BY op_id) L ON L.op_id = X.id"
    " LEFT JOIN rocpd_api A ON A.id = L.api_id"
    " LEFT JOIN rocpd_kernelapi K ON K.api_ptr_id = A.id"
    " LEFT JOIN rocpd_copyapi C ON C.api_ptr_id = A.id"
    " LEFT JOIN (SELECT api_id, count(*) AS pieces FROM rocpd_api_ops GROUP BY api_id) S ON S.api_id = C.api_ptr_id"
    " ORDER BY X.id";
// clang-format on

static Span text_of(Value value)
{
    return span_of(value.tag == VALUE_TEXT ? value.text : "");
}

static void add_kernel(Reader *reader, const Value *row, Value *values)
{
    const bool counts_work_items =
        reader->uses_sdk ||
        span_is_among(text_of(row[CALL]), "hipExtModuleLaunchKernel hipHccModuleLaunchKernel");
    values[COLUMN_KERNEL] = row[NAME].tag == VALUE_TEXT ? row[NAME] : row[TYPE];
    values[COLUMN_THREAD] = row[THREAD];
    values[COLUMN_WORKGROUP] = row[WORKGROUP];
    values[COLUMN_GRID] = counts_work_items ? row[GRID] : value_multiply(row[GRID], row[WORKGROUP]);
    values[COLUMN_LDS] = row[LDS];
    values[COLUMN_SCRATCH] = row[SCRATCH];
    if (values[COLUMN_KERNEL].tag != VALUE_TEXT)
        values[COLUMN_KERNEL] = value_text(strings_intern_text(reader->input->engine->strings, UNNAMED));
    const size_t index = reader->kernels.row_count++;
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
        if (values[id].tag != VALUE_MISSING) builder_set(&reader->kernels, id, index, values[id]);
}

/* A Task is a kernel of a graph. A barrier, which HIP also calls a Marker, only waits for other work. */
static void take_work(void *context, const Value *row)
{
    Reader *reader = context;
    Value values[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = row[TYPE],        [COLUMN_GPU] = row[GPU], [COLUMN_QUEUE] = row[QUEUE],
        [COLUMN_START] = row[START],        [COLUMN_END] = row[END], [COLUMN_PROCESS] = row[PROCESS],
        [COLUMN_CORRELATION] = row[CALL_ID]};
    const Span type = text_of(row[TYPE]);
    const bool is_fill = span_starts_with(type, "Fill") || span_is(type, "Memset");
    if (is_fill || span_starts_with(type, "Copy") || span_starts_with(type, "MEMORY_COPY") ||
        span_is(type, "Memcpy")) {
        values[COLUMN_BYTES] = row[BYTES];
        if (reader->uses_sdk) values[COLUMN_GPU] = values[COLUMN_QUEUE] = value_missing(); /* it writes 0 */
        activity_rows_add(&reader->transfers, is_fill ? ACTIVITY_FILL : ACTIVITY_COPY, values);
    } else if (!span_is_among(type, "Barrier Marker")) {
        add_kernel(reader, row, values);
    }
}

static Table *finish_kernels(Reader *reader)
{
    const Input *input = reader->input;
    if (reader->kernels.row_count == 0) return NULL;
    Table *built = builder_finish(&reader->kernels);
    DispatchParts parts = {input->engine->strings, .origin = {input->path, input->time_notices}};
    for (size_t i = 0; i < built->columns.count; i++)
        parts.standard[built->columns.items[i].field] = &built->columns.items[i];
    Table *table = dispatches_assemble(&parts);
    table_release(built);
    return table;
}

/* The links to the launches have no index, so the GPU's work is read in one pass. */
static bool read_work(Database *database, const Input *input, Profile *profile)
{
    Reader reader = {input};
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
        builder_add_column(&reader.kernels, standard_name(id), standard_column(id).type);
    activity_rows_init(&reader.transfers, input->engine->strings);
    Value uses_sdk;
    bool done = database_get(database, "SELECT " USES_SDK, (FieldType[]){FIELD_WHOLE}, 1, &uses_sdk);
    reader.uses_sdk = value_compare(uses_sdk, value_integer(1)) == 0;
    done =
        done && database_query(database, &(DatabaseQuery){work_query, work_types, WIDTH, take_work, &reader});
    if (done) {
        profile->tables[SUBJECT_DISPATCHES] = finish_kernels(&reader);
        profile->tables[SUBJECT_ACTIVITIES] =
            activity_rows_finish(&reader.transfers, (Origin){input->path, input->notices});
    }
    builder_done(&reader.kernels);
    activity_rows_done(&reader.transfers);
    return done;
}

#define IS_MARKER "X.apiName_id IN " IDS_OF("string = 'UserMarker'")
#define IS_TRACER                                                                                       \
    "X.apiName_id IN " IDS_OF("string GLOB '*Table::writeRows' OR string IN ('hcc_activity_callback', " \
                              "'RocprofDataSource::buffer_callback', 'rpdflush', 'BLOCKING')")
/* RPD's own script fills this table from the names that PyTorch gives to its operators' ranges. */
#define OPERATORS "LEFT JOIN ext_autogradapi O ON O.api_ptr_id = X.id"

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
    const bool has_operators = database_accepts(database, "SELECT O.sizes FROM rocpd_api X " OPERATORS);
    const char *name = strings_printf(
        strings,
        "CASE WHEN " IS_MARKER
        " THEN (SELECT string FROM %s WHERE id = X.args_id) ELSE " STRING_OF("X.apiName_id") " END",
        database_accepts(database, "SELECT string FROM rocpd_ustring") ? "rocpd_ustring" : "rocpd_string");
    const SqlColumn columns[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = {name, FIELD_TEXT, .part = range_name_alone},
        [COLUMN_START] = {"X.start", FIELD_WHOLE},
        [COLUMN_END] = {"X.end", FIELD_WHOLE},
        [COLUMN_PROCESS] = {"X.pid", FIELD_WHOLE},
        [COLUMN_THREAD] = {"X.tid", FIELD_WHOLE},
        [COLUMN_CORRELATION] = {"CASE WHEN NOT " IS_MARKER " THEN X.id END", FIELD_WHOLE},
        [COLUMN_ACTIVITY] = {strings_printf(strings,
                                            "CASE WHEN NOT " IS_MARKER
                                            " THEN 'api' WHEN %s THEN 'operator' ELSE 'range' END",
                                            has_operators ? "O.api_ptr_id NOT NULL" : "0"),
                             FIELD_TEXT},
        [COLUMN_SHAPES] = {strings_printf(strings, "replace(coalesce(%s, %s), ' ', '')",
                                          has_operators ? "',sizes=' || O.sizes" : "NULL", name),
                           FIELD_TEXT, .part = range_name_shapes},
    };
    const SqlRows rows = {"rocpd_api", has_operators ? OPERATORS : NULL, "NOT " IS_TRACER, columns,
                          COUNT_OF(columns)};
    return database_add_activities(database, input, &rows, ACTIVITY_API, domain_of,
                                   &profile->tables[SUBJECT_ACTIVITIES]);
}

static bool read_rpd(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    (void)tables;
    if (!database_accepts(database, "%s", work_query))
        return error_input(&task->error, input->path, 0,
                           "a trace of rocmProfileData (rpd), but not of its schema 2 or 3");
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->machine.hardware = HARDWARE_AMD_GPU;
    const bool done = read_work(database, input, profile) && add_host_events(database, input, profile) &&
                      (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_ACTIVITIES] ||
                       error_input(&task->error, input->path, 0,
                                   "a trace of rocmProfileData (rpd) in which nothing was recorded")) &&
                      profile_mark_ranks(profile, task);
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
