#pragma once

#include "release/release.hpp"

// Publications and exports are for others to read, so no credential goes into one.
namespace fatwood {

// What to do instead, with a credential among the settings or the variables.
struct Alternatives {
    std::string setting = "give it with each job, or in the cluster's own settings";
    std::string variable = "move it to [secrets], which holds only where to read it from";
};

// Names each setting that it leaves out.
StringMap shareable_settings(StringMap settings, Reporter& reporter, const Alternatives& instead = {});

// Does that to the release's settings, refuses a credential in its [env], which a job could not add again, and says
// which of its [files] keep other users from reading the copy.
Release shareable(Release release, Workspace& workspace, const Alternatives& instead = {});

}  // namespace fatwood
