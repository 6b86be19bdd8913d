/* The fuzz targets without libFuzzer, so with any compiler. */
#include "sandbox.h"
#include "targets.h"

#include <locale.h>
#include <stdio.h>

static const char usage[] = "usage: fuzz_tool list                   each target, its seeds and its sources\n"
                            "       fuzz_tool choose TARGET FILE...  the files that are seeds for it\n"
                            "       fuzz_tool replay TARGET FILE...  runs them through every view\n";

int main(int count, char **arguments)
{
    const char *verb = count > 1 ? arguments[1] : "";
    if (strcmp(verb, "list") == 0) {
        for (size_t i = 0; target_at(i); i++)
            printf("%s %s %s\n", target_at(i)->name, target_at(i)->seeds, target_at(i)->sources);
        return EXIT_SUCCESS;
    }
    const bool replays = strcmp(verb, "replay") == 0;
    const Target *target = count > 2 ? target_named(arguments[2]) : NULL;
    if (!target || (!replays && strcmp(verb, "choose") != 0)) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that the last line names the file that crashed */
    explorers_read_samples();
    sandbox_create();
    for (int i = 3; i < count; i++) {
        Text input = file_text(arguments[i]);
        if (replays || target_takes(target, text_span(&input))) puts(arguments[i]);
        if (replays) target_run(target, text_span(&input), true);
        text_done(&input);
    }
    sandbox_remove();
    return EXIT_SUCCESS;
}
