#include "job/kernel/live_session.hpp"

#include "base/embedded.hpp"
#include "base/files.hpp"
#include "base/url.hpp"
#include "wire/attachment.hpp"

namespace fatwood {
namespace {

NodeAnswer answer_in(const std::string& line) {
    Strings fields = split(line, '\t');
    fields.resize(4);
    return {fields[0], fields[1], fields[3],
            value_or({{"busy", k_busy}, {"dropped", k_dropped}}, fields[2], fields[2])};
}

std::optional<Environment> environment_at(const std::string& description) {
    return description.empty() ? std::nullopt : std::optional(read_environment(description));
}

}  // namespace

LiveSession::LiveSession(Workspace& workspace, const Kernel& kernel)
    : m_kernel(kernel),
      m_jar(embedded_path(workspace.cache(), "fatwood-plugin.jar")),
      m_settings(kernel.facts["settings"].string_map()) {
    for (const fs::path address : kernel.facts["shipped"].strings()) m_shipped.insert(address.filename());
    if (!setting("spark.fatwood.environment").empty()) m_shipped.insert(m_jar.filename());
}

bool LiveSession::is_local() const {
    return m_kernel.facts["is_local"].boolean();
}

Workers LiveSession::workers() const {
    const Json& facts = m_kernel.facts["workers"];
    return {facts["python"].text(), facts["variables"].string_map(), facts["secrets_address"].text()};
}

std::optional<Environment> LiveSession::first_environment() const {
    return environment_at(setting("spark.fatwood.environment"));
}

std::optional<Environment> LiveSession::environment() const {
    const std::string& attached = m_kernel.facts["attached"].text();
    return attached.empty() ? first_environment() : environment_at(attached);
}

// Spark cannot take a file back, and an executor that could not fetch one would fail every task. A session may outlive
// the kernel and the cache, so it serves a copy in its own folder, where addFile would put one anyway.
std::string LiveSession::hand_over(const std::string& name, const fs::path& file) const {
    const fs::path copy = fs::path(m_kernel.facts["files_folder"].text()) / name;
    fs::remove(copy);
    fs::copy_file(file, copy);
    return file_url(copy);
}

void LiveSession::ship(const std::map<std::string, fs::path>& files) {
    Strings urls;
    for (const auto& [name, file] : files) {
        if (m_shipped.insert(name).second) urls.push_back(hand_over(name, file));
    }
    m_kernel.call("add_files", Json::object({{"urls", urls}}));
}

Json LiveSession::arguments_for(const NodeOrder& order) {
    if (m_shipped.insert(m_jar.filename()).second)
        m_kernel.call("add_jar", Json::object({{"url", hand_over(m_jar.filename(), m_jar)}}));
    return Json::object({{"jar", m_jar.native()}, {"order", order.text()}});
}

NodeAnswer LiveSession::ask_driver(const NodeOrder& order) {
    return answer_in(m_kernel.call("ask_driver", arguments_for(order)).text());
}

std::vector<NodeAnswer> LiveSession::ask_executors(const NodeOrder& order, const std::string& secrets_address,
                                                   std::chrono::seconds patience) {
    const Json lines = m_kernel.call(
        "ask_executors", arguments_for(order).set("secrets_address", secrets_address).set("seconds", patience.count()));
    std::vector<NodeAnswer> answers;
    std::ranges::transform(lines.strings(), std::back_inserter(answers), answer_in);
    std::ranges::sort(answers, {}, [](const NodeAnswer& node) { return parse_integer(node.executor).value_or(0); });
    return answers;
}

std::string LiveSession::open_attachment(const StringMap& secrets) {
    const Json arguments = Json::object({{"jar", m_jar.native()}, {"secrets", encode_secrets(secrets)}});
    return m_kernel.call("open_attachment", arguments).text();
}

void LiveSession::switch_workers(const Workers& workers, const Environment& environment,
                                 const std::string& attachment) {
    const fs::path description =
        fs::path(m_kernel.facts["files_folder"].text()) / fmt::format("fatwood-{}.json", environment.id().hex());
    write_file(description, encode(environment), 0600);
    Json late = Json::object();
    if (!attachment.empty()) late = arguments_for({"attach-late", workers.to_json()}).set("attachment", attachment);
    m_kernel.call("switch_workers", workers.to_json()
                                        .set("secrets_address", workers.secrets_address)
                                        .set("description", description.native())
                                        .set("late", late));
}

}  // namespace fatwood
