# The programs that bench.py runs beside countertop. They are no tests, since they measure time.
add_executable(make_profile make_profile.c)
add_executable(read_floor read_floor.c)
target_link_libraries(read_floor PRIVATE base)
add_executable(timed timed.c)
target_link_libraries(timed PRIVATE base)
add_custom_target(bench_tools)
add_dependencies(bench_tools make_profile read_floor timed)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/frames.c)
    add_executable(frames frames.c)
    target_link_libraries(frames PRIVATE app)
    add_dependencies(bench_tools frames)
endif()
