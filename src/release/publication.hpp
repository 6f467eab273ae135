#pragma once

#include "release/release.hpp"

namespace fatwood {

// The record to which a published address leads: all that a job needs of the manifest, and the names of the rest.
struct Publication {
    Digest environment;
    PublishedFiles files;
    struct Runtime {
        std::string name, spark, java;
    } target;
    StringMap settings;  // the manifest's [spark]
    Expectations expect;
};

std::string format_publication(const Publication& publication);
// "publications/<the environment's id>-<a hash of the text>.json"
std::string name_of_publication(const Digest& environment, std::string_view text);

struct PublishedAddress {
    std::string root;
    std::string name;
    Digest environment;

    std::string text() const { return root + "/" + name; }
};

// Bad usage throws.
PublishedAddress parse_published_address(const std::string& typed);
// Throws unless `text` is what the address names.
Publication parse_publication(std::string_view text, const PublishedAddress& address);

}  // namespace fatwood
