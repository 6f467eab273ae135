#pragma once

#include <cstdlib>
#include <string_view>

// Each NAME_fuzz.cpp defines this. Refusing the input with an Error is fine; any other way out is a failure.
void fuzz_one(std::string_view bytes);

inline void require(bool holds) {
    if (!holds) std::abort();
}

// For a parser that must take any input: an Error from it is a crash too.
inline void never_refused(void (*parse)(std::string_view), std::string_view bytes) noexcept {
    parse(bytes);
}
