add_subdirectory(bench)

if(NOT TARGET library::cmocka)
    message(STATUS "cmocka was not found, so the tests are left out (install libcmocka-dev)")
    return()
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-unused-parameter)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC load library::cmocka)

# Each tests/FOLDER/test_NAME.c is the test FOLDER_NAME. The folder's other C files are shared by its tests.
function(add_test_folder folder)
    file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.c)
    file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    set(libraries test_support ${ARGN})
    if(helpers)
        add_library(${folder}_helpers STATIC ${helpers})
        target_link_libraries(${folder}_helpers PUBLIC ${libraries})
        set(libraries ${folder}_helpers)
    endif()
    foreach(source ${tests})
        get_filename_component(name ${source} NAME_WE)
        string(REGEX REPLACE "^test" ${folder} name ${name})
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE ${libraries})
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 300)
    endforeach()
endfunction()

add_test_folder(base)
add_test_folder(model)
add_test_folder(io library::csv)
target_include_directories(io_records PRIVATE ${PROJECT_SOURCE_DIR}/src/io)
add_test_folder(load)
add_test_folder(formats library::csv $<TARGET_NAME_IF_EXISTS:library::sqlite>)
add_test_folder(formula formula)
target_include_directories(formula_whole_blocks PRIVATE ${PROJECT_SOURCE_DIR}/src/formula)
add_test_folder(query query)
add_test_folder(view view)
add_test_folder(analysis view_helpers)
target_include_directories(analysis_packing PRIVATE ${PROJECT_SOURCE_DIR}/src/analysis/pmu)
add_test_folder(draw draw)
add_test_folder(ui ui)
target_include_directories(ui_helpers PUBLIC ${PROJECT_SOURCE_DIR}/src/ui)
add_test_folder(app app)
add_test_folder(properties export)
target_compile_definitions(test_support PUBLIC COUNTERTOP_PROGRAM="${PROJECT_BINARY_DIR}/countertop")

add_executable(draw_screens pictures/draw_screens.c pictures/grid_svg.c)
target_include_directories(draw_screens PRIVATE ${PROJECT_SOURCE_DIR}/src/term)
target_link_libraries(draw_screens PRIVATE ui_helpers)

add_subdirectory(faults)
add_subdirectory(fuzz)

add_test(NAME build_script COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build/test_build_script.sh)

add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build/test_install.sh ${PROJECT_BINARY_DIR})
add_test(NAME docs COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/build/test_docs.sh ${PROJECT_BINARY_DIR}
    $<TARGET_FILE:draw_screens>)

# Of the generated profile's 400 kernels, one overloads a channel, and nothing else is wrong.
add_test(NAME findings_wide COMMAND sh -c "\"$0\" wide 5000 | \"$1\" - --view findings --format tsv --columns rule,subject,evidence 2>/dev/null"
    $<TARGET_FILE:make_profile> $<TARGET_FILE:countertop>)
set_tests_properties(findings_wide PROPERTIES PASS_REGULAR_EXPRESSION
    "^rule[^\n]*\nchannel-imbalance\tvoid solver::stencil_0<HIP_vector_type<float, 4u>, 128, [^\n]* channel 5\\.\n$")

find_program(PYTHON python3)
add_test(NAME synthetic_sample COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/samples/synthetic.py --check
    ${PROJECT_SOURCE_DIR}/samples/synthetic-mi300x)
add_test(NAME synthetic_pytorch COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/samples/synthetic_pytorch.py --check
    ${PROJECT_SOURCE_DIR}/samples/synthetic-pytorch)
add_test(NAME synthetic_mummi COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/samples/synthetic_mummi.py --check
    ${PROJECT_SOURCE_DIR}/samples/synthetic-mummi.txt)
add_test(NAME jobs_mpirun COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/jobs/mpirun.py ${PROJECT_BINARY_DIR}/countertop)
set_tests_properties(jobs_mpirun PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME events_values COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/events/test_values.py ${PROJECT_BINARY_DIR}/countertop)
set_tests_properties(events_values PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME plans COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/plans/round_trip.py ${PROJECT_BINARY_DIR}/countertop)
if(NOT COUNTERTOP_WITH_JSON)
    set_tests_properties(events_values plans PROPERTIES DISABLED TRUE)
endif()
add_test(NAME report COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/report/test_report.py ${PROJECT_BINARY_DIR}/countertop)
add_test(NAME cycles COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/build/test_cycles.py ${CMAKE_NM} ${PROJECT_BINARY_DIR})
if(NOT PYTHON)
    set_tests_properties(cycles events_values jobs_mpirun plans report synthetic_mummi synthetic_pytorch synthetic_sample PROPERTIES DISABLED TRUE)
endif()

# No test may read or write the user's own files. Those with a fixture point these at its scratch folder.
get_property(all_tests DIRECTORY PROPERTY TESTS)
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT
    XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/home/config XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/home/state)
set_property(TEST app_terminal APPEND PROPERTY ENVIRONMENT
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0)
