#include "workspace/locking.hpp"

#include "base/digest.hpp"
#include "base/files.hpp"
#include "resolve/changes.hpp"
#include "source/addresses.hpp"

namespace fatwood {
namespace {

fs::path lock_path(Workspace& workspace) {
    if (!workspace.manifest().path.empty()) return workspace.manifest().lock_path();
    // What an empty lock lacks is all that is asked for.
    const std::string asked = join(outdated_parts(workspace.sources(), {}), "\n");
    return workspace.cache() / "locks-v1" / (Digest::of(asked).hex().substr(0, 32) + ".lock");
}

Error must_not_change(const fs::path& path, const Strings& reasons) {
    return Error("{} {}, and --locked forbids writing it", path.filename(),
                 fs::exists(path) ? "is out of date" : "does not exist")
        .with_detail(fs::exists(path) ? join(reasons, "\n") : "")
        .with_hint("run `fatwood lock`, and commit the result");
}

// A lock in version control may hold credentials all the same.
Lock with_public_addresses(Lock lock) {
    for (LockedPackage& package : lock.packages) package.source = public_text(package.source);
    for (auto& [key, values] : lock.requests) {
        for (std::string& value : values) value = public_text(value);
    }
    return lock;
}

void remove_credentials(const fs::path& path, const Lock& clean, bool is_fixed, Reporter& reporter) {
    if (!is_fixed) replace_file(path, format_lock(clean));
    reporter.warning(fmt::format(
        "{} {}; if it has been shared, revoke that credential", path.filename(),
        is_fixed ? "holds a credential, which `fatwood lock` removes" : "held a credential, which has been removed"));
}

}  // namespace

Lock saved_lock(Workspace& workspace) {
    return with_public_addresses(read_lock(lock_path(workspace)).value_or(Lock()));
}

Lock ensure_lock(Workspace& workspace, const Upgrade& upgrade) {
    const SourceContext context = workspace.sources();
    const fs::path path = lock_path(workspace);
    const bool is_users = !context.manifest.path.empty();
    const bool is_fixed = workspace.options().locked && is_users;
    const std::optional<Lock> saved = read_lock(path);
    const Lock old = with_public_addresses(saved.value_or(Lock()));
    if (saved && old != *saved) remove_credentials(path, old, is_fixed, context.reporter);
    const Strings outdated = outdated_parts(context, old);
    if (outdated.empty() && !upgrade.is_wanted() && (saved || !is_users) && !is_in_doubt(context, old)) return old;
    if (is_fixed && (!outdated.empty() || !saved)) throw must_not_change(path, outdated);

    Lock lock = resolve(context, old, upgrade);
    if (saved && lock == old) return lock;
    if (is_fixed) {
        Strings changes;
        for (const PackageChange& change : changes_between(old, lock)) changes.push_back(describe(change));
        if (changes.empty())
            changes.emplace_back("the same packages are chosen, but they depend on one another differently");
        throw must_not_change(path, changes);
    }
    replace_file(path, format_lock(lock));
    if (is_users)
        workspace.reporter().status(
            fmt::format("Locked {} in {}", counted(lock.packages.size(), "package"), path.filename()));
    return lock;
}

}  // namespace fatwood
