set(here ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)

add_custom_command(OUTPUT ${here}/classpath
    COMMAND ${CMAKE_COMMAND} -E rm -f ${here}/classpath
    COMMAND ${MVN} --batch-mode --quiet -f ${CMAKE_CURRENT_SOURCE_DIR}/pom.xml
            org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath -Dmdep.outputFile=${here}/classpath
    DEPENDS pom.xml
    COMMENT "Fetching Spark's API"
    VERBATIM)

add_custom_command(OUTPUT ${here}/classes.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${here}/classes
    COMMAND sh -c "path=$(cat classpath) && exec \"$0\" -cp \"$path\" \"$@\"" ${JAVAC} -J-XX:TieredStopAtLevel=1
            --release 8 -Xlint:all,-classfile,-options,-path -Werror -proc:none -d ${here}/classes ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${here}/classes.stamp
    DEPENDS ${here}/classpath ${sources}
    COMMENT "Compiling the Spark plugin"
    VERBATIM)

# fatwood-node travels inside the jar: a job that sets spark.files in its code would drop a file of ours.
add_custom_command(OUTPUT ${here}/fatwood-plugin.jar
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:fatwood-node> ${here}/classes/fatwood/fatwood-node
    COMMAND ${CMAKE_COMMAND} -E chdir ${here}/classes
            ${CMAKE_COMMAND} -E tar cf ${here}/fatwood-plugin.jar --format=zip --mtime=2020-01-01 fatwood
    DEPENDS ${here}/classes.stamp fatwood-node
    VERBATIM)

add_custom_target(fatwood_plugin DEPENDS ${here}/fatwood-plugin.jar)
fatwood_embed(fatwood-plugin.jar ${here}/fatwood-plugin.jar fatwood_plugin)
fatwood_embed(fatwood-node ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fatwood-node fatwood-node)
