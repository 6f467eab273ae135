cmake_minimum_required(VERSION 3.22)

# Without a compiler, project() would stop before cmake/dependencies.cmake could say what to install.
find_program(COMPILER NAMES c++ g++ clang++)
if(NOT COMPILER AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
    message(FATAL_ERROR "Building fatwood needs a C++20 compiler. On Debian or Ubuntu, run:\n"
                        "  sudo apt-get install g++\n")
endif()
project(fatwood VERSION 0.1.0 LANGUAGES CXX)

option(FATWOOD_TESTS "Build the unit tests" ON)
set(FATWOOD_SANITIZE "" CACHE STRING "A value for -fsanitize=; the executables are then linked dynamically")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)
include(cmake/embed.cmake)

# A folder may include only those that it uses, and theirs.
fatwood_folder(base LIBRARIES fatwood::fmt fatwood::crypto)
fatwood_folder(os USES base)
fatwood_folder(wire USES base)
fatwood_folder(layer USES os LIBRARIES fatwood::zstd fatwood::deflate)
fatwood_folder(binary USES os LIBRARIES fatwood::deflate)
fatwood_folder(machine USES binary LIBRARIES fatwood::zstd)

fatwood_folder(store USES layer wire)
fatwood_folder(setup USES store machine)
fatwood_folder(agent USES setup)
fatwood_executable(fatwood-node agent src/agent/main.cpp)

fatwood_folder(project USES machine wire LIBRARIES fatwood::toml fatwood::yaml fatwood::re2)
fatwood_folder(source USES project layer)
fatwood_folder(resolve USES source)
fatwood_folder(build USES resolve)
fatwood_folder(spark USES os wire LIBRARIES fatwood::re2)
fatwood_folder(workspace USES build spark)
fatwood_folder(check USES workspace setup)
fatwood_folder(interop USES workspace)

fatwood_folder(repository USES spark layer LIBRARIES fatwood::deflate)
fatwood_folder(release USES repository check)
fatwood_folder(route USES release)
fatwood_folder(export USES route)
fatwood_folder(job USES route)
fatwood_folder(diagnose USES job)

# Commands register themselves, so their objects go straight into the executable.
file(GLOB_RECURSE commands CONFIGURE_DEPENDS src/cli/*.cpp)
fatwood_executable(fatwood "diagnose;export;interop" ${commands})
target_link_libraries(fatwood PRIVATE fatwood_embedded)
fatwood_expose(fatwood cli)

file(GLOB jvm_parts CONFIGURE_DEPENDS jvm/*/CMakeLists.txt)
foreach(part IN LISTS jvm_parts)
    cmake_path(GET part PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
fatwood_embed_everything()

if(FATWOOD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(SKBUILD)
    install(TARGETS fatwood RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
    install(TARGETS fatwood RUNTIME DESTINATION bin)
endif()
