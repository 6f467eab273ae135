# libFuzzer targets, one for each NAME_fuzz.cpp. They need Clang, so this folder is also a project of its own:
#   cmake -S tests/fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-16
cmake_minimum_required(VERSION 3.22)
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.cpp)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    # The main build lists the files only so that editors and clang-tidy know how to read them.
    add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL entry.cpp ${targets})
    target_link_libraries(fuzz_sources PRIVATE fatwood_interop fatwood_diagnose)
    return()
endif()

project(fatwood_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
set(src ${root}/src)
add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined,fuzzer)
include_directories(${src})

# toml++ is built as the product builds it, and the parsers' tables are embedded as the product embeds them.
include(${root}/cmake/dependencies.cmake)
target_compile_options(fatwood_toml PRIVATE -O0)
include(${root}/cmake/embed.cmake)
file(GLOB tables RELATIVE ${root}/data CONFIGURE_DEPENDS ${root}/data/targets.toml ${root}/data/explain/*)
foreach(name IN LISTS tables)
    fatwood_embed(${name} ${root}/data/${name})
endforeach()
fatwood_embed_everything()

# What the parsers merely call is built without the sanitizers, in a third of the time.
file(GLOB support CONFIGURE_DEPENDS
    ${src}/base/*.cpp ${src}/os/parallel.cpp ${src}/os/signals.cpp ${src}/project/lock.cpp
    ${src}/wire/events.cpp ${src}/wire/formats.cpp)
list(FILTER support EXCLUDE REGEX "/text\\.cpp$")
add_library(support STATIC ${support} $<TARGET_OBJECTS:fatwood_embedded>)
target_compile_options(support PRIVATE -O0 -fno-sanitize=all)

file(GLOB parsers CONFIGURE_DEPENDS
    ${src}/base/text.cpp ${src}/binary/*.cpp
    ${src}/wire/credentials.cpp ${src}/wire/expansion.cpp ${src}/wire/finding.cpp
    ${src}/layer/bytecode_names.cpp ${src}/layer/index.cpp ${src}/layer/plan.cpp ${src}/layer/reader.cpp
    ${src}/project/field.cpp ${src}/project/manifest.cpp ${src}/project/presets.cpp ${src}/project/toml.cpp
    ${src}/check/jvm/class_path.cpp ${src}/check/jvm/reachability.cpp ${src}/check/jvm/resolution.cpp
    ${src}/diagnose/delivered_logs.cpp ${src}/diagnose/explain/*.cpp ${src}/interop/shell_syntax.cpp)
add_library(parsers STATIC entry.cpp ${parsers})
target_link_libraries(parsers PUBLIC support fatwood::toml fmt deflate zstd crypto re2)
target_link_libraries(support PUBLIC parsers)

foreach(path IN LISTS targets)
    cmake_path(GET path STEM name)
    add_executable(${name} ${path})
    target_link_libraries(${name} PRIVATE parsers)
endforeach()
