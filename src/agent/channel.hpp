#pragma once

#include <mutex>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/reporter.hpp"
#include "layer/reader.hpp"

namespace fatwood {

// fatwood-node's line to the Spark plugin that started it, and through that to the driver.
//
// We write lines to standard output. "ask WORD..." is answered on standard input by a big-endian 32-bit length and
// that many bytes; a negative length marks an error's text. Other lines are not answered: "event JSON" goes to the
// submitter, "note TEXT" to the log of a driver that has none reading along, and "jar PATH", "ready" and "failed TEXT"
// are for the plugin.
class Channel : public LayerSource, public Reporter {
public:
    Channel();

    std::string ask(const std::string& question);
    void tell(const std::string& line);
    void note(std::string_view text) { tell("note " + on_one_line(text)); }
    // With tabs for its line ends.
    static std::string on_one_line(std::string_view text);
    // Adds the kind to `details`; the plugin adds the node.
    void send_event(std::string_view kind, Json details);

    void read(const Digest& id, uint64_t offset, std::span<char> buffer) override;
    void replace(const Digest& id) override;

    void warning(const std::string& message) override;
    void progress(const std::string& task, uint64_t done, uint64_t total, Unit unit) override;

    // Returns when the plugin closes the line, or its JVM dies.
    void wait_for_hang_up() const;

private:
    size_t ask_for_length(const std::string& question);
    void receive(std::span<char> buffer);

    File m_input, m_output;
    std::mutex m_asking, m_writing;
    std::atomic<uint64_t> m_percent_reported = 0;
};

}  // namespace fatwood
