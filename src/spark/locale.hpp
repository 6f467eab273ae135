#pragma once

#include "base/text.hpp"

namespace fatwood {

// Where no locale is set, or the one named is not installed, Java can name only files whose paths are ASCII. This gives
// `variables` a UTF-8 locale then, but only if they, the working folder or `settings` hold any other letter.
void give_java_a_locale(StringMap& variables, std::string_view settings = "");

}  // namespace fatwood
