#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace fatwood {

// A spark-submit command line with the settings that lie under it. What we do not change stays as it was typed.
// What we change goes into a properties file, so that no value of ours or of the manifest's shows in a process list.
class SubmitLine {
public:
    SubmitLine() = default;
    // `arguments` beat `manifest_settings`, which beat --properties-file or else `conf_folder`'s spark-defaults.conf.
    // An empty `conf_folder` has none.
    SubmitLine(const Strings& arguments, const StringMap& manifest_settings, const fs::path& conf_folder);

    // The value that Spark would use, whether it came from a dedicated option, --conf or a file. Empty where unset.
    std::string get(const std::string& key) const;
    // Every setting, as `get` gives it.
    StringMap settings() const;
    void set(const std::string& key, const std::string& value);
    // Returns the value, and hides the setting from Spark.
    std::string take(const std::string& key);
    // Adds to the end of the user's own list.
    void append(const std::string& key, const std::string& item, char separator);

    // The value of an option that is no setting, such as --class.
    std::string option(const std::string& name) const;
    void set_option(const std::string& name, const std::string& value);
    // The application and its arguments; may be empty.
    const Strings& application() const { return m_application; }
    void set_application(Strings application) { m_application = std::move(application); }
    // True for --help, --version, --kill and --status, which start no job.
    bool starts_no_job() const;

    std::string properties() const;
    // The whole command line, to go with `properties()` saved in `properties_file`.
    Strings arguments(const fs::path& properties_file) const;

private:
    struct Option {
        std::string name, value;
        Strings typed;
    };

    void parse(const Strings& arguments);

    std::vector<Option> m_options;
    Strings m_application;
    StringMap m_properties;
};

// Every option of spark-submit, from Spark 3.3 on. SubmitLine passes on others too, as a vendor's Spark may have more.
Strings spark_submit_options();
// Whether the next word belongs to this option, as it is typed.
bool takes_next_word(const std::string& option);

// The command that runs one of Spark's programs with `line`, whose properties it saves in the private `folder`.
Strings spark_submit_command(const SubmitLine& line, const fs::path& program, const fs::path& folder);

// For a command that takes spark-submit's options but runs no job of the user's. `hint` says which options it wants.
void refuse_application(const Strings& options, const std::string& hint);

}  // namespace fatwood
