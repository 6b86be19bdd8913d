/* The likwid format: the tables of likwid-perfctr and likwid-mpirun, as text or CSV, and timelines. They may
 * lie anywhere in a job's log. */
#include "likwid_line.h"
#include "likwid_tables.h"
#include "likwid_timeline.h"
#include "log_lines.h"
#include "scanning.h"

#include <countertop/io/ending.h>
#include <countertop/io/log_lines.h>

enum { LONGEST_LINE = 16 << 20 }; /* likwid-mpirun has a column for every thread of the job */

/* The lines of one process. Where each rank ran likwid, their lines are mixed, and only a label tells them
 * apart.
 */
typedef struct Process {
    LikwidTables tables;
    LikwidTimeline timeline;
} Process;

typedef struct Reader {
    LogLines lines;
    LikwidRows rows;
    ARRAY(Process) processes;
    HashIndex by_rank;
    DecimalMark csv_mark;
    bool lacks_headers; /* of its timeline */
    Error *error;
    bool has_failed;
    Ending ending;  /* set for the last line */
    char delimiter; /* of the latest values */
} Reader;

static void process_done(Process *process)
{
    likwid_tables_done(&process->tables);
    likwid_timeline_done(&process->timeline);
}

/* False if the line is not likwid's. */
static bool give_line(Reader *reader, Process *process, Span line)
{
    const Input *input = reader->lines.input;
    const uint64_t number = reader->lines.number;
    /* A box shows where a value ends, but nothing else does. */
    bool ends_in_value = process->tables.syntax == SYNTAX_CSV;
    if (likwid_timeline_take(&process->timeline, line, number)) {
        ends_in_value = true;
        reader->delimiter = span_contains(line, ",") ? ',' : ' ';
    } else if (!likwid_tables_take(&process->tables, line, number)) {
        return false;
    } else if (ends_in_value) {
        reader->delimiter = process->tables.delimiter;
    }
    reader->has_failed = process->tables.has_failed;
    if (ends_in_value && reader->ending == ENDING_DOUBTFUL)
        ending_note_doubt(input->notices, input->path, number);
    return true;
}

static void take_line(void *context, Span line)
{
    Reader *reader = context;
    if (reader->has_failed) return;
    const Value rank = likwid_take_label(&line);
    const uint64_t hash = value_is_number(rank) ? hash_mix(1, (uint64_t)rank.integer) : 0;
    HashProbe probe = hash_probe(&reader->by_rank, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        if (value_compare(reader->processes.items[i].tables.rank, rank) != 0) continue;
        give_line(reader, &reader->processes.items[i], line);
        return;
    }
    /* A program may number its own lines, so a label is kept only once likwid has printed under it. */
    Process process = {{rank, &reader->rows, reader->error, reader->csv_mark},
                       {&reader->rows, rank, reader->lacks_headers}};
    if (give_line(reader, &process, line)) {
        hash_index_add(&reader->by_rank, hash, (uint32_t)reader->processes.count);
        ARRAY_PUSH(&reader->processes, process);
    } else {
        process_done(&process);
    }
}

/* The delimiter of the first title of CSV, or NUL. */
static char find_delimiter(Span text)
{
    Fields cells = {0};
    bool found = false;
    char delimiter = ',';
    for (Span line; !found && span_next_line(&text, &line);) {
        likwid_take_label(&line);
        found = likwid_split_csv_title(&cells, line, &delimiter) != CSV_NO_TITLE;
    }
    fields_done(&cells);
    return (char)(found ? delimiter : '\0');
}

/* likwid writes decimal points, but a spreadsheet may have saved its CSV. */
static DecimalMark find_csv_mark(Span head)
{
    const char delimiter = find_delimiter(head);
    if (!delimiter) return DECIMAL_POINT;
    Fields cells = {0};
    MarkEvidence evidence = {0};
    for (Span line; span_next_line(&head, &line);)
        if (likwid_split_csv(&cells, line, delimiter))
            mark_evidence_add(&evidence, cells.spans.items[cells.spans.count - 1]);
    fields_done(&cells);
    return mark_evidence_verdict(&evidence);
}

static bool finish(Reader *reader, Task *task)
{
    const Input *input = reader->lines.input;
    if (!ending_judge(input->bytes, task, log_lines_offset(&reader->lines), reader->delimiter,
                      &reader->ending))
        return false;
    log_lines_finish(&reader->lines);
    if (reader->has_failed) return false;
    for (size_t i = 0; i < reader->processes.count; i++)
        likwid_tables_end(&reader->processes.items[i].tables);
    if (reader->rows.table.cells.row_count == 0)
        return error_input(&task->error, input->path,
                           reader->processes.count > 0 ? reader->processes.items[0].tables.start_line : 0,
                           "likwid's tables name no threads");
    input->publish(input, likwid_rows_profile(&reader->rows));
    return true;
}

