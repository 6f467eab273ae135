#include "source/addresses.hpp"

#include <re2/re2.h>

#include "wire/credentials.hpp"

namespace fatwood {

std::string public_text(std::string_view text) {
    static const RE2 k_login_from_variables(R"(://[^/?#\s]*\$\{[^/?#\s]*@)");
    std::string result(text);
    if (!contains(text, "://")) return result;
    RE2::GlobalReplace(&result, k_login_from_variables, "://");
    return with_public_addresses(result);
}

}  // namespace fatwood
