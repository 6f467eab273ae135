#pragma once

#include "base/json.hpp"
#include "repository/repository.hpp"

namespace fatwood {

// A folder in a Databricks volume.
class Volume : public Destination {
public:
    // `sizes` are those of the files that it has, by their whole paths. In a dry run, `put` only tells what it lacks.
    Volume(std::string folder, Json sizes, bool is_dry_run, Access access)
        : m_folder(std::move(folder)),
          m_sizes(std::move(sizes)),
          m_is_dry_run(is_dry_run),
          m_access(std::move(access)) {}

    Transfer put(const Batches& batches) override;

private:
    std::string m_folder;
    Json m_sizes;
    bool m_is_dry_run;
    Access m_access;
};

}  // namespace fatwood
