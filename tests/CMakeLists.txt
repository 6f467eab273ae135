# Tests are compiled without optimisation whatever the build type: they would spend longer compiling than running.
add_compile_options(-O0)
add_library(test_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_precompile_headers(test_headers PRIVATE <filesystem> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h> <rapidcheck.h>)

# One executable for each folder of tests/unit, linked against the src folder of the same name.
add_custom_target(unit_tests)
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit CONFIGURE_DEPENDS unit/*)
foreach(name IN LISTS folders)
    if(NOT TARGET fatwood_${name})
        continue()
    endif()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${name}/*.cpp)
    add_executable(unit_${name} ${sources})
    target_include_directories(unit_${name} PRIVATE unit)
    target_link_libraries(unit_${name} PRIVATE
        fatwood_${name} fatwood_wire fatwood_embedded fatwood::gtest_main fatwood::gmock fatwood::gtest fatwood::rapidcheck)
    target_precompile_headers(unit_${name} REUSE_FROM test_headers)
    add_dependencies(unit_tests unit_${name})
    add_test(NAME ${name} COMMAND unit_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()

file(GLOB fuzzing CONFIGURE_DEPENDS fuzz/CMakeLists.txt)
if(fuzzing)
    add_subdirectory(fuzz)
endif()
