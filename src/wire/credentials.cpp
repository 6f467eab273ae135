#include "wire/credentials.hpp"

#include <algorithm>
#include <array>

#include "base/url.hpp"

namespace fatwood {
namespace {

constexpr size_t k_none = std::string_view::npos;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}
bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}
bool is_alphanumeric(char c) {
    return is_digit(c) || is_upper(c) || is_lower(c);
}
bool is_name_character(char c) {
    return is_alphanumeric(c) || c == '_' || c == '.' || c == '-';
}

size_t length_while(std::string_view text, bool (*belongs)(char)) {
    return static_cast<size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
}

bool starts_with_any(std::string_view text, const Strings& starts) {
    return std::ranges::any_of(starts, [&](const std::string& start) { return text.starts_with(start); });
}

bool ends_with_any(std::string_view text, const Strings& ends) {
    return std::ranges::any_of(ends, [&](const std::string& end) { return text.ends_with(end); });
}

// Names

enum class Suspicion { none, if_random, certain };

// "fs.s3n.awsSecretAccessKey" has fs, s3n, aws, secret, access and key.
Strings words_of(std::string_view name) {
    Strings words;
    for (size_t i = 0; i < name.size(); ++i) {
        if (!is_alphanumeric(name[i])) continue;
        const bool is_hump = i > 0 && is_upper(name[i]) && is_lower(name[i - 1]);
        if (i == 0 || !is_alphanumeric(name[i - 1]) || is_hump) words.emplace_back();
        words.back() += name[i];
    }
    for (std::string& word : words) word = to_lower(word.substr(0, word.find_last_not_of("0123456789") + 1));
    return words;
}

// Less the parts that users choose and that say nothing of the value: an Azure account's host, and an S3 bucket.
std::string telling_part(std::string_view name) {
    if (name.starts_with("-D")) name.remove_prefix(2);
    for (const char* service : {".dfs.core.", ".blob.core."}) {
        if (const size_t at = name.find(service); at != k_none) name = name.substr(0, name.substr(0, at).rfind('.'));
    }
    if (contains(name, "fs.azure.sas.") && !contains(name, ".sas.token.")) return "sas";
    constexpr std::string_view k_bucket = "fs.s3a.bucket.";
    const size_t bucket = name.find(k_bucket);
    return bucket == k_none ? std::string(name) : split_once(name.substr(bucket + k_bucket.size()), '.').second;
}

Suspicion suspicion_of_word(const std::string& before, const std::string& word) {
    static const Strings k_endings = split_words(
        "password passwd passphrase secret token credential credentials apikey accesskey accesskeyid secretkey "
        "accountkey privatekey");
    static const Strings k_words = split_words("pass pwd pw pat sas sig signature creds authorization");
    static const Strings k_kinds_of_key = split_words(
        "api access secret private account encryption signing master shared subscription license licence app auth");
    static const Strings k_vague = split_words("key keys auth tokens secrets passwords cookie dsn webhook");
    static const Strings k_harmless = split_words("max min num per bos eos pad unk sep cls public pull");
    if (contains(k_harmless, before)) return Suspicion::none;
    if (ends_with_any(word, k_endings) || contains(k_words, word)) return Suspicion::certain;
    if ((word == "key" && contains(k_kinds_of_key, before)) || (before == "user" && word == "info") ||
        (before == "redis" && word == "auth"))
        return Suspicion::certain;
    return contains(k_vague, word) ? Suspicion::if_random : Suspicion::none;
}

