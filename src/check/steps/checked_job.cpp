#include "check/steps/checked_job.hpp"

#include "base/url.hpp"
#include "binary/jar.hpp"

namespace fatwood {
namespace {

// A pattern, or a jar in shared storage or on the nodes, is left to Spark.
void add_jar(CheckedJob& job, std::string_view typed) {
    const std::string address = without_file_scheme(typed);
    std::error_code not_a_path;
    if (fs::is_regular_file(address, not_a_path)) {
        job.jars.push_back(fs::absolute(address));
    } else if (!address.empty()) {
        job.has_unseen_jars = true;
    }
}

std::string main_class_in(const fs::path& jar) {
    try {
        return Jar::open(jar, 0)->manifest_value("Main-Class");
    } catch (const Error&) {
        return "";  // the check reports the damage
    }
}

}  // namespace

CheckedJob checked_job_of(const SubmitLine& line) {
    CheckedJob job{.settings = line.settings(), .main_class = line.option("--class")};
    if (!line.application().empty() && line.application().front().ends_with(".jar")) {
        add_jar(job, line.application().front());
        if (job.main_class.empty() && !job.jars.empty()) job.main_class = main_class_in(job.jars.front());
    }
    for (const std::string& address : split(line.get("spark.jars"), ',')) add_jar(job, trim(address));
    // These are accounted for: the jars just now, and the packages in the lock.
    job.settings["spark.jars"] = job.settings["spark.jars.packages"] = "";
    return job;
}

}  // namespace fatwood
