#pragma once

#include "release/release.hpp"

namespace fatwood {

// Reads the record at the address that --env names. Its layers are fetched only when they are asked for.
Origin open_published(Workspace& workspace, const Strings& spark_options);

}  // namespace fatwood
