#include "source/maven/failures.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "source/addresses.hpp"
#include "source/maven/helper.hpp"

namespace fatwood::maven {
namespace {

constexpr size_t k_most_failures_shown = 8;

struct Trouble {
    std::string_view name, wording, hint;
};

// Those that leave open whether the file exists come first; the first that occurs gives the hint.
constexpr std::array k_inconclusive{
    Trouble{"tls", "TLS failure",
            "if the certificate is your organisation's, add its authority to Java's trust store, or name a store in "
            "MAVEN_OPTS=-Djavax.net.ssl.trustStore=FILE"},
    Trouble{"proxy", "proxy failure", "check <proxies> in ~/.m2/settings.xml: the host, port, login and nonProxyHosts"},
    Trouble{
        "denied", "access denied",
        "give the login in a <server> of ~/.m2/settings.xml, and name the repository ID::URL with that server's id"},
    Trouble{"unreachable", "cannot connect",
            "check the address; a mirror or proxy for this network goes in ~/.m2/settings.xml"},
    Trouble{"failed", "failed", "try again; if it lasts, check the repository"},
    Trouble{"offline", "not asked", "run once with the network, and without --offline or <offline> in settings.xml"},
};

struct Answer {
    std::string outcome, detail;
};

std::string worded(const Answer& answer) {
    if (answer.outcome == "absent") return fmt::format("not found ({})", answer.detail);
    const auto* known = std::ranges::find(k_inconclusive, answer.outcome, &Trouble::name);
    return known == k_inconclusive.end() ? answer.detail : fmt::format("{}: {}", known->wording, answer.detail);
}

std::string label_of(const Json& repository) {
    const std::string& proxy = repository["proxy"].text();
    return fmt::format("{} ({}{})", repository["id"].text(), public_text(repository["url"].text()),
                       proxy.empty() ? "" : ", through the proxy " + proxy);
}

Answer answer_of(const Json& reply, const Json& repository, const std::string& path) {
    for (const Json& answer : reply["answers"].items()) {
        if (answer["repository"].text() == repository["id"].text() && answer["path"].text() == path) {
            return {answer["outcome"].text(), answer["detail"].text()};
        }
    }
    if (repository["blocked"].boolean()) return {"blocked", "blocked by a mirror in settings.xml"};
    if (reply["offline"].boolean()) return {"offline", "offline, and the file is not in the cache"};
    if (path.ends_with("maven-metadata.xml")) return {"listed", "lists no version in that range"};
    return {"skipped", contains(path, "SNAPSHOT") ? "not asked: it has no snapshots" : "not asked: it has no releases"};
}

// From the typed package down to the node's parent.
std::vector<const Json*> ancestors_of(const Json& reply, const Json& node) {
    std::vector<const Json*> chain;
    for (int64_t index = node["parent"].integer(); index >= 0; index = (*chain.front())["parent"].integer()) {
        chain.insert(chain.begin(), &reply["nodes"].items().at(static_cast<size_t>(index)));
    }
    return chain;
}

std::string headline(const Json& node) {
    const Coordinate package = coordinate_of(node);
    const std::string& path = node["failure"]["path"].text();
    if (path.empty()) return fmt::format("cannot use the POM of {}", package.text());
    if (path.ends_with("maven-metadata.xml")) return fmt::format("cannot choose a version of {}", package.text());
    return fmt::format("cannot fetch {} for {} ({})", fs::path(path).filename(), package.text(),
                       package.classifier.empty() ? "no classifier" : "classifier " + package.classifier);
}

// Adds the node's evidence to the error, and each repository's outcome to `outcomes`.
void describe(const Json& reply, const Json& node, Error& error, std::set<std::string>& outcomes) {
    Strings chain;
    for (const Json* ancestor : ancestors_of(reply, node)) chain.push_back(coordinate_of(*ancestor).text());
    if (!chain.empty()) error.with_detail("wanted by " + join(chain, " -> "));
    const std::string& path = node["failure"]["path"].text();
    if (path.empty()) {
        error.with_detail(public_text(node["failure"]["message"].text()));
        return;
    }
    error.with_detail("file: " + path);
    for (const Json& repository : reply["repositories"].items()) {
        const Answer answer = answer_of(reply, repository, path);
        outcomes.insert(answer.outcome);
        error.with_detail(fmt::format("{}: {}", label_of(repository), public_text(worded(answer))));
    }
}

std::string hint_for_absent(const Json& reply, const Json& node) {
    const Coordinate package = coordinate_of(node);
    const std::vector<const Json*> ancestors = ancestors_of(reply, node);
    Strings hints;
    if (node["failure"]["path"].text().ends_with(".jar") && package.classifier.empty()) {
        hints.push_back(fmt::format("the jar may exist only under a classifier: {}:CLASSIFIER", package.text()));
    } else {
        hints.emplace_back("check the name and version, or add the repository that has it to `repositories`");
    }
    for (const Json* ancestor : ancestors) {
        for (const std::string& url : (*ancestor)["declaredRepositories"].strings()) {
            hints.push_back(fmt::format("{} names the repository {}; add it if you trust it",
                                        coordinate_of(*ancestor).name(), public_text(url)));
        }
    }
    if (!ancestors.empty()) {
        hints.push_back(
            fmt::format(R"(if the job can do without it: exclude = ["{}:{}"])", package.group, package.artifact));
    }
    return join(hints, "\n");
}

}  // namespace

void throw_if_failed(const Json& reply) {
    if (!reply["error"].text().empty()) throw Error("{}", public_text(reply["error"].text()));
    if (!reply["versionless"].text().empty()) {
        throw Error("{} has no version, and no BOM among the packages gives it one", reply["versionless"].text())
            .with_hint("write group:artifact:version")
            .as_usage();
    }
    std::vector<const Json*> failed;
    for (const Json& node : reply["nodes"].items()) {
        if (!node["failure"].is_null()) failed.push_back(&node);
    }
    if (failed.empty()) return;

    Error error("{}", headline(*failed.front()));
    std::set<std::string> outcomes;
    for (const Json* node : std::span(failed).first(std::min(failed.size(), k_most_failures_shown))) {
        if (node != failed.front()) error.with_detail("also " + headline(*node));
        describe(reply, *node, error, outcomes);
    }
    if (failed.size() > k_most_failures_shown) {
        error.with_detail(fmt::format("and {} more", failed.size() - k_most_failures_shown));
    }
    error.with_code("artifact-unresolved").with_hint(hint_for_absent(reply, *failed.front()));
    if (outcomes.contains("corrupt")) {
        error.with_hint(
            "a login page, a proxy or a damaged upload has taken the file's place; open its address to see");
    }
    for (const Trouble& outcome : k_inconclusive) {
        if (outcomes.contains(std::string(outcome.name))) {
            throw error.with_code("repository-unreachable").with_hint(std::string(outcome.hint));
        }
    }
    throw error;
}

Strings repository_warnings(const Json& reply) {
    Strings warnings;
    for (const Json& repository : reply["repositories"].items()) {
        for (const Json& answer : reply["answers"].items()) {
            if (answer["repository"].text() != repository["id"].text() || answer["outcome"].text() == "absent")
                continue;
            warnings.push_back(
                public_text(fmt::format("went on without {} from {}: {}", answer["path"].text(), label_of(repository),
                                        worded({answer["outcome"].text(), answer["detail"].text()}))));
            break;
        }
    }
    return warnings;
}

}  // namespace fatwood::maven
