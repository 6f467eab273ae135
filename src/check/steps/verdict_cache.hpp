#pragma once

#include <functional>

#include "wire/finding.hpp"
#include "workspace/workspace.hpp"

namespace fatwood {

// Everything that a set of findings depends on. This program and the target are part of every key.
class VerdictKey {
public:
    explicit VerdictKey(const Target& target);

    void add(std::string_view text);
    // By its place, size and times, so that no file is read.
    void add_file(const fs::path& path);
    std::string hex() const;

private:
    std::string m_fields;
};

// What `check` found the last time for `key`; it is called only if nothing is known.
Findings remembered_verdict(Workspace& workspace, const VerdictKey& key, const std::function<Findings()>& check);

}  // namespace fatwood
