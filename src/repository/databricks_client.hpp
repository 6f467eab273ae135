#pragma once

#include <functional>

#include "base/error.hpp"
#include "base/json.hpp"

namespace fatwood {

// Has databricks-sdk make a call of data/platforms/databricks_client.py, in the Python that fatwood is installed in.
// A failure throws "cannot <purpose>".
Json call_databricks(const fs::path& cache, Json request, std::string_view purpose,
                     const std::function<void(const std::string& path)>& on_uploaded = {});

}  // namespace fatwood
