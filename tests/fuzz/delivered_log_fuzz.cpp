#include "base/files.hpp"
#include "diagnose/delivered_logs.hpp"
#include "fuzz.hpp"

using namespace fatwood;

namespace {

// EMR's layout has the most files. Damage to one is a warning at most.
void read_as_delivered(std::string_view bytes) {
    const fs::path folder = "delivered";
    for (const char* name : {"stdout", "controller"}) {
        replace_file(folder / "j-1/node/i-1/bootstrap-actions/1" / name, bytes, Durability::survives_kill);
    }
    Reporter silent;
    for (const ScriptRun& run : read_delivered_logs(folder, silent)) encode(run);
}

}  // namespace

void fuzz_one(std::string_view bytes) {
    never_refused(read_as_delivered, bytes);
}
