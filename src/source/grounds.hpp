#pragma once

#include "source/file_states.hpp"
#include "source/source.hpp"

// Some choices rest on files of this machine that the lock does not describe, such as a project's list of requirements
// or a folder repository. The cache records their states at each solve. Without a record that holds, the lock is in
// doubt, and solving again shows whether it is current.
namespace fatwood {

// Equal for equal choices, whichever mirror or client told of them.
std::string choices_in(LockedPackages packages);

class Grounds {
public:
    // `asked` is all that the manifest says to the solver.
    Grounds(const SourceContext& context, const Strings& asked, const LockedPackages& chosen);

    void remember(const FileStates& states) const;
    std::optional<FileStates> remembered() const;

private:
    fs::path m_path;
};

// Whether there is a file at `path` with other bytes than the locked ones. Reads it once for each change.
bool is_replaced(const SourceContext& context, const fs::path& path, const std::string& sha256);

}  // namespace fatwood
