#pragma once

#include "source/source.hpp"

// What may lie among a user's code and data, and must reach no layer.
namespace fatwood {

// Version control's own folders, and the files and folders in which tools keep logins.
bool is_private_name(std::string_view name);
// Whether the way from `root` to `real` passes such a name. Neither path holds a link.
bool leads_to_private(const fs::path& root, const fs::path& real);

// Knows the files of [secrets], whatever name they are met under.
class SecretFiles {
public:
    explicit SecretFiles(const Manifest& manifest);

    // Counts one more file among them. `what` is as in "the secret KEY".
    void add(const fs::path& file, std::string what);

    // Each gives the `what` of the one that `file` is, or nothing.
    std::string same_file(const fs::path& file) const;
    std::string same_bytes(const fs::path& file) const;
    // The same file, or the same bytes where they are too many to agree by chance.
    std::string same_file_or_copy(const fs::path& file) const;

    // Changes when any of them does.
    std::string state() const;

private:
    struct Secret {
        fs::path file;
        std::string what;
        uint64_t size = 0;
    };
    std::vector<Secret> m_secrets;
};

// Paths that are not shipped, each with the reason where its name does not tell.
using LeftOut = StringMap;

void name_left_out(Reporter& reporter, const std::string& owner, const LeftOut& left_out);

}  // namespace fatwood
