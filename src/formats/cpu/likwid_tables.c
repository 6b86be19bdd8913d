#include "likwid_tables.h"

#include "likwid_line.h"
#include "scanning.h"

static const Input *input_of(const LikwidTables *tables)
{
    return tables->rows->table.input;
}

static const char *intern(const LikwidTables *tables, Span text)
{
    return strings_intern_present(input_of(tables)->engine->strings, text);
}

/* likwid quotes nothing, so a name with commas takes several cells. */
static const char *join_cells(const LikwidTables *tables, size_t first, size_t end)
{
    Text joined = {0};
    for (size_t i = first; i < end; i++) {
        if (i > first) text_add_char(&joined, ',');
        text_append(&joined, tables->cells.spans.items[i]);
    }
    const char *name = strings_intern_repaired(input_of(tables)->engine->strings, text_span(&joined));
    text_done(&joined);
    return name;
}

static void leave_out(LikwidTables *tables, const char *why)
{
    likwid_rows_leave_out(tables->rows, tables->line, why);
}

static void flush_lines(LikwidTables *tables)
{
    likwid_rows_take(tables->rows, &tables->block, tables->table, &tables->lines);
}

static void close_table(LikwidTables *tables)
{
    flush_lines(tables);
    tables->syntax = SYNTAX_NONE;
    tables->has_header = false;
    tables->promised = tables->lines_read = tables->rules_read = 0;
}

void likwid_tables_end(LikwidTables *tables)
{
    const Input *input = input_of(tables);
    if (tables->lines_read < tables->promised)
        notices_add(input->notices, input->path, tables->start_line, "the table has %zu of its %zu lines",
                    tables->lines_read, tables->promised);
    if (tables->syntax == SYNTAX_BOXED && tables->rules_read > 0)
        notices_add(input->notices, input->path, tables->start_line,
                    "the table lacks its closing line, so some of it may be cut off");
    close_table(tables);
}

void likwid_tables_done(LikwidTables *tables)
{
    likwid_lines_done(&tables->lines);
    fields_done(&tables->cells);
    free(tables->subjects.items);
    hash_index_done(&tables->subject_index);
}

static uint64_t hash_subject(Value group_number, const char *region)
{
    return hash_mix(hash_mix(0, value_is_number(group_number) ? (uint64_t)group_number.integer : 0),
                    (uintptr_t)region);
}

/* Of the measurement's blocks with that group's number, the one of the region, or with `any` the first; NULL
 * for none. */
static const LikwidSubject *find_subject(const LikwidTables *tables, LikwidSubject wanted, bool any)
{
    HashProbe probe =
        hash_probe(&tables->subject_index, hash_subject(wanted.group_number, any ? NULL : wanted.region));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        const LikwidSubject *seen = &tables->subjects.items[i];
        if (value_compare(seen->group_number, wanted.group_number) == 0 &&
            (any || seen->region == wanted.region))
            return seen;
    }
    return NULL;
}

/* One call of likwid reports each region once for each of its groups. */
static bool starts_measurement(const LikwidTables *tables, LikwidSubject next)
{
    const LikwidSubject *first = find_subject(tables, next, true);
    return tables->subjects.count == 0 || (first && first->group != next.group) ||
           find_subject(tables, next, false);
}

static void add_subject(LikwidTables *tables, LikwidSubject subject, bool is_first)
{
    if (is_first) {
        tables->subjects.count = 0;
        hash_index_done(&tables->subject_index);
    }
    const uint32_t place = (uint32_t)tables->subjects.count;
    if (subject.region && !find_subject(tables, subject, true))
        hash_index_add(&tables->subject_index, hash_subject(subject.group_number, NULL), place);
    hash_index_add(&tables->subject_index, hash_subject(subject.group_number, subject.region), place);
    ARRAY_PUSH(&tables->subjects, subject);
}

static void begin_block(LikwidTables *tables, LikwidTable table, const LikwidPlace *places, size_t count)
{
    LikwidSubject subject = tables->is_titled ? tables->title : (LikwidSubject){0};
    /* A program may print "Region: …" too, but a table of the region's calls follows only likwid's. */
    if (tables->region_line > 0 && table != LIKWID_REGION_INFO) subject.region = NULL;
    if (!subject.group) subject.group = tables->measured_group;
    if (!subject.group && value_is_number(subject.group_number))
        subject.group = strings_printf(input_of(tables)->engine->strings, "Group %s",
                                       label_number(subject.group_number, UNIT_LABEL, EVERY_DIGIT).text);
    const bool is_next = starts_measurement(tables, subject);
    add_subject(tables, subject, is_next);
    tables->subject = subject;
    tables->is_titled = false;
    tables->region_line = 0;
    tables->block = (LikwidBlock){subject.region, subject.group, tables->block.number + 1,
                                  tables->block.measurement + is_next};
    likwid_rows_add(tables->rows, &tables->block, places, count);
}

