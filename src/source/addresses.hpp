#pragma once

#include <string>
#include <string_view>

namespace fatwood {

// The text with each address in it as a lock names it: with no credential, and with no login that a variable fills in
// either, since who asks has no bearing on what is chosen. The account in "ssh://git@host" is part of the address.
std::string public_text(std::string_view text);

}  // namespace fatwood
