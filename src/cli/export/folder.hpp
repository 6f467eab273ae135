#pragma once

#include "cli/command.hpp"

namespace fatwood {

inline const Parameter k_export_folder{"-o,--output", "The folder to write it in", Takes::one_value, true};

// `place` is the option that says where the folder will be copied.
inline fs::path export_folder(const Invocation& call, const Parameter& place) {
    fs::path folder = call.value(k_export_folder.name);
    if (folder.empty() || contains(folder.native(), "://") || (fs::exists(folder) && !fs::is_directory(folder))) {
        throw Error("-o takes a folder on this machine, and '{}' is not one", without_credentials(folder.native()))
            .with_hint(contains(folder.native(), "://") ? fmt::format("{} says where you will copy it", place.name)
                                                        : "name one such as dist")
            .as_usage();
    }
    return folder;
}

}  // namespace fatwood
