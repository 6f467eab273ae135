#pragma once

#include "project/lock.hpp"

// What can be told from a package as users type it.
namespace fatwood {

// group:artifact:version, with or without a classifier.
bool is_maven_coordinate(const std::string& typed);
// A PEP 508 requirement that starts with a name, as opposed to a bare URL or path.
bool is_named_requirement(const std::string& typed);
// As pip reads it: a folder or archive on this machine.
bool is_local_requirement(const std::string& typed);

// `file` as the manifest in `folder` lists it: "./lib" or "../lib", which no one can take for a name.
std::string relative_entry(const fs::path& file, const fs::path& folder);

// The same for any two ways to ask for one package: "pillow" for "Pillow>=10". A bare URL or path is its own name.
std::string package_name(Ecosystem ecosystem, const std::string& typed);

// For lists that people write; one of more than 10,000 items is refused.
void add_once(Strings& items, const std::string& item);

}  // namespace fatwood
