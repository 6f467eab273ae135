#pragma once

#include <nlohmann/json.hpp>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json.hpp"

// Defines `encode` and `decode` for each type that has a `describe(Fields&, Type&)`. It costs seconds to compile, so a
// folder's formats share one file that includes it, and that ends with FATWOOD_FORMAT(Type) for each.
namespace fatwood {

// One list of a type's keys both writes and reads them. A missing key is an error.
class Fields {
public:
    explicit Fields(nlohmann::ordered_json& written) : m_written(&written), m_read(written) {}
    explicit Fields(const nlohmann::ordered_json& read) : m_read(read) {}

    template <typename Value>
    void operator()(const char* key, Value& value) {
        if (m_written != nullptr) (*m_written)[key] = value;
        if (m_written == nullptr) m_read.at(key).get_to(value);
    }

    // One that is left out where it has no value.
    template <typename Value>
    void optional(const char* key, std::optional<Value>& value) {
        if (m_written == nullptr && m_read.contains(key)) value.emplace();
        if (value) (*this)(key, *value);
    }

    template <typename Enum>
    void word(const char* key, Enum& value, std::span<const std::string_view> words) {
        std::string word(words[static_cast<size_t>(value)]);
        (*this)(key, word);
        const auto found = std::ranges::find(words, word);
        if (found == words.end()) throw Error("its {} is the unknown word '{}'", key, word);
        value = static_cast<Enum>(found - words.begin());
    }

    void format(int current) {
        int found = current;
        (*this)("format", found);
        if (found == current) return;
        throw Error("it has format {}, and this fatwood reads format {}", found, current).with_hint("upgrade fatwood");
    }

private:
    nlohmann::ordered_json* m_written = nullptr;
    const nlohmann::ordered_json& m_read;
};

template <typename Value>
concept Described = requires(Fields& fields, Value& value) { describe(fields, value); };

template <typename Value>
std::string encode(const Value& value) {
    return nlohmann::ordered_json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <typename Value>
Value decode(std::string_view text, std::string_view origin) {
    try {
        return nlohmann::ordered_json::parse(text).get<Value>();
    } catch (const nlohmann::json::exception& error) {
        throw Error("{} cannot be read: {}", origin, trim(split_once(error.what(), ']').second).substr(0, 300));
    } catch (Error& error) {
        throw error.at(std::string(origin));
    }
}

}  // namespace fatwood

// In a `describe(Fields& field, Type& value)`: the members whose keys are their names.
#define FATWOOD_KEYS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FATWOOD_KEY, __VA_ARGS__))
#define FATWOOD_KEY(member) field(#member, value.member);

#define FATWOOD_FORMAT(Type)                        \
    template std::string encode<Type>(const Type&); \
    template Type decode<Type>(std::string_view, std::string_view)

template <fatwood::Described Value>
struct nlohmann::adl_serializer<Value> {
    static void to_json(ordered_json& json, Value value) {
        fatwood::Fields fields(json);
        describe(fields, value);
    }
    static void from_json(const ordered_json& json, Value& value) {
        fatwood::Fields fields(json);
        describe(fields, value);
    }
};

template <>
struct nlohmann::adl_serializer<fatwood::Digest> {
    static void to_json(ordered_json& json, const fatwood::Digest& digest) { json = digest.hex(); }
    static void from_json(const ordered_json& json, fatwood::Digest& digest) {
        digest = fatwood::Digest::from_hex(json.get<std::string>());
    }
};
