#pragma once

#include "wire/environment.hpp"

// How an environment reaches a session that was running before it came.
namespace fatwood {

// Spark's addFile puts three things in each executor's folder: a copy of fatwood-node under this and a hash, that name
// with ".json", and the layers.
inline constexpr std::string_view k_attached_prefix = "fatwood-attached-";

// The content of the ".json".
struct Attachment {
    Environment environment;
    std::string store, store_limit;
};

// The secrets as lines of "NAME=text", all ASCII. The executor's JVM fetches them from the driver, and passes them to
// the launcher as variables, and to fatwood-node's commands as facts.
std::string encode_secrets(const StringMap& secrets);
// Leaves those lines' names neither in `given` nor among this process's variables.
StringMap take_secrets(StringMap& given);

}  // namespace fatwood
