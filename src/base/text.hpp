#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fatwood {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != text.npos;
}
bool contains(const Strings& items, std::string_view item);
std::string value_or(const StringMap& map, const std::string& key, std::string_view fallback = "");

std::string_view trim(std::string_view text);
bool is_ascii(std::string_view text);
std::string to_lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

// Keeps empty parts; an empty text has none.
Strings split(std::string_view text, char separator);
// The parts between runs of white space.
Strings split_words(std::string_view text);
// Without their LF or CRLF.
Strings split_lines(std::string_view text);
// The text before and after the first separator; all of it and nothing, where there is none.
std::pair<std::string, std::string> split_once(std::string_view text, char separator);
std::string last_lines(std::string_view text, size_t count);

// Drops a UTF-8 byte order mark and turns CRLF into LF.
std::string normalise_text(std::string_view text);

std::optional<int64_t> parse_integer(std::string_view text);
// Compares runs of digits as numbers, so that 3.10 > 3.9 and 3.5 == 3.5.0. Returns -1, 0 or 1.
int compare_versions(std::string_view left, std::string_view right);
// The first `count` dotted parts: ("3.5.1", 2) gives "3.5".
std::string version_prefix(std::string_view version, size_t count);

// `*` matches any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);
// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);

// One word to a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view text);
// Removes `user:password@` from every URL in the text.
std::string without_credentials(std::string_view text);

std::string human_bytes(uint64_t bytes);
// "a, b and 3 more"
std::string some_of(Strings names, size_t most);
// "1 layer", "2 layers".
std::string counted(uint64_t count, std::string_view noun);

// Puts `entry` at the front of the colon-separated list `name`.
void prepend_path(StringMap& variables, const std::string& name, const std::string& entry);

// Hands `hear` each whole line of what is pending and `data`, and leaves the rest pending.
void feed_lines(std::string& pending, std::string_view data, const std::function<void(const std::string&)>& hear);

}  // namespace fatwood
