#include "rocprofv3.h"

#include <countertop/model/process_columns.h>
#include <countertop/model/sources.h>

Value name_of_kernel_id(StringPool *strings, Value id)
{
    Text name = {0};
    text_add(&name, "unnamed kernel ");
    value_append_exact(&name, id);
    const char *interned = strings_intern(strings, span_trim(text_span(&name)));
    text_done(&name);
    return value_text(interned);
}

void note_unnamed_kernels(const Input *input)
{
    notices_add(input->notices, input->path, 0, "kernels that the file does not name go by their ids");
}

Column process_key_column(void)
{
    return (Column){PROCESS_KEY, .type = COLUMN_TEXT, .hidden = true,
                    .meaning = "tells the file's processes apart"};
}

Column process_host_column(void)
{
    Column host = standard_column(COLUMN_HOST);
    host.hidden = true;
    host.meaning = "where its process ran";
    return host;
}

void table_add_process(Table *table, const char *key, const char *host)
{
    table_add_constant(table, process_key_column(), value_text(key));
    table_add_constant(table, process_host_column(), value_text(host));
}
