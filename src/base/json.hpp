#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.hpp"

namespace fatwood {

// JSON that other programs wrote or will read, with no templates behind it: nlohmann-json costs seconds in each file
// that includes it. Objects keep their order. A value of the wrong type throws an Error.
//   Json::object({{"name", name}, {"files", Json::array({1, 2})}}).dump()
//   Json::parse(text, "micromamba's answer")["actions"]["LINK"].items()
class Json {
public:
    using Array = std::vector<Json>;
    using Object = std::vector<std::pair<std::string, Json>>;

    Json();
    Json(bool value);
    Json(int value);
    Json(int64_t value);
    Json(uint64_t value);
    Json(double value);
    Json(const char* value);
    Json(std::string value);
    Json(std::string_view value);
    Json(const Strings& values);
    Json(const StringMap& values);
    Json(const Json&);
    Json(Json&&) noexcept;
    Json& operator=(const Json&);
    Json& operator=(Json&&) noexcept;
    ~Json();

    static Json array(Array items = {});
    static Json object(Object members = {});
    // `origin` names the text in the error. Nesting is limited to 100 levels.
    static Json parse(std::string_view text, std::string_view origin);

    // On one line, or indented. Bytes that are not UTF-8 become U+FFFD.
    std::string dump() const;
    std::string pretty() const;

    bool is_null() const;
    bool is_string() const;
    bool is_number() const;
    bool is_array() const;
    bool is_object() const;

    // Null where there is no such member. Each reader below takes null for its empty value.
    const Json& operator[](std::string_view key) const;
    const std::string& text() const;
    int64_t integer() const;
    double number() const;
    bool boolean() const;
    const Array& items() const;
    const Object& members() const;
    Strings strings() const;
    StringMap string_map() const;

    Json& set(std::string key, Json value);
    Json& push(Json value);

private:
    friend struct JsonCodec;
    std::variant<std::nullptr_t, bool, int64_t, double, std::string, Array, Object> m_value;
};

// Our own formats go straight into their types, by base/codec.hpp. `origin` names the text in the error.
template <typename Value>
std::string encode(const Value& value);
template <typename Value>
Value decode(std::string_view text, std::string_view origin);

template <typename Value>
Json as_json(const Value& value) {
    return Json::parse(encode(value), "our own text");
}

}  // namespace fatwood
