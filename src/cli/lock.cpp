#include "cli/command.hpp"
#include "resolve/changes.hpp"
#include "workspace/locking.hpp"

namespace fatwood {
namespace {

int run_lock(Invocation& call) {
    const fs::path path = call.workspace.require_manifest().lock_path();
    Upgrade upgrade{.names = call.values("-U,--upgrade")};
    std::erase(upgrade.names, "");
    upgrade.everything = call.has("-U,--upgrade") && upgrade.names.empty();

    const bool existed = fs::exists(path);
    const Lock before = saved_lock(call.workspace);
    const Lock after = ensure_lock(call.workspace, upgrade);
    const bool changed = !existed || before != after;
    const std::vector<PackageChange> changes = changes_between(before, after);
    if (call.wants_json()) {
        call.console.print_json(Json::object({{"lock", path.native()},
                                              {"target", call.workspace.target().name},
                                              {"python", after.python.empty() ? Json() : Json(after.python)},
                                              {"packages", uint64_t{after.packages.size()}},
                                              {"changed", changed},
                                              {"changes", to_json(changes)}}));
        return 0;
    }
    for (const PackageChange& change : changes) call.console.print(describe(change));
    if (!changed)
        call.console.status(fmt::format("{} is up to date for {}", path.filename(), call.workspace.target().name));
    return 0;
}

const Registration k_lock({
    .name = "lock",
    .summary = "Choose exact versions for the target, and show what changed",
    .examples = "fatwood lock\nfatwood lock --upgrade pillow\nfatwood lock --locked",
    .parameters = {{"-U,--upgrade", "Move this package, or all of them, to the newest version that fits",
                    Takes::optional_value}},
    .run = run_lock,
});

}  // namespace
}  // namespace fatwood