Suspicion suspicion_of(std::string_view name) {
    // After a credential's word, these say that the value is about it, as in TOKEN_FILE and credentials.provider.
    static const Strings k_about = split_words(
        "algorithm arn audience backend bits cache class column command count dir directory enabled encoding endpoint "
        "env exclude expiration expiry factory field file filename folder format header helper host impl interval "
        "issuer kind length lifetime limit location manager mechanism method mode name names path pattern policy port "
        "prefix project provider providers ratio ref regex region renewal scope server service size sock source store "
        "timeout ttl type uri url user username var version");
    if (name == "PWD" || contains(name, ".secretKeyRef.")) return Suspicion::none;
    if (name.starts_with("spark.kubernetes.") && contains(name, ".secrets.")) return Suspicion::none;
    const Strings words = words_of(telling_part(name));
    Suspicion found = Suspicion::none;
    for (size_t i = 0; i < words.size(); ++i) {
        const Suspicion here = suspicion_of_word(i == 0 ? "" : words[i - 1], words[i]);
        // A webhook's address is all that it takes to use it.
        const bool is_about = i + 1 < words.size() && words[i] != "webhook" &&
                              (contains(k_about, words[i + 1]) || contains(k_about, words.back()) ||
                               (here == Suspicion::if_random && words.back() == "id"));
        if (!is_about) found = std::max(found, here);
    }
    return found;
}

// Values

size_t longest_run(std::string_view value) {
    size_t longest = 0, run = 0;
    for (const char c : value) longest = std::max(longest, run = is_alphanumeric(c) ? run + 1 : 0);
    return longest;
}

constexpr size_t k_shortest_random = 16;

bool looks_random(std::string_view value) {
    constexpr size_t k_fewest_changes = 4;
    size_t changes = 0;
    for (size_t i = 1; i < value.size(); ++i) {
        if (is_alphanumeric(value[i - 1]) && is_alphanumeric(value[i]) && is_digit(value[i - 1]) != is_digit(value[i]))
            ++changes;
    }
    return value.size() >= k_shortest_random &&
           changes >= (longest_run(value) >= k_shortest_random ? 1 : k_fewest_changes);
}

bool has_shape_of_token(std::string_view word) {
    constexpr size_t k_shortest_token = 20;
    static const Strings k_starts =
        split_words("AKIA ASIA AIza ghp_ gho_ ghs_ ghu_ github_pat_ glpat- dapi hf_ sk- xox eyJ pypi-Ag");
    word = word.substr(0, length_while(word, is_name_character));
    return word.size() >= k_shortest_token && starts_with_any(word, k_starts) &&
           (longest_run(word) >= k_shortest_random || looks_random(word));
}

// Zero where the text does not start with one. A default, as in ${NAME:-text}, is written out and so is none.
size_t length_of_reference(std::string_view text) {
    const auto is_capital = [](char c) { return is_upper(c) || is_digit(c) || c == '_'; };
    if (text.starts_with("{{")) return contains(text, "}}") ? text.find("}}") + 2 : 0;
    if (text.starts_with("${")) {
        const std::string_view whole = text.substr(0, text.find('}') + 1);
        const size_t fallback = whole.find(":-");
        return fallback == k_none || whole[fallback + 2] == '}' || whole[fallback + 2] == '$' ? whole.size() : 0;
    }
    if (text.starts_with("$(")) return std::min(text.find(')'), text.size() - 1) + 1;
    if (text.size() < 2 || text[0] != '$' || !is_upper(text[1])) return 0;
    return 1 + length_while(text.substr(1), is_capital);
}

// A key in base 64 may start with a slash too, but has no dot and is never all in lower case.
bool is_path(std::string_view value) {
    static const Strings k_starts{"/", "./", "../", "~/", "file:/", "dbfs:/"};
    static const Strings k_endings = split_words(".json .pem .p8 .p12 .jks .jceks .keytab");
    if (ends_with_any(value, k_endings)) return true;
    const size_t root = length_of_reference(value);
    if (!starts_with_any(value.substr(root), k_starts)) return false;
    return root > 0 || contains(value, ".") || (std::ranges::count(value, '/') > 1 && !looks_random(value));
}

bool is_written_out(std::string_view value) {
    static const Strings k_choices = split_words("true false yes no on off none null 0 1 keytab ccache");
    static const Strings k_names_of_secrets{"arn:", "EMR.secret@"};
    value = trim(value);
    return std::ranges::any_of(value, [](char c) { return c != '*'; }) && !contains(k_choices, to_lower(value)) &&
           !is_reference(value) && !is_path(value) && !starts_with_any(value, k_names_of_secrets);
}

