#include "interop/package_names.hpp"

#include <re2/re2.h>

#include "source/conda/conda.hpp"
#include "source/pypi/pypi.hpp"

namespace fatwood {
namespace {

const RE2& named_requirement() {
    static const RE2 k_pattern(
        R"(([A-Za-z0-9][\w.-]*)\s*(?:\[[\w\s.,-]*\])?\s*)"
        R"((?:@\s*\S+\s*|\(?(?:\s*(?:[=!~<>]=|===|[<>])\s*[\w.*+!-]+\s*,?)+\s*\)?\s*)?(?:;.+)?)");
    return k_pattern;
}

}  // namespace

bool is_maven_coordinate(const std::string& typed) {
    static const RE2 k_coordinate(R"([\w.-]+:[\w.${}-]+:[^\s:/]+(?::[\w.${}-]+)?)");
    return RE2::FullMatch(typed, k_coordinate);
}

bool is_local_requirement(const std::string& typed) {
    static const RE2 k_local(R"([./].*|[^@;:<>=]*(?:/[^@:]*|\.(?:whl|tar\.gz|zip)(?:\[.*\])?(?:\s*;.*)?))");
    return RE2::FullMatch(typed, k_local);
}

bool is_named_requirement(const std::string& typed) {
    return !is_local_requirement(typed) && RE2::FullMatch(typed, named_requirement());
}

void add_once(Strings& items, const std::string& item) {
    constexpr size_t k_longest_list = 10'000;
    if (!contains(items, item)) items.push_back(item);
    if (items.size() > k_longest_list) throw Error("a list is past the limit of {} items", k_longest_list).as_usage();
}

std::string relative_entry(const fs::path& file, const fs::path& folder) {
    std::string path = fs::absolute(file).lexically_normal().lexically_relative(folder);
    if (path.ends_with('/')) path.pop_back();
    return path == "." || path == ".." || path.starts_with("../") ? path : "./" + path;
}

std::string package_name(Ecosystem ecosystem, const std::string& untrimmed) {
    const std::string typed(trim(untrimmed));
    if (ecosystem == Ecosystem::conda) return conda::name_in(typed);
    if (ecosystem == Ecosystem::apt) return to_lower(split_once(typed, '=').first);
    if (ecosystem == Ecosystem::maven) {
        Strings parts = split(typed, ':');
        if (parts.size() > 2) parts.erase(parts.begin() + 2);
        return join(parts, ":");
    }
    std::string name;
    return !is_local_requirement(typed) && RE2::FullMatch(typed, named_requirement(), &name) ? pypi::normal_name(name)
                                                                                             : typed;
}

}  // namespace fatwood
