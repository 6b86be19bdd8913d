# Finds each library by its header and its file, which works without pkg-config (libcsv ships no .pc file)
# and under any CMAKE_PREFIX_PATH. Each becomes the target library::NAME.
function(find_c_library name header file advice)
    find_path(${name}_INCLUDE_DIR ${header})
    find_library(${name}_LIBRARY ${file})
    if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
        add_library(library::${name} UNKNOWN IMPORTED)
        set_target_properties(library::${name} PROPERTIES
            IMPORTED_LOCATION ${${name}_LIBRARY}
            INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
    elseif(advice)
        message(FATAL_ERROR "${name} was not found: ${advice}")
    endif()
endfunction()

find_c_library(csv csv.h csv "install libcsv-dev")
find_c_library(pcre2 pcre2.h pcre2-8 "install libpcre2-dev")
if(COUNTERTOP_WITH_ZLIB)
    find_c_library(zlib zlib.h z "install zlib1g-dev, or pass -DCOUNTERTOP_WITH_ZLIB=OFF")
endif()
if(COUNTERTOP_WITH_ZSTD)
    find_c_library(zstd zstd.h zstd "install libzstd-dev, or pass -DCOUNTERTOP_WITH_ZSTD=OFF")
endif()
find_c_library(cmocka cmocka.h cmocka "")

set(CURSES_NEED_NCURSES ON)
set(CURSES_NEED_WIDE ON)
find_package(Curses REQUIRED)
find_package(Threads REQUIRED)
