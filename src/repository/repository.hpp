#pragma once

#include "base/files.hpp"
#include "base/reporter.hpp"
#include "spark/installation.hpp"
#include "spark/submit_line.hpp"

namespace fatwood {

struct NamedFile {
    std::string name;  // relative to the repository's root; it never names two contents, so one that is there can stay
    fs::path source;
    bool is_private = false;  // its copies are for their owner alone
};
using Batches = std::vector<std::vector<NamedFile>>;

struct Transfer {
    std::string root;  // the repository's address in full, which then means the same on every machine
    Strings copied;    // by name
};

// A place that takes named files. Nothing in it is ever changed.
class Destination {
public:
    virtual ~Destination() = default;
    // Copies the files that it lacks. Each appears whole or not at all, and only after those of the earlier batches.
    virtual Transfer put(const Batches& batches) = 0;
};

// One that gives them back too, and so can stand behind an address.
class Repository : public Destination {
public:
    // Copies the files that it has to their `source`, whose folder must exist.
    virtual Transfer get(const std::vector<NamedFile>& files) = 0;
};

// What runs Hadoop's client: spark-submit, with the settings, connectors and credentials that a job would have.
struct HadoopClient {
    SparkInstallation spark;
    StringMap variables;
    SubmitLine line;
};

// What a repository may need of this machine.
struct Access {
    fs::path cache;
    Reporter& reporter;
    std::function<HadoopClient()> hadoop;  // may have to fetch Spark
};

// A Hadoop URI with no slash at its end or, for a folder or a file: URL, an absolute path. Bad usage throws.
std::string storage_address(const std::string& typed);
inline bool is_folder_address(std::string_view address) {
    return address.starts_with('/');
}

// Takes what `storage_address` gave.
std::unique_ptr<Repository> open_repository(const std::string& address, const Access& access);

}  // namespace fatwood
