#pragma once

#include "base/reporter.hpp"
#include "route/preinstalled/node_script.hpp"

namespace fatwood {

// What the Clusters API says of one cluster, and what follows from that.
class DatabricksCluster {
public:
    explicit DatabricksCluster(Json details) : m_details(std::move(details)) {}

    std::string title() const;  // "the cluster 0131-120000-abcd1234"
    bool is_running() const { return state() == "RUNNING"; }
    const std::string& state() const { return m_details["state"].text(); }
    const std::string& spark_version() const { return m_details["spark_version"].text(); }

    // "databricks-15.4" and "2.12" for 15.4.x-gpu-ml-scala2.12. Empty where the name is not of that shape.
    std::string runtime() const;
    std::string scala() const;

    // The access modes in which an init script must be on the metastore's allowlist.
    static Strings modes_with_allowlist();

    // Throws where no script from a volume can run there, or the cluster is not its user's to edit.
    void require_volume_scripts() const;
    // Throws where this environment cannot work there, and warns of what may not. `allowlist` is null where unknown.
    void require_fit(const PlatformExport& request, const std::string& script, const Json& allowlist,
                     Reporter& reporter) const;
    // Throws where an edit would be refused now, or would restart the cluster unasked.
    void require_editable(bool may_restart) const;

    // The init scripts with `script` in the place of ours, or last where none is ours; with an empty one, without ours.
    // Nothing where that is what the cluster has.
    std::optional<Json> init_scripts_with(const std::string& script) const;

private:
    bool is_standard_mode() const;

    Json m_details;
};

}  // namespace fatwood
