#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace fatwood {
namespace {

constexpr std::string_view k_space = " \t\r\n\f\v";
constexpr std::string_view k_digits = "0123456789";

// Swapping two neighbours counts as one edit, as it is the commonest slip.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
    for (size_t j = 0; j <= b.size(); ++j) old[j] = j;
    for (size_t i = 1; i <= a.size(); ++i) {
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
        older.swap(old);
        old.swap(row);
    }
    return old[b.size()];
}

// Takes the next run of digits, without its leading zeros.
std::string_view take_number(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_of(k_digits), text.size()));
    std::string_view number = text.substr(0, text.find_first_not_of(k_digits));
    text.remove_prefix(number.size());
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
    return number;
}

}  // namespace

bool contains(const Strings& items, std::string_view item) {
    return std::ranges::find(items, item) != items.end();
}

std::string value_or(const StringMap& map, const std::string& key, std::string_view fallback) {
    const auto found = map.find(key);
    return found == map.end() ? std::string(fallback) : found->second;
}

std::string_view trim(std::string_view text) {
    const size_t first = text.find_first_not_of(k_space);
    if (first == text.npos) return text.substr(0, 0);
    return text.substr(first, text.find_last_not_of(k_space) - first + 1);
}

std::string to_lower(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (size_t at = 0; !from.empty() && (at = text.find(from)) != text.npos; text.remove_prefix(at + from.size())) {
        result.append(text.substr(0, at)).append(to);
    }
    return result.append(text);
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

Strings split(std::string_view text, char separator) {
    Strings parts;
    if (text.empty()) return parts;
    for (size_t at = 0; (at = text.find(separator)) != text.npos; text.remove_prefix(at + 1)) {
        parts.emplace_back(text.substr(0, at));
    }
    parts.emplace_back(text);
    return parts;
}

Strings split_words(std::string_view text) {
    Strings words;
    for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
        words.emplace_back(text.substr(0, text.find_first_of(k_space)));
    }
    return words;
}

Strings split_lines(std::string_view text) {
    Strings lines = split(text, '\n');
    if (!lines.empty() && lines.back().empty()) lines.pop_back();
    for (std::string& line : lines) {
        if (line.ends_with('\r')) line.pop_back();
    }
    return lines;
}

std::pair<std::string, std::string> split_once(std::string_view text, char separator) {
    const size_t at = text.find(separator);
    return {std::string(text.substr(0, at)), at == text.npos ? "" : std::string(text.substr(at + 1))};
}

std::string last_lines(std::string_view text, size_t count) {
    Strings lines = split_lines(trim(text));
    if (lines.size() > count) lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(count));
    return join(lines, "\n");
}

std::string normalise_text(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return replace_all(text, "\r\n", "\n");
}

std::optional<int64_t> parse_integer(std::string_view text) {
    int64_t value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (problem != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

int compare_versions(std::string_view left, std::string_view right) {
    while (!left.empty() || !right.empty()) {
        const std::string_view a = take_number(left);
        const std::string_view b = take_number(right);
        if (a.size() != b.size()) return a.size() < b.size() ? -1 : 1;
        if (a != b) return a < b ? -1 : 1;
    }
    return 0;
}

std::string version_prefix(std::string_view version, size_t count) {
    Strings parts = split(version, '.');
    parts.resize(std::min(parts.size(), count));
    return join(parts, ".");
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
    const Strings pieces = split(pattern, '*');
    if (pieces.size() < 2) return pattern == text;
    if (!text.starts_with(pieces.front())) return false;
    text.remove_prefix(pieces.front().size());
    for (size_t i = 1; i + 1 < pieces.size(); ++i) {
        const size_t at = text.find(pieces[i]);
        if (at == text.npos) return false;
        text.remove_prefix(at + pieces[i].size());
    }
    return text.ends_with(pieces.back());
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
    constexpr size_t k_longest_word = 200;
    if (word.size() > k_longest_word) return std::nullopt;
    const std::string wanted = to_lower(word);
    std::optional<std::string> best;
    size_t best_distance = std::max<size_t>(2, word.size() / 2) + 1;
    for (const std::string& candidate : candidates) {
        const size_t distance = edit_distance(wanted, to_lower(candidate));
        if (distance < best_distance && distance < std::max(word.size(), candidate.size())) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

std::string shell_quote(std::string_view text) {
    const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) != 0 || contains("_-./:,+@%", std::string(1, static_cast<char>(c)));
    });
    return plain ? std::string(text) : "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string without_credentials(std::string_view text) {
    std::string result;
    for (size_t at = 0; (at = text.find("://")) != text.npos;) {
        result.append(text.substr(0, at + 3));
        text.remove_prefix(at + 3);
        const size_t user_end = text.substr(0, text.find_first_of("/?# \t\r\n\"")).rfind('@');
        if (user_end != text.npos) text.remove_prefix(user_end + 1);
    }
    return result.append(text);
}

std::string human_bytes(uint64_t bytes) {
    if (bytes < 1000) return fmt::format("{} B", bytes);
    constexpr std::array k_units{"kB", "MB", "GB", "TB"};
    double value = static_cast<double>(bytes) / 1000;
    size_t unit = 0;
    for (; value >= 999.95 && unit + 1 < k_units.size(); ++unit) value /= 1000;
    return fmt::format("{:.1f} {}", value, k_units[unit]);
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
}

void prepend_path(StringMap& variables, const std::string& name, const std::string& entry) {
    std::string& list = variables[name];
    if (list != entry && !list.starts_with(entry + ":")) list = list.empty() ? entry : entry + ":" + list;
}

void feed_lines(std::string& pending, std::string_view data, const std::function<void(const std::string&)>& hear) {
    pending += data;
    if (!contains(data, "\n")) return;
    const size_t whole = pending.rfind('\n') + 1;
    const Strings lines = split_lines(std::string_view(pending).substr(0, whole));
    pending.erase(0, whole);
    std::ranges::for_each(lines, hear);
}

std::string some_of(Strings names, size_t most) {
    const size_t more = names.size() - std::min(names.size(), most);
    names.resize(names.size() - more);
    return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace fatwood