bool is_credential_by_name(std::string_view name, std::string_view value) {
    const Suspicion suspicion = suspicion_of(name);
    if (suspicion == Suspicion::none || !is_written_out(value)) return false;
    return suspicion == Suspicion::certain || looks_random(value);
}

// Addresses

// The length of `user:password@` at the start of what follows "://", where that is a credential.
size_t length_of_login(std::string_view scheme, std::string_view rest) {
    const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
    size_t end = authority.rfind('@');
    // An S3 secret key may hold slashes.
    if (end == k_none && scheme.starts_with("s3") && contains(authority, ":")) end = rest.find('@');
    if (end == k_none) return 0;
    const std::string_view login = rest.substr(0, end);
    // As in sqlserver://host:1433;user=ann@example.
    if (scheme.ends_with("sqlserver") || scheme == "sc") return 0;
    const auto [user, password] = split_once(login, ':');
    if (!password.empty()) return is_reference(password) && !has_shape_of_token(user) ? 0 : end + 1;
    return (scheme.ends_with("http") || scheme.ends_with("https")) && !is_reference(user) ? end + 1 : 0;
}

std::string public_query(std::string_view query) {
    static const Strings k_beside_a_signature = split_words(
        "sv ss srt sp se st spr sr si sip sdd skoid sktid skt ske sks skv expires policy key-pair-id "
        "googleaccessid");
    Strings parameters = split(query, '&');
    const size_t removed = std::erase_if(parameters, [](const std::string& parameter) {
        const auto [name, value] = split_once(parameter, '=');
        const std::string lower = to_lower(name);
        if (lower == "key" || lower == "auth" || lower == "jwt") return is_written_out(value);
        return is_credential_by_name(percent_decoded(name), value) || has_shape_of_token(value);
    });
    std::erase_if(parameters, [&](const std::string& parameter) {
        const std::string name = to_lower(split_once(parameter, '=').first);
        return removed > 0 &&
               (contains(k_beside_a_signature, name) || name.starts_with("x-amz-") || name.starts_with("x-goog-"));
    });
    return removed > 0 && parameters.empty() ? "" : "?" + join(parameters, "&");
}

// `rest` follows "://".
std::string public_address(std::string_view scheme, std::string_view rest) {
    rest.remove_prefix(length_of_login(scheme, rest));
    const std::string_view fragment = rest.substr(std::min(rest.find('#'), rest.size()));
    rest.remove_suffix(fragment.size());
    const size_t query = rest.find('?');
    std::string place(rest.substr(0, query));
    if (const size_t start = place.find("/t/"); start != k_none && scheme.starts_with("http")) {
        const size_t end = place.find('/', start + 3);
        const std::string token = place.substr(start + 3, end - start - 3);
        // Conda's own place for it is straight after the host. Deeper down, `t` may be a folder like any other.
        const bool is_token = start == place.find('/') || looks_random(token);
        if (end != k_none && is_token && !is_reference(token)) place.erase(start, end - start);
    }
    return place + (query == k_none ? "" : public_query(rest.substr(query + 1))) + std::string(fragment);
}

// Assignments

struct Span {
    size_t first = 0, last = 0;
};

// The value that follows the name at `name`: `name=value`, `"name": "value"`, `--name value` or `Bearer value`.
Span value_after(std::string_view text, Span name) {
    const std::string_view word = text.substr(name.first, name.last - name.first);
    const std::string_view rest = text.substr(name.last);
    const bool takes_next_word = word.starts_with('-') || word == "Bearer" || word == "Basic";
    size_t first = k_none;
    if (rest.starts_with('=') || (takes_next_word && rest.starts_with(' ') && !rest.starts_with(" -")))
        first = name.last + 1;
    if (rest.starts_with("\":") || rest.starts_with("':")) first = text.find_first_not_of(' ', name.last + 2);
    if (first >= text.size()) return {};
    const bool is_quoted = text[first] == '"' || text[first] == '\'';
    const size_t last = is_quoted ? text.find(text[first], first + 1) : text.find_first_of(" \t\r\n;&\"'", first);
    return {is_quoted ? first + 1 : first, std::min(last, text.size())};
}

