# .ci/fuzz builds and runs these; docs/testing.md describes them.
add_library(fuzz_targets STATIC targets.c readers.c formulas.c explorers.c sandbox.c)
target_compile_definitions(fuzz_targets PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC ui)
# Every call in src/ that takes a path goes through sandbox.c.
foreach(call access fopen64 fts64_open inotify_add_watch mkdir mkostemp64 open64 realpath rename scandir64 stat64
        unlink)
    target_link_options(fuzz_targets INTERFACE LINKER:--wrap=${call})
endforeach()

add_executable(fuzz_tool tool.c)
target_link_libraries(fuzz_tool PRIVATE fuzz_targets)

add_library(fuzz_entry OBJECT entry.c mutations.c)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets $<TARGET_NAME_IF_EXISTS:library::sqlite>)
if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
    target_compile_options(fuzz_entry PRIVATE -fno-sanitize=fuzzer-no-link)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()

foreach(name sandbox findings)
    add_executable(fuzz_${name} test_${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_targets test_support)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name})
endforeach()
