#include "agent/driver_python.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.hpp"
#include "os/process.hpp"
#include "setup/launcher.hpp"

namespace fatwood {
namespace {

File connect_to_jvm() {
    const auto port = parse_integer(variable("PYSPARK_GATEWAY_PORT"));
    if (!port) throw Error("{} is run by Spark, as a driver's Python", k_driver_python).as_usage();
    const uint16_t network_port = htons(static_cast<uint16_t>(*port));
    const sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = network_port, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = network_port, .sin6_addr = in6addr_loopback};
    const bool is_ipv6 = to_lower(variable("SPARK_PREFER_IPV6")) == "true";
    const auto* address = is_ipv6 ? reinterpret_cast<const sockaddr*>(&ipv6) : reinterpret_cast<const sockaddr*>(&ipv4);
    File line(socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "the line to Spark");
    if (connect(line.descriptor(), address, is_ipv6 ? sizeof ipv6 : sizeof ipv4) != 0)
        throw system_error("open", line.name());
    return line;
}

// An answer is one line: "!y", a letter for its type, and the value.
std::string call(const File& line, const std::string& command) {
    line.write(command);
    std::string answer;
    for (char letter = 0; line.read_some({&letter, 1}) == 1 && letter != '\n';) answer += letter;
    if (!answer.starts_with("!y") || answer.size() < 3) throw Error("Spark's JVM could not run fatwood's plugin");
    return answer.substr(3);
}

}  // namespace

void start_driver_python(Strings arguments) {
    const File line = connect_to_jvm();
    call(line, fmt::format("A\n{}\n", variable("PYSPARK_GATEWAY_SECRET")));
    const fs::path folder = call(line, "c\nz:fatwood.DriverSetUp\nlauncherFolder\ne\n");
    // The JVM has said why.
    if (folder.empty()) _exit(1);
    arguments[0] = folder / "python";
    launch(std::move(arguments));
}

}  // namespace fatwood
