#include "spark/properties.hpp"

#include <charconv>

#include "base/files.hpp"
#include "base/json.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_blank = " \t\f";

std::string_view skip_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(k_blank), text.size()));
}

bool continues(std::string_view line) {
    return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// Java ends a line at LF, CR or CRLF.
Strings lines_of(std::string_view text) {
    return split(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), '\n');
}

char16_t take_code_unit(std::string_view& text) {
    constexpr size_t k_length = 6;
    const std::string_view escape = text.substr(0, k_length);
    uint16_t unit = 0;
    if (escape.size() < k_length || std::from_chars(escape.begin() + 2, escape.end(), unit, 16).ptr != escape.end())
        throw Error("\\u is not followed by four hexadecimal digits").with_hint("write a backslash as \\\\");
    text.remove_prefix(k_length);
    return unit;
}

// Takes a run of \uXXXX escapes, which JSON spells the same way, pairs included.
std::string take_unicode(std::string_view& text) {
    std::u16string units;
    while (text.starts_with("\\u")) units += take_code_unit(text);
    const auto is_half = [&](size_t i, int kind) { return i < units.size() && (units[i] & 0xFC00) == kind; };
    std::string escapes;
    for (size_t i = 0; i < units.size(); ++i) {
        const bool is_alone =
            (is_half(i, 0xD800) && !is_half(i + 1, 0xDC00)) || (is_half(i, 0xDC00) && !is_half(i - 1, 0xD800));
        // Java too writes half a pair as a question mark.
        escapes += is_alone ? "?" : fmt::format("\\u{:04x}", static_cast<int>(units[i]));
    }
    return Json::parse(fmt::format("\"{}\"", escapes), "an escape").text();
}

// Takes text up to the first unescaped character of `ends`.
std::string take_unescaped(std::string_view& text, std::string_view ends) {
    std::string result;
    while (!text.empty() && ends.find(text[0]) == ends.npos) {
        if (text.starts_with("\\u")) {
            result += take_unicode(text);
            continue;
        }
        const bool is_escape = text[0] == '\\' && text.size() > 1;
        const char c = text[is_escape ? 1 : 0];
        const size_t control = std::string_view("tnrf").find(c);
        result += is_escape && control != std::string_view::npos ? "\t\n\r\f"[control] : c;
        text.remove_prefix(is_escape ? 2 : 1);
    }
    return result;
}

std::string escape(std::string_view text, std::string_view special) {
    std::string result;
    for (const char c : text) {
        const size_t control = std::string_view("\t\n\r\f").find(c);
        if (control != std::string_view::npos || special.find(c) != special.npos) result += '\\';
        result += control != std::string_view::npos ? "tnrf"[control] : c;
    }
    return result;
}

// Spark trims spaces and control characters from a value, but keeps line ends, which can be delimiters.
std::string trimmed_as_spark_does(std::string_view value) {
    const auto goes = [](unsigned char c) { return c <= ' ' && c != '\r' && c != '\n'; };
    while (!value.empty() && goes(value.front())) value.remove_prefix(1);
    while (!value.empty() && goes(value.back())) value.remove_suffix(1);
    return std::string(value);
}

void add_setting(StringMap& settings, std::string_view line) {
    const std::string key = take_unescaped(line, "=: \t\f");
    line = skip_blanks(line);
    if (line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
    settings[key] = trimmed_as_spark_does(take_unescaped(line, ""));
}

}  // namespace

StringMap parse_properties(std::string_view text, const std::string& origin) {
    StringMap settings;
    const Strings lines = lines_of(text);
    std::string whole;
    for (size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = skip_blanks(lines[i]);
        if (whole.empty() && (line.starts_with('#') || line.starts_with('!'))) continue;
        whole += line;
        if (continues(line)) {
            whole.pop_back();
            if (i + 1 < lines.size()) continue;
        }
        try {
            if (!whole.empty()) add_setting(settings, std::exchange(whole, ""));
        } catch (Error& error) {
            throw error.at(fmt::format("{}:{}", origin, i + 1)).as_usage();
        }
    }
    return settings;
}

StringMap read_properties(const std::string& path) {
    // Not through read_text_file, which would make one line end of a CR and a CRLF.
    constexpr uint64_t k_largest = 16'000'000;
    constexpr std::string_view k_byte_order_mark = "\xEF\xBB\xBF";
    const std::string text = read_file(path, k_largest);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw Error("{} is saved as UTF-16", path).with_hint("save it as UTF-8").as_usage();
    return parse_properties(text.substr(text.starts_with(k_byte_order_mark) ? k_byte_order_mark.size() : 0), path);
}

std::string format_properties(const StringMap& settings) {
    std::string text;
    for (const auto& [key, value] : settings) text += escape(key, "\\=: #!") + "=" + escape(value, "\\") + "\n";
    return text;
}

}  // namespace fatwood
