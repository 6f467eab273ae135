#include "repository/repository.hpp"

#include <re2/re2.h>

#include "base/url.hpp"
#include "repository/folder.hpp"
#include "repository/hadoop.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

std::string folder_address(const fs::path& folder) {
    if (*folder.begin() == "~")
        throw Error("the shell did not expand the ~ in '{}'", folder).with_hint("write $HOME instead").as_usage();
    const fs::path path = (fs::absolute(folder) / "").lexically_normal().parent_path();
    if (path == "/") throw Error("'/' is no place to publish in").with_hint("name a folder below it").as_usage();
    return path;
}

}  // namespace

std::string storage_address(const std::string& typed) {
    static const RE2 k_uri(R"(([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)|/)((?s:.*)))");
    // Spark reads an address as a URL and a pattern, in a list, and Hadoop as plain text. These mean the same to all.
    static const RE2 k_plain(R"([A-Za-z0-9._~/:@=+-]*)");
    std::string scheme, authority, path;
    if (typed.empty()) throw Error("the storage's address is empty").as_usage();
    if (!RE2::FullMatch(typed, k_uri, &scheme, &authority, &path)) return folder_address(typed);
    scheme = to_lower(scheme);
    if (scheme == "file" && (authority.empty() || authority == "localhost"))
        return folder_address("/" / fs::path(percent_decoded(path)));
    if (scheme == "file")
        throw Error("'{}' names the host '{}'", typed, authority).with_hint("write file:///FOLDER").as_usage();
    if (with_public_addresses(typed) != typed) {
        throw Error("the storage's address holds a password or a token, which would reach logs and Spark's settings")
            .with_hint("give the credentials as Hadoop takes them: in core-site.xml, a credential store or variables")
            .as_usage();
    }
    if (!RE2::FullMatch(typed, k_plain)) {
        throw Error("'{}' holds a character that Spark and Hadoop would read differently", typed)
            .with_hint("keep to letters, digits and . _ - ~ = +")
            .as_usage();
    }
    std::string address = fmt::format("{}://{}", scheme, authority);
    for (const std::string& part : split(path, '/')) {
        if (!part.empty()) address += "/" + part;
    }
    return address.ends_with('/') ? address + "/" : address;
}

std::unique_ptr<Repository> open_repository(const std::string& address, const Access& access) {
    // The first that takes the address.
    for (const auto open : {open_folder, open_hadoop_storage}) {
        if (auto repository = open(address, access)) return repository;
    }
    throw Error("fatwood cannot reach {}", address).as_usage();
}

}  // namespace fatwood
