#pragma once

#include "base/text.hpp"
#include "wire/names.hpp"

namespace fatwood {

// Has the JVM that started us make the environment, then becomes its Python. Only the JVM can read from the storage,
// and Py4J's port is the one way in that Spark gives a driver's Python. data/driver/sitecustomize.py does the same for
// a driver that starts in a Python of the machine's own.
[[noreturn]] void start_driver_python(Strings arguments);

}  // namespace fatwood
