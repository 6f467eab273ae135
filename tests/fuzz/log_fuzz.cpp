// Explainer's parts stand in for it, since it would read and compile the rules anew for each input.
#include "diagnose/explain/scanner.hpp"
#include "diagnose/explain/verdict.hpp"
#include "fuzz.hpp"

using namespace fatwood;

namespace {

std::string explained(std::string_view log, size_t piece_size) {
    static const Rules k_rules;
    static const JobBackground k_job{
        .lock = Lock{.packages = {{.ecosystem = Ecosystem::pypi, .name = "numpy"},
                                  {.ecosystem = Ecosystem::maven, .name = "org.apache.spark:spark-avro_2.12"},
                                  {.ecosystem = Ecosystem::apt, .name = "libgl1"}}}};
    Sightings sightings;
    Scanner scanner(k_rules, sightings);
    for (size_t at = 0; at < log.size(); at += piece_size) scanner.feed(log.substr(at, piece_size));
    scanner.finish();
    const Explanation explanation = judge(k_rules, sightings, k_job);
    return to_json(explanation.findings).dump() + explanation.statement;
}

// Any bytes are a log, and how a pipe cut them up makes no difference.
void explain(std::string_view log) {
    require(explained(log, log.size()) == explained(log, 1 + log.size() % 61));
}

}  // namespace

void fuzz_one(std::string_view bytes) {
    never_refused(explain, bytes);
}