/* False if a heading names no place. */
static bool parse_places(const LikwidTables *tables, size_t first, LikwidPlace *places)
{
    bool are_known = first < tables->cells.spans.count;
    for (size_t i = first; i < tables->cells.spans.count; i++) {
        LikwidPlace *place = &places[i - first];
        Span host;
        are_known &= likwid_parse_heading(tables->cells.spans.items[i], place, &host);
        place->host = value_text(intern(tables, host));
        if (!value_is_number(place->rank)) place->rank = tables->rank;
    }
    return are_known;
}

/* Under a title of CSV, the headers of a group must agree. Elsewhere other threads start other rows. */
static void take_places(LikwidTables *tables, LikwidTable table, const LikwidPlace *places, size_t count)
{
    flush_lines(tables);
    const bool follows = !tables->is_titled && tables->block.number > 0 && table > tables->table;
    const bool agrees = follows && likwid_rows_are_at(tables->rows, &tables->block, places, count);
    if (follows && !agrees && tables->promised > 0)
        tables->has_failed = !error_input(tables->error, input_of(tables)->path, tables->line,
                                          "the threads are not those of the table before");
    if (!agrees) begin_block(tables, table, places, count);
    tables->table = table;
    tables->has_header = true;
}

/* False if the cells are no header. One that is not under a title of CSV starts a table only if it names
 * threads, since the tables of statistics, and those of other programs, do not. */
static bool take_header(LikwidTables *tables, LikwidSyntax syntax)
{
    LikwidTable table;
    size_t first;
    if (!likwid_parse_header(&tables->cells, &table, &first)) return false;
    const size_t count = tables->cells.spans.count - first;
    LikwidPlace *places = memory_zeroed(count, sizeof *places);
    const bool is_under_title = syntax == SYNTAX_CSV && tables->lines_read == 0 && tables->promised > 0;
    const bool is_taken = parse_places(tables, first, places) || (is_under_title && count > 0);
    if (!is_under_title) {
        likwid_tables_end(tables);
        tables->start_line = tables->line;
    }
    if (is_taken) {
        take_places(tables, table, places, count);
        tables->syntax = syntax;
        tables->name_cells = first;
    }
    free(places);
    return true;
}

/* Why the cells are no line of the table; NULL if they are one, and its values are then in `values`. */
static const char *parse_values(const LikwidTables *tables, DecimalMark mark, Value *values)
{
    const Span *cells = tables->cells.spans.items;
    const size_t count = tables->block.row_count;
    if (tables->cells.spans.count < tables->name_cells + count) return "it lacks a value for some thread";
    const size_t before = tables->cells.spans.count - count;
    /* A metric's name may have commas, but does not end in a number after one. */
    if (before > tables->name_cells && (tables->syntax == SYNTAX_BOXED || tables->table == LIKWID_EVENTS ||
                                        likwid_parse_value(cells[before - 1], mark, &(Value){0})))
        return "it has more values than there are threads";
    for (size_t i = 0; i < count; i++)
        if (!likwid_parse_value(cells[before + i], mark, &values[i])) return "a value is not a number";
    return cells[0].length > 0 ? NULL : "it has no name";
}

static void take_values(LikwidTables *tables, DecimalMark mark)
{
    LikwidLines *lines = &tables->lines;
    const size_t count = tables->block.row_count;
    ARRAY_RESERVE(&lines->values, lines->values.count + count);
    const char *fault = parse_values(tables, mark, lines->values.items + lines->values.count);
    if (fault) {
        leave_out(tables, fault);
        return;
    }
    const size_t before = tables->cells.spans.count - count;
    const bool has_counter = tables->name_cells > 1;
    const LikwidLine line = {join_cells(tables, 0, before - has_counter),
                             has_counter ? join_cells(tables, 1, 2) : NULL, tables->line};
    for (size_t i = 0; has_counter && i < lines->lines.count; i++) {
        if (lines->lines.items[i].counter != line.counter || lines->lines.items[i].name != line.name)
            continue;
        leave_out(tables, "the table has its event and counter already");
        return;
    }
    ARRAY_PUSH(&lines->lines, line);
    lines->values.count += count;
}

static void take_text_title(LikwidTables *tables, const LikwidTitle *title)
{
    LikwidSubject next = {intern(tables, title->region), intern(tables, title->group), title->group_number};
    const bool is_numbered = value_is_number(next.group_number);
    if (!is_numbered && next.group) {
        tables->measured_group = next.group;
        return;
    }
    if (!is_numbered && tables->is_titled) {
        next.group = tables->title.group;
        next.group_number = tables->title.group_number;
    } else if (is_numbered && !next.group) {
        /* likwid-mpirun 4.0 names a region once, above all its groups. */
        if (tables->region_line > 0 && tables->region_line + 1 == tables->line)
            next.region = tables->title.region;
        else if (value_compare(next.group_number, tables->subject.group_number) > 0)
            next.region = tables->subject.region;
    }
    tables->region_line = is_numbered ? 0 : tables->line;
    tables->title = next;
    tables->is_titled = true;
}

