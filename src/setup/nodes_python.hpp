#pragma once

#include "base/error.hpp"
#include "wire/environment.hpp"

// An environment that ships no interpreter lays its packages over one that the node has.
#include "wire/names.hpp"

namespace fatwood {

// The named interpreter; or for a bare name, the first of Spark's own choice and the usual names that has the locked
// version. Throws where there is none.
std::string find_nodes_python(const Environment& environment, const StringMap& variables);

}  // namespace fatwood
