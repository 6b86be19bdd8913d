cmake_minimum_required(VERSION 3.16)
project(countertop VERSION 0.1.0 LANGUAGES C DESCRIPTION "A terminal explorer for performance counter files")

option(COUNTERTOP_WITH_ZLIB "Read gzip input" ON)
option(COUNTERTOP_WITH_ZSTD "Read zstd input" ON)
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

include(GNUInstallDirs)
include(src/libraries.cmake)
add_subdirectory(src)

install(TARGETS countertop)
install(FILES man/countertop.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(COUNTERTOP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
