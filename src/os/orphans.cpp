#include "os/orphans.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/files.hpp"
#include "base/text.hpp"

namespace fatwood {
namespace {

std::vector<pid_t> own_children() {
    std::vector<pid_t> children;
    for (const fs::path& folder : list_folder("/proc")) {
        const auto id = parse_integer(folder.filename().native());
        std::string status;
        if (!id || !std::getline(std::ifstream(folder / "stat"), status)) continue;
        // The state and the parent follow the name, which is in brackets and may hold anything.
        const Strings fields = split_words(status.substr(status.rfind(')') + 1));
        if (fields.size() > 1 && parse_integer(fields[1]) == getpid()) children.push_back(static_cast<pid_t>(*id));
    }
    return children;
}

}  // namespace

void adopt_orphans() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void end_orphans() {
    for (bool ended_any = true; ended_any;) {
        ended_any = false;
        for (const pid_t child : own_children()) {
            if (kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child) ended_any = true;
        }
    }
}

}  // namespace fatwood
