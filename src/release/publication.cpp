#include "release/publication.hpp"

#include <re2/re2.h>

#include "base/codec.hpp"
#include "release/bundle.hpp"

namespace fatwood {
namespace {

Error not_an_address(const std::string& address) {
    Error error("'{}' is not the address of a published environment", address);
    if (is_folder_address(address)) {
        for (const fs::path& record : list_folder(fs::path(address) / "publications")) error.with_detail(record);
    }
    return error
        .with_hint(error.details.empty() ? "give what `fatwood publish` printed; it ends in publications/HASH.json"
                                         : "give one of these")
        .as_usage();
}

}  // namespace

void describe(Fields& field, PublishedFiles& value) {
    FATWOOD_KEYS(node, plugin, python_hook);
}

void describe(Fields& field, Publication::Runtime& value) {
    FATWOOD_KEYS(name, spark, java);
}

void describe(Fields& field, Expectations& value) {
    FATWOOD_KEYS(imports, commands, libraries, classes);
}

void describe(Fields& field, Publication& value) {
    field.format(1);
    field("environment", value.environment);
    field("programs", value.files);
    field("target", value.target);
    field("spark", value.settings);
    field("expect", value.expect);
}

std::string format_publication(const Publication& publication) {
    return as_json(publication).pretty() + "\n";
}

std::string name_of_publication(const Digest& environment, std::string_view text) {
    return fmt::format("publications/{}-{}.json", environment.hex(), Digest::of(text).hex().substr(0, 16));
}

PublishedAddress parse_published_address(const std::string& typed) {
    static const RE2 k_address(R"(((?s:.*))/(publications/([0-9a-f]{64})-[0-9a-f]{16}\.json))", RE2::Latin1);
    // As a shell's `$(cat address)` gives it from a file with CRLF.
    const std::string address = storage_address(std::string(trim(typed)));
    PublishedAddress parsed;
    std::string id;
    if (!RE2::FullMatch(address, k_address, &parsed.root, &parsed.name, &id) || parsed.root.empty())
        throw not_an_address(address);
    if (parsed.root.ends_with('/')) parsed.root += '/';
    parsed.environment = Digest::from_hex(id);
    return parsed;
}

Publication parse_publication(std::string_view text, const PublishedAddress& address) {
    if (name_of_publication(address.environment, text) != address.name) {
        throw Error("{} has changed since it was published", address.text()).with_hint("remove it, and publish again");
    }
    auto publication = decode<Publication>(text, address.text());
    if (publication.environment != address.environment)
        throw Error("{} is the record of another environment", address.text());
    publication.files.description = description_name(address.environment);
    return publication;
}

}  // namespace fatwood
