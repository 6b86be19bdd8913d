/* A plan as text, and as a shell script that takes the program as its arguments. */
#include "writer.h"

#include <countertop/analysis/pmu/planner.h>
#include <countertop/base/utf8.h>

static void write_comment(Writer *writer, const char *lead, const char *text)
{
    text_printf(&writer->out, "# %s", lead);
    utf8_append_printable(&writer->out, span_of(text));
    text_add(&writer->out, "\n");
}

static void write_command(Writer *writer, Block *const *blocks, size_t row)
{
    const Value value = block_get(blocks[0], row);
    if (value.tag != VALUE_TEXT) return;
    Span command = span_of(value.text);
    const bool runs_program =
        writer->setup->format == &script_export && span_ends_with(command, PROGRAM_WORD);
    if (runs_program) command.length -= strlen(PROGRAM_WORD);
    text_append(&writer->out, command);
    text_add(&writer->out, runs_program ? "\"$@\"\n" : "\n");
}

static bool write_commands(Writer *writer, Task *task)
{
    const Column *commands = table_find(writer->result->sheet.table, PLAN_COMMAND);
    if (!commands) return error_usage(&task->error, "a script needs the column %s", PLAN_COMMAND);
    const ColumnArray *usual = writer->columns;
    writer->columns = &(ColumnArray){(Column[]){*commands}, 1};
    const bool done = writer_visit_rows(writer, write_command, task);
    writer->columns = usual;
    return done;
}

/* A table would wrap the commands, which could then not be pasted. */
static bool write_text(Writer *writer, Task *task)
{
    const ColumnArray *usual = writer->columns;
    ColumnArray others = {0};
    for (size_t i = 0; i < usual->count; i++)
        if (strcmp(usual->items[i].name, PLAN_COMMAND) != 0) ARRAY_PUSH(&others, usual->items[i]);
    const char *footnote = writer->result->footnote;
    writer->result->footnote = NULL;
    writer->columns = &others;
    bool done = writer_write_table(writer, task);
    writer->result->footnote = footnote;
    writer->columns = usual;
    free(others.items);
    text_add(&writer->out, "\n");
    done = done && write_commands(writer, task);
    if (footnote) write_comment(writer, "", footnote);
    return done;
}

static bool write_script(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    text_add(&writer->out, "#!/bin/sh\n");
    write_comment(writer, "Runs a program once for each line below, to count: ", result->query.plan);
    if (result->remark) write_comment(writer, "Note: ", result->remark);
    if (result->footnote) write_comment(writer, "", result->footnote);
    text_add(&writer->out, "set -e\n: \"${1:?name the program and its arguments}\"\n");
    return write_commands(writer, task);
}

const ExportFormat script_export = {"script", "sh", .documents = DOCUMENT_SCRIPT};

const ViewExport plan_export = {
    .documents = {
        [DOCUMENT_TEXT] = {SHAPE_ROWS, write_text}, [DOCUMENT_SCRIPT] = {SHAPE_ROWS, write_script}}};
