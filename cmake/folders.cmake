# Each folder sees include directories that hold links to itself and the folders that it uses, and nothing else,
# so an include that points the wrong way does not compile.

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(fatwood_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_precompile_headers(fatwood_headers PRIVATE
    <algorithm> <array> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
    <string> <string_view> <thread> <unordered_map> <unordered_set> <vector> <fmt/format.h>)

function(fatwood_expose target name)
    set(includes ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${includes})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${includes}/${name} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${includes})
endfunction()

function(fatwood_folder name)
    cmake_parse_arguments(PARSE_ARGV 1 folder "" "" "USES;LIBRARIES")
    list(TRANSFORM folder_USES PREPEND fatwood_)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(fatwood_${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cpp)
    fatwood_expose(fatwood_${name} ${name})
    target_link_libraries(fatwood_${name} PUBLIC ${folder_USES} ${folder_LIBRARIES})
    target_precompile_headers(fatwood_${name} REUSE_FROM fatwood_headers)
endfunction()

function(fatwood_executable name uses)
    list(TRANSFORM uses PREPEND fatwood_)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE ${uses})
    target_precompile_headers(${name} REUSE_FROM fatwood_headers)
    if(NOT FATWOOD_SANITIZE)
        target_link_options(${name} PRIVATE -static $<$<CONFIG:Release>:-s>)
    endif()
endfunction()

file(CONFIGURE OUTPUT include/base/version.hpp CONTENT [[
#pragma once
namespace fatwood {
inline constexpr const char* k_release = "@PROJECT_VERSION@";
}
]] @ONLY)
