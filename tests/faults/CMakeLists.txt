# The starved program replaces glibc's allocator, which sanitizers and a static link do not allow.
include(CheckFunctionExists)
check_function_exists(__libc_malloc HAVE_LIBC_MALLOC)
if(COUNTERTOP_SANITIZE OR COUNTERTOP_STATIC OR NOT HAVE_LIBC_MALLOC)
    return()
endif()

add_executable(starved_countertop ${PROJECT_SOURCE_DIR}/src/app/main.c starved/allocator.c starved/typist.c)
target_compile_definitions(starved_countertop PRIVATE COUNTERTOP_VERSION="${PROJECT_VERSION}")
target_link_libraries(starved_countertop PRIVATE app)
foreach(function memory_new memory_zeroed memory_resize memory_copy fts64_open
        terminal_show terminal_wait terminal_read terminal_ask_receipt)
    target_link_options(starved_countertop PRIVATE LINKER:--wrap=${function})
endforeach()

add_executable(faults_allocation test_allocation.c starving.c)
target_compile_definitions(faults_allocation PRIVATE STARVED_PROGRAM="$<TARGET_FILE:starved_countertop>")
target_link_libraries(faults_allocation PRIVATE app_helpers)
add_dependencies(faults_allocation starved_countertop)
add_test(NAME faults_allocation COMMAND faults_allocation)
set_tests_properties(faults_allocation PROPERTIES TIMEOUT 600 COST 100) # the longest starts first