// Where the credential lies that the word at `word` is, or introduces. Empty where there is none.
Span credential_at(std::string_view text, Span word) {
    const std::string_view name = text.substr(word.first, word.last - word.first);
    const std::string_view before = text.substr(0, word.first);
    if (has_shape_of_token(name) && !before.ends_with('/')) return word;
    // As in jdbc:oracle:thin:ann/password@host.
    if (before.ends_with(":oracle:thin:") && text.substr(word.last).starts_with('/')) {
        const Span password{word.last + 1, std::min(text.find_first_of("@ ", word.last), text.size())};
        return is_written_out(text.substr(password.first, password.last - password.first)) ? password : Span();
    }
    const bool is_scheme = name == "Bearer" || name == "Basic";
    if (!is_scheme && suspicion_of(name) == Suspicion::none) return {};
    const Span span = value_after(text, word);
    const std::string_view value = text.substr(span.first, span.last - span.first);
    if (!is_scheme) return is_credential_by_name(name, value) ? span : Span();
    const bool is_prose = std::ranges::all_of(value, is_lower) && value.size() < k_shortest_random;
    return is_written_out(value) && !is_prose && (name == "Bearer" || value.size() >= k_shortest_random) ? span
                                                                                                         : Span();
}

}  // namespace

bool is_credential(std::string_view name, std::string_view value) {
    return is_credential_by_name(name, value) || holds_credential(value);
}

bool names_a_credential(std::string_view name) {
    return suspicion_of(name) != Suspicion::none;
}

bool is_token(std::string_view value) {
    const auto is_webhook = [&](const char* part) { return contains(value, part) && looks_random(value); };
    return has_shape_of_token(value) || contains(value, "PRIVATE KEY-----") ||
           std::ranges::any_of(std::array{"hooks.slack.com/", "/api/webhooks/", ".webhook.office.com/"}, is_webhook);
}

bool holds_credential(std::string_view text) {
    return with_credentials_masked(text, "") != text || is_token(text);
}

bool is_reference(std::string_view value) {
    if (value.starts_with("Bearer ") || value.starts_with("Basic ")) value.remove_prefix(value.find(' ') + 1);
    bool has_one = false;
    while (!value.empty()) {
        const size_t length = length_of_reference(value);
        if (length == 0 && (is_alphanumeric(value[0]) || value[0] == '$')) return false;
        has_one |= length > 0;
        value.remove_prefix(std::max<size_t>(length, 1));
    }
    return has_one;
}

std::string with_public_addresses(std::string_view text) {
    std::string result;
    for (size_t at = 0; (at = text.find("://")) != k_none;) {
        size_t start = at;
        while (start > 0 && is_alphanumeric(text[start - 1])) --start;
        const std::string scheme = to_lower(text.substr(start, at - start));
        result.append(text.substr(0, at + 3));
        text.remove_prefix(at + 3);
        size_t end = std::min(text.find_first_of(" \t\r\n\""), text.size());
        // In a list, the next address starts after a comma. What closes a quotation or a clause is not part of one.
        const std::string_view word = text.substr(0, end);
        if (const size_t next = word.find("://"); next != k_none) end = std::min(end, word.rfind(',', next));
        end = text.substr(0, end).find_last_not_of("')>,;:.") + 1;
        const std::string rest = public_address(scheme, text.substr(0, end));
        // One address may hold another, as a proxy's does.
        const size_t inner = std::min(rest.find("://"), rest.size());
        result += rest.substr(0, inner) + without_credentials(rest.substr(inner));
        text.remove_prefix(end);
    }
    return result.append(text);
}

std::string with_credentials_masked(std::string_view text, std::string_view mask) {
    std::string result;
    for (size_t start = 0; start < text.size();) {
        const size_t end = start + std::max<size_t>(1, length_while(text.substr(start), is_name_character));
        const Span found = is_name_character(text[start]) ? credential_at(text, {start, end}) : Span();
        const bool hides = found.first < found.last;
        result += text.substr(start, (hides ? found.first : end) - start);
        if (hides) result += mask;
        start = hides ? found.last : end;
    }
    return with_public_addresses(result);
}

}  // namespace fatwood
