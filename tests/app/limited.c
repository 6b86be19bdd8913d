#include "limited.h"

#include <sys/wait.h>

void limited_start(Link *link, const char *before, const char *arguments)
{
    link_run(link, "TMPDIR=.", link_run_shell,
             strings_printf(link->fixture->engine->strings,
                            "%s exec '" COUNTERTOP_PROGRAM "' --format csv %s >.output 2>.messages", before,
                            arguments));
}

Ending limited_finish(Link *link)
{
    const int status = link_await_status(link);
    assert_true(WIFEXITED(status));
    return (Ending){WEXITSTATUS(status), file_content(link->fixture, scratch_path(link->fixture, ".output")),
                    file_content(link->fixture, scratch_path(link->fixture, ".messages"))};
}

Ending limited_run(Link *link, const char *before, const char *arguments)
{
    limited_start(link, before, arguments);
    return limited_finish(link);
}