typedef enum Header { HEADER_NONE, HEADER_OF_STATISTICS, HEADER_OF_ANYONE, HEADER_OF_LIKWID } Header;

/* Another program might head a table with "Metric" and "Core 0". */
static Header classify_header(const Fields *cells)
{
    LikwidTable table;
    size_t first;
    if (!likwid_parse_header(cells, &table, &first) || first == cells->spans.count) return HEADER_NONE;
    if (span_is(cells->spans.items[first], "Sum")) return HEADER_OF_STATISTICS;
    LikwidPlace place;
    Span host;
    for (size_t i = first; i < cells->spans.count; i++)
        if (!likwid_parse_heading(cells->spans.items[i], &place, &host)) return HEADER_NONE;
    return first > 1 || table == LIKWID_REGION_INFO || span_starts_with(cells->spans.items[first], "HWThread")
               ? HEADER_OF_LIKWID
               : HEADER_OF_ANYONE;
}

static bool names_result(const Input *input, Span name)
{
    const SchemaEntry *entry = schema_find(input->engine->schema, VOCABULARY_CPU,
                                           strings_intern_repaired(input->engine->strings, name));
    return span_is(name, LIKWID_RUNTIME) || (entry && entry->column.is_counter && holds(name, "_"));
}

/* Whether the head has a table of likwid's under the wanted header, or one of a header that anyone might
 * write whose first line is likwid's. */
static bool has_table(const Input *input, Header wanted)
{
    Span text = input->head;
    Fields cells = {0};
    Header above = HEADER_NONE;
    bool follows_group = false;
    bool found = false;
    Text plain = {0};
    for (Span line; !found && span_next_line(&text, &line);) {
        line = log_line_make_plain(&plain, line, false);
        likwid_take_label(&line);
        const bool is_split =
            likwid_split_boxed(&cells, line) || (follows_group && likwid_split_csv(&cells, line, ','));
        follows_group = span_starts_with(line, "Group,");
        if (!is_split) continue;
        const Span name = cells.spans.items[0];
        const Header header = classify_header(&cells);
        if (wanted == HEADER_OF_STATISTICS)
            found = above == wanted && span_ends_with(name, " STAT");
        else
            found = header == wanted || (above == HEADER_OF_ANYONE && names_result(input, name));
        above = header;
    }
    text_done(&plain);
    fields_done(&cells);
    return found;
}

static bool recognises(const Input *input)
{
    /* Every file is asked, and most are told from likwid's by a quick look for its words. */
    const Span head = input->head;
    return find_delimiter(head) != '\0' ||
           ((holds(head, "|") || holds(head, "Event,Counter,")) && has_table(input, HEADER_OF_LIKWID)) ||
           (holds(head, "#") && likwid_timeline_is_in(head));
}

static bool resembles(const Input *input)
{
    return likwid_timeline_lacks_headers(input->head);
}

static bool read_results(const Input *input, Task *task)
{
    Reader reader = {.csv_mark = find_csv_mark(input->head), .error = &task->error, .delimiter = ','};
    reader.lacks_headers = !recognises(input) && resembles(input);
    reader.lines = (LogLines){input, LONGEST_LINE, take_line, &reader};
    likwid_rows_init(&reader.rows, input);
    const bool done = log_lines_read(&reader.lines, task, UINT64_MAX) && finish(&reader, task);
    for (size_t i = 0; i < reader.processes.count; i++) process_done(&reader.processes.items[i]);
    free(reader.processes.items);
    hash_index_done(&reader.by_rank);
    likwid_rows_done(&reader.rows);
    log_lines_done(&reader.lines);
    return done;
}

static bool explains_refusal(const Input *input, Error *error)
{
    return has_table(input, HEADER_OF_STATISTICS) &&
           !error_input(
               error, input->path, 0,
               "only likwid's STAT tables, which lack the values of each thread; open likwid's whole output");
}

const Format likwid_format = {"likwid",
                              recognises,
                              read_results,
                              .in_logs = true,
                              .resembles = resembles,
                              .follows_script = recognises,
                              .explains_refusal = explains_refusal,
                              .is_previewed = true};
