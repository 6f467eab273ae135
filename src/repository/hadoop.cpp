#include "repository/hadoop.hpp"

#include "base/embedded.hpp"
#include "base/url.hpp"
#include "os/process.hpp"
#include "spark/topology.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_marker = "fatwood-storage: ";

Command tool_command(const HadoopClient& client, const fs::path& cache, const fs::path& orders) {
    SubmitLine line = client.line;
    // These are meant for another machine.
    if (topology_of(line, client.variables).mode == DeployMode::cluster) line.take("spark.driver.extraJavaOptions");
    for (const char* key : {"spark.files", "spark.archives", "spark.submit.pyFiles"}) line.take(key);
    line.set_option("--master", "local");
    line.set_option("--deploy-mode", "client");
    line.set_option("--class", "fatwood.StorageTool");
    line.set_application({file_url(embedded_path(cache, "fatwood-plugin.jar")), orders});
    return {.arguments = spark_submit_command(line, client.spark.home / "bin/spark-submit", orders.parent_path()),
            .variables = client.variables};
}

std::string hint_for(const std::string& address, const std::string& cause, const SparkInstallation& spark) {
    const bool lacks_connector = contains(cause, "ClassNotFoundException") || contains(cause, "NoClassDefFoundError") ||
                                 contains(cause, "UnsupportedFileSystemException");
    if (!lacks_connector) return "-v shows all that Hadoop said";
    const std::string scheme = split_once(address, ':').first;
    if (scheme == "s3") return "outside EMR, write s3a: for s3:";
    const std::string module = scheme == "s3a" ? "aws" : scheme.starts_with("abfs") ? "azure" : "";
    const std::string how = module.empty() || spark.hadoop.empty()
                                ? "--jars"
                                : fmt::format("--packages org.apache.hadoop:hadoop-{}:{}", module, spark.hadoop);
    return fmt::format("this Spark lacks the connector for {}: addresses; install it, or add {}", scheme, how);
}

}  // namespace

Transfer HadoopRepository::put(const Batches& batches) {
    std::vector<Order> orders{{"create"}};
    for (const std::vector<NamedFile>& batch : batches) {
        for (const NamedFile& file : batch) orders.push_back({file.is_private ? "put-private" : "put", file});
        orders.push_back({"wait"});
    }
    return obey(orders, "write to", "Uploading");
}

Transfer HadoopRepository::get(const std::vector<NamedFile>& files) {
    std::vector<Order> orders;
    std::ranges::transform(files, std::back_inserter(orders), [](const NamedFile& file) { return Order{"get", file}; });
    orders.push_back({"wait"});
    return obey(orders, "read from", "Downloading");
}

void HadoopRepository::take(const std::string& name, const fs::path& target) {
    obey({{"take", {name, target}}, {"wait"}}, "read from", "Downloading");
}

Transfer HadoopRepository::obey(const std::vector<Order>& orders, const std::string& action, const std::string& task) {
    const TempDir folder(m_cache / "tmp");
    Strings fields{m_address};
    for (const Order& order : orders) fields.insert(fields.end(), {order.verb, order.file.name, order.file.source});
    write_file(folder.path() / "orders", join(fields, std::string_view("\0", 1)));
    const auto total = std::ranges::count_if(orders, [](const Order& order) { return !order.file.name.empty(); });

    Transfer transfer;
    uint64_t done = 0;
    std::string cause, others;
    const auto hear = [&](const std::string& line) {
        const auto [word, text] = split_once(line.starts_with(k_marker) ? line.substr(k_marker.size()) : "", ' ');
        m_reporter.verbose(with_credentials_masked(line, "***"));
        if (word.empty() && !line.starts_with('\t')) others = last_lines(others + "\n" + line, 8);
        if (word == "root") transfer.root = storage_address(text);
        if (word == "failed") cause = text;
        if (word == "copied") transfer.copied.push_back(text);
        if (word == "copied" || word == "skipped")
            m_reporter.progress(task, ++done, static_cast<uint64_t>(total), Unit::items);
    };
    std::map<Stream, std::string> pending;
    Command command = tool_command(m_client, m_cache, folder.path() / "orders");
    command.on_output = [&](Stream stream, std::string_view data) { feed_lines(pending[stream], data, hear); };
    if (run(command).ok() && !transfer.root.empty()) return transfer;
    if (cause.empty()) cause = others;
    throw Error("cannot {} {}", action, transfer.root.empty() ? m_address : transfer.root)
        .with_detail(with_credentials_masked(cause, "***"))
        .with_hint(hint_for(m_address, cause, m_client.spark));
}

std::unique_ptr<Repository> open_hadoop_storage(const std::string& address, const Access& access) {
    return std::make_unique<HadoopRepository>(address, access);
}

}  // namespace fatwood