static void take_csv_title(LikwidTables *tables, LikwidCsvTitle kind, char delimiter)
{
    likwid_tables_end(tables);
    tables->syntax = kind == CSV_STATISTICS ? SYNTAX_SKIPPED : SYNTAX_CSV;
    tables->delimiter = delimiter;
    tables->start_line = tables->line;
    if (kind == CSV_STATISTICS) return;
    const size_t count = tables->cells.spans.count;
    tables->promised = MAX(strtoull(join_cells(tables, count - 1, count), NULL, 10), 1);
    const Span region = span_of(join_cells(tables, 1, count - 3));
    Span number = span_after(tables->cells.spans.items[count - 3], strlen("Group "));
    span_next_word(&(Span){number.bytes, number.length}, &number);
    tables->title = (LikwidSubject){
        span_starts_with(region, "Region ") ? intern(tables, span_after(region, strlen("Region "))) : NULL,
        intern(tables, tables->cells.spans.items[count - 2]), number_parse_whole(number, DECIMAL_POINT)};
    tables->region_line = 0;
    tables->is_titled = kind == CSV_EVENTS || tables->title.region != tables->subject.region ||
                        tables->title.group != tables->subject.group || tables->table == LIKWID_METRICS;
}

static void take_csv_line(LikwidTables *tables)
{
    if (take_header(tables, SYNTAX_CSV) || !tables->has_header) return;
    const Span *cells = tables->cells.spans.items;
    const size_t count = tables->cells.spans.count;
    if (tables->table == LIKWID_REGION_INFO) {
        if (span_is(cells[0], "call count") || span_is(cells[0], "RDTSC Runtime [s]"))
            take_values(tables, tables->csv_mark);
        return;
    }
    /* What has no name and number is the program's output, and none of the table's lines. */
    const bool is_own = count > 1 && likwid_parse_value(cells[count - 1], tables->csv_mark, &(Value){0});
    if (!is_own && tables->promised == 0) {
        close_table(tables);
        return;
    }
    take_values(tables, tables->csv_mark);
    tables->lines_read += is_own;
    if (tables->lines_read == tables->promised) close_table(tables);
}

/* likwid-mpirun 4 has no titles in its CSV but "Group,1". */
static bool take_untitled_csv(LikwidTables *tables, Span line)
{
    if (!span_starts_with(line, "Event,Counter,") && !span_starts_with(line, "Metric,")) return false;
    if (!(tables->is_titled ? value_is_number(tables->title.group_number) && !tables->title.group
                            : tables->has_loose_titles)) {
        leave_out(tables, "it heads a table that has no readable title");
        return true;
    }
    tables->has_loose_titles = true;
    tables->delimiter = ',';
    return likwid_split_csv(&tables->cells, line, ',') && take_header(tables, SYNTAX_CSV);
}

static bool take_boxed_line(LikwidTables *tables, Span line)
{
    const bool is_open = tables->syntax == SYNTAX_BOXED;
    if (likwid_is_rule(line)) {
        if (is_open && (++tables->rules_read > 1 || tables->lines_read > 0)) close_table(tables);
        return true;
    }
    if (likwid_split_boxed(&tables->cells, line)) {
        if (take_header(tables, SYNTAX_BOXED) || !is_open) return true;
        /* Markdown has this line for the rule. */
        if (span_starts_with(tables->cells.spans.items[0], "--")) return true;
        take_values(tables, DECIMAL_POINT);
        tables->lines_read++;
        return true;
    }
    if (is_open && span_contains(line, "|"))
        leave_out(tables, "it is not a whole line of the table");
    else if (is_open && tables->rules_read == 0 && tables->lines_read > 0)
        close_table(tables);
    return false;
}

static void take_processor(LikwidTables *tables, Span name)
{
    name = span_trim(name);
    take_text(&name, span_of(","));
    while (span_ends_with(name, ",")) name.length--;
    tables->rows->processor = intern(tables, span_trim(name));
}

bool likwid_tables_take(LikwidTables *tables, Span line, uint64_t number)
{
    tables->line = number;
    char delimiter = ',';
    const LikwidCsvTitle kind = likwid_split_csv_title(&tables->cells, line, &delimiter);
    if (kind != CSV_NO_TITLE) {
        take_csv_title(tables, kind, delimiter);
        return true;
    }
    if (span_starts_with(line, "STRUCT") || span_starts_with(line, "TABLE,")) likwid_tables_end(tables);
    Span name = span_trim(line);
    if (take_text(&name, span_of("CPU name:"))) take_processor(tables, name);
    LikwidTitle title;
    if (tables->promised == 0 && likwid_parse_text_title(line, &title)) {
        likwid_tables_end(tables);
        take_text_title(tables, &title);
        return true;
    }
    if (tables->syntax != SYNTAX_CSV)
        return take_boxed_line(tables, line) ||
               (tables->syntax == SYNTAX_NONE && take_untitled_csv(tables, line));
    if (!likwid_split_csv(&tables->cells, line, tables->delimiter)) return false;
    take_csv_line(tables);
    return true;
}
