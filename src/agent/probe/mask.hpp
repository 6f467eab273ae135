#pragma once

#include "base/text.hpp"

namespace fatwood {

// Keeps credentials out of what a node reports.
class Mask {
public:
    // The secrets are the values of the variables in `secret_names`, and of any that looks like a credential.
    Mask(const StringMap& variables, Strings secret_names);

    std::string variable(const std::string& name, const std::string& value) const;
    // Without the secrets, passwords in URLs, and whatever is assigned to a credential's name.
    std::string text(std::string_view text) const;

private:
    bool is_secret(const std::string& name, const std::string& value) const;

    Strings m_names;
    Strings m_values;  // longest first, so that one inside another leaves no remainder
};

}  // namespace fatwood
