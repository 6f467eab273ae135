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

# In order: a folder may include only those above it.
fatwood_folder(base LIBRARIES fatwood::crypto)
fatwood_folder(wire)
fatwood_folder(layer LIBRARIES fatwood::zstd fatwood::deflate)
fatwood_folder(binary LIBRARIES fatwood::deflate)
fatwood_folder(node)
fatwood_executable(fatwood-node src/node/main.cpp)
fatwood_folder(project LIBRARIES fatwood::toml fatwood::yaml fatwood::re2)
fatwood_folder(source)
fatwood_folder(resolve)
fatwood_folder(build)
fatwood_folder(check)
fatwood_folder(spark)
fatwood_folder(diagnose)
fatwood_folder(interop)
fatwood_folder(platform)
fatwood_folder(workflow)

# Commands register themselves, so their objects go straight into the executable.
file(GLOB commands CONFIGURE_DEPENDS src/cli/*.cpp)
fatwood_executable(fatwood ${commands})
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
