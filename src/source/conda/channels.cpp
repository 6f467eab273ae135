#include "source/conda/channels.hpp"

#include <algorithm>

#include "base/url.hpp"
#include "source/addresses.hpp"
#include "source/conda/conda.hpp"
#include "source/conda/micromamba.hpp"
#include "source/grounds.hpp"

namespace fatwood::conda {
namespace {

std::string without_final_slash(std::string address) {
    while (address.ends_with('/')) address.pop_back();
    return address;
}

std::string last_part(const std::string& address) {
    return address.substr(address.rfind('/') + 1);
}

}  // namespace

std::string public_name(std::string_view channel) {
    return without_final_slash(public_text(channel));
}

bool is_in_doubt(const SourceContext& context, const Lock& lock) {
    return std::ranges::any_of(lock.packages, [&](const LockedPackage& package) {
        const std::string& channel = package.source;
        const bool is_url = channel.starts_with("file://");
        if (package.ecosystem != Ecosystem::conda || !(is_url || channel.starts_with('.') || channel.starts_with('/')))
            return false;
        const fs::path folder = context.manifest.folder() / without_file_scheme(channel);
        return is_replaced(context, folder / value_or(package.details, "subdir") / package.file, package.sha256);
    });
}

Channels::Channels(const SourceContext& context) : m_manifest(context.manifest) {
    const Command command =
        micromamba(context, cache_folder(context) / "indexes", {"config", "list", "--all", "--json"});
    m_settings = Json::parse(run_checked(command, "read conda's configuration"), "micromamba's configuration");
}

Strings Channels::addresses_of(const std::string& name) const {
    if (contains(name, "://")) return {without_final_slash(name)};
    if (name.starts_with('.') || name.starts_with('/')) {
        return {without_final_slash(file_url(fs::weakly_canonical(m_manifest.folder() / name)))};
    }
    if (const Json& mirrors = m_settings["mirrored_channels"][name]; !mirrors.items().empty()) {
        return {without_final_slash(mirrors.items().front().text())};
    }
    if (const Json& parts =
            name == "defaults" ? m_settings["default_channels"] : m_settings["custom_multichannels"][name];
        !parts.is_null()) {
        Strings addresses;
        for (const std::string& part : parts.strings()) {
            addresses.push_back(contains(part, "://") ? without_final_slash(part)
                                                      : m_settings["channel_alias"].text() + "/" + part);
        }
        return addresses;
    }
    const Json& custom = m_settings["custom_channels"][split_once(name, '/').first];
    return {without_final_slash((custom.is_null() ? m_settings["channel_alias"] : custom).text()) + "/" + name};
}

void Channels::set_source(LockedPackage& package, const std::string& url, const Strings& names) const {
    const std::string served_from = public_name(fs::path(url).parent_path().parent_path().native());
    package.source = served_from;
    for (const std::string& name : names) {
        const Strings addresses = addresses_of(name);
        for (const std::string& address : addresses) {
            if (percent_decoded(public_name(address)) != percent_decoded(served_from)) continue;
            package.source = public_name(name);
            if (addresses.size() > 1) package.details["part"] = last_part(address);
            return;
        }
    }
}

std::string Channels::url_of(const LockedPackage& package) const {
    // The manifest may hold the credentials that the lock leaves out.
    std::string name = package.source;
    for (const std::string& channel : m_manifest.conda.channels) {
        if (public_name(channel) == package.source) name = channel;
    }
    const std::string part = value_or(package.details, "part");
    for (const std::string& address : addresses_of(name)) {
        if (!part.empty() && last_part(address) != part) continue;
        return fmt::format("{}/{}/{}", address, value_or(package.details, "subdir"), package.file);
    }
    throw Error("conda's configuration has no '{}' in the channel '{}', from which {} is locked", part, package.source,
                package.name);
}

}  // namespace fatwood::conda
