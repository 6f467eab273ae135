#include "repository/databricks_client.hpp"

#include "base/embedded.hpp"
#include "os/process.hpp"
#include "version.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr size_t k_longest_message = 2000;

fs::path find_python() {
    if (const auto found = find_program("python3", own_executable().parent_path())) return *found;
    if (const auto found = find_program("python3")) return *found;
    throw Error("cannot find python3, which databricks-sdk needs").with_code("command-not-found");
}

Error describe(const Json& failure, const fs::path& python, std::string_view purpose) {
    const Strings kinds = failure["kinds"].strings();
    const std::string message = with_public_addresses(failure["error"].text()).substr(0, k_longest_message);
    if (contains(kinds, "ImportError")) {
        return Error("`fatwood deploy databricks` needs a current databricks-sdk, which {} lacks", python)
            .with_code("python-module-missing")
            .with_detail(message)
            .with_hint(
                fmt::format("run `{} -m pip install --upgrade databricks-sdk`, or install fatwood with its extra "
                            "[databricks]",
                            shell_quote(python.native())));
    }
    Error error = Error("cannot {}", purpose).with_detail(message);
    if (contains(kinds, "Unauthenticated") || (contains(kinds, "ValueError") && contains(message, "auth"))) {
        error.with_hint("set DATABRICKS_HOST and DATABRICKS_TOKEN, or name a profile in DATABRICKS_CONFIG_PROFILE");
    } else if (contains(kinds, "PermissionDenied")) {
        error.with_hint("it takes CAN MANAGE on the cluster, and READ VOLUME and WRITE VOLUME on the volume");
    }
    return error;
}

}  // namespace

Json call_databricks(const fs::path& cache, Json request, std::string_view purpose,
                     const std::function<void(const std::string& path)>& on_uploaded) {
    const fs::path python = find_python();
    std::string pending, errors;
    Json answer;
    const auto hear = [&](const std::string& line) {
        // A sign-in through the browser prints too.
        if (!line.starts_with('{')) return;
        Json message = Json::parse(line, "databricks-sdk's answer");
        if (message["uploaded"].is_null()) {
            answer = std::move(message);
        } else {
            on_uploaded(message["uploaded"].text());
        }
    };
    const auto receive = [&](Stream stream, std::string_view data) {
        if (stream == Stream::errors) errors += data;
        if (stream == Stream::output) feed_lines(pending, data, hear);
    };
    const Outcome outcome = run({.arguments = {python, embedded_path(cache, "platforms/databricks_client.py")},
                                 .input = request.set("release", k_release).dump(),
                                 .on_output = receive});
    if (!answer["error"].is_null()) throw describe(answer, python, purpose);
    if (!outcome.ok() || answer.is_null()) throw Error("cannot {}", purpose).with_detail(last_lines(errors, 10));
    return answer;
}

}  // namespace fatwood
