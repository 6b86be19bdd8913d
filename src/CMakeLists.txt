add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual
    -Wwrite-strings -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers)
if(COUNTERTOP_WERROR)
    add_compile_options(-Werror)
endif()

# A module is a folder here and its headers in include/countertop/. It sees only its own headers and those of
# the modules that it names, each through a link in the build tree, so an include that points the wrong way
# does not compile.
function(add_module name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    if(NOT sources)
        return()
    endif()
    set(headers ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${headers}/countertop)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/countertop/${name} ${headers}/countertop/${name} SYMBOLIC)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${headers})
    target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Builds a text file into a module as `const char SYMBOL[]`.
function(embed_text module symbol file)
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${digits})
    file(GENERATE OUTPUT ${symbol}.c CONTENT "const char ${symbol}[] = {${bytes}0};\n")
    target_sources(${module} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

add_module(base Threads::Threads m)
add_module(model base)
add_module(read model)
add_module(formula model)
add_module(query formula)
add_module(view query)
add_module(export view)
add_module(app read export)

add_executable(countertop app/main.c)
target_link_libraries(countertop PRIVATE app)
target_compile_definitions(countertop PRIVATE COUNTERTOP_VERSION="${PROJECT_VERSION}")
set_target_properties(countertop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

embed_text(formula built_in_catalog ${CMAKE_CURRENT_SOURCE_DIR}/formula/catalog.txt)

target_link_libraries(base PRIVATE library::pcre2)
target_link_libraries(read PRIVATE library::csv)
target_link_libraries(export PRIVATE library::csv)
foreach(library zlib zstd)
    string(TOUPPER COUNTERTOP_WITH_${library} switch)
    target_compile_definitions(read PUBLIC ${switch}=$<BOOL:${${switch}}>)
    if(${switch})
        target_link_libraries(read PRIVATE library::${library})
    endif()
endforeach()
