#include "platform/hadoop_storage.hpp"

#include "base/embedded.hpp"
#include "base/process.hpp"
#include "base/url.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_marker = "fatwood-storage: ";

Command tool_command(const HadoopClient& client, const fs::path& orders) {
    SubmitLine line = client.line;
    // These are meant for another machine.
    if (line.get("spark.submit.deployMode") == "cluster") line.take("spark.driver.extraJavaOptions");
    for (const char* key : {"spark.files", "spark.archives", "spark.submit.pyFiles"}) line.take(key);
    line.set_option("--master", "local");
    line.set_option("--deploy-mode", "client");
    line.set_option("--class", "fatwood.StorageTool");
    line.set_application({file_url(embedded_path(client.cache, "fatwood-plugin.jar")), orders});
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

Transfer HadoopStorage::put(const std::vector<std::vector<BundleFile>>& batches) {
    std::vector<Order> orders{{"create"}};
    for (const std::vector<BundleFile>& batch : batches) {
        for (const BundleFile& file : batch) orders.push_back({file.is_private ? "put-private" : "put", file});
        orders.push_back({"wait"});
    }
    return obey(orders, "write to", "Uploading");
}

Transfer HadoopStorage::get(const std::vector<BundleFile>& files) {
    std::vector<Order> orders;
    std::ranges::transform(files, std::back_inserter(orders),
                           [](const BundleFile& file) { return Order{"get", file}; });
    orders.push_back({"wait"});
    return obey(orders, "read from", "Downloading");
}

void HadoopStorage::take(const std::string& name, const fs::path& target) {
    obey({{"take", {name, target}}, {"wait"}}, "read from", "Downloading");
}

Transfer HadoopStorage::obey(const std::vector<Order>& orders, const std::string& action, const std::string& task) {
    const TempDir folder(m_client.cache / "tmp");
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
    Command command = tool_command(m_client, folder.path() / "orders");
    command.on_output = [&](Stream stream, std::string_view data) {
        std::string& text = pending[stream] += data;
        const size_t whole = text.rfind('\n') + 1;
        std::ranges::for_each(split_lines(text.substr(0, whole)), hear);
        text.erase(0, whole);
    };
    if (run(command).ok() && !transfer.root.empty()) return transfer;
    if (cause.empty()) cause = others;
    throw Error("cannot {} {}", action, transfer.root.empty() ? m_address : transfer.root)
        .with_detail(with_credentials_masked(cause, "***"))
        .with_hint(hint_for(m_address, cause, m_client.spark));
}

}  // namespace fatwood
