cmake_minimum_required(VERSION 3.16)
project(countertop VERSION 0.2.0 LANGUAGES C DESCRIPTION "A terminal explorer for performance counter files")

option(COUNTERTOP_WITH_ZLIB "Read gzip input" ON)
option(COUNTERTOP_WITH_ISAL "Inflate gzip input with ISA-L, which is faster than zlib" ON)
option(COUNTERTOP_WITH_ZSTD "Read zstd input" ON)
option(COUNTERTOP_WITH_SQLITE "Read rocpd and rocprof databases" ON)
option(COUNTERTOP_WITH_JSON "Read JSON input" ON)
if(DEFINED COUNTERTOP_WITH_YAJL AND NOT COUNTERTOP_WITH_YAJL) # the option's earlier name
    set(COUNTERTOP_WITH_JSON OFF)
endif()
option(COUNTERTOP_WITH_DEMANGLER "Demangle C++ kernel names" ON)
option(COUNTERTOP_STATIC "Link one file that needs no libraries" OFF)
option(COUNTERTOP_TESTS "Build the tests, where cmocka is installed" ON)
option(COUNTERTOP_WERROR "Treat warnings in src/ as errors" OFF)
set(COUNTERTOP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# A fused multiply-add would make results differ between x86, Arm and POWER.
add_compile_options(-ffp-contract=off)
if(COUNTERTOP_SANITIZE)
    add_compile_options(-fsanitize=${COUNTERTOP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${COUNTERTOP_SANITIZE})
endif()

if(COUNTERTOP_STATIC OR NOT COUNTERTOP_WITH_ZLIB) # Debian has no archive of ISA-L
    set(COUNTERTOP_WITH_ISAL OFF)
endif()
if(COUNTERTOP_STATIC)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
    add_link_options(-static)
endif()

include(GNUInstallDirs)
include(src/libraries.cmake)
add_subdirectory(src)

include(packaging/install.cmake)

if(COUNTERTOP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
