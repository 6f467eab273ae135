#include "diagnose/explain/scanner.hpp"

#include <algorithm>

#include "diagnose/explain/evidence.hpp"
#include "wire/credentials.hpp"

namespace fatwood {
namespace {

constexpr int k_lines_before = 12;
constexpr size_t k_subjects_kept = 5;  // for each cause
constexpr size_t k_lost_tasks_kept = 512;
constexpr size_t k_longest_value = 200;

// Fills in the cause and the owner from the first row that knows the symbol.
void look_up(const std::vector<LookupRow>& rows, Sighting& sighting) {
    std::string symbol = value_or(sighting.values, "about", value_or(sighting.values, "subject"));
    std::ranges::replace(symbol, '/', '.');
    if (sighting.values.contains("subject")) sighting.values["subject"] = symbol;
    sighting.values.erase("about");
    for (const LookupRow& row : rows) {
        if (auto match = row.match.search(symbol)) {
            sighting.cause = row.cause;
            if (!row.owner.empty()) sighting.values["owner"] = row.owner;
            sighting.values.merge(match->groups);
            return;
        }
    }
}

// Already seen to be fatal, or past the number kept: a repeat need not be traced back to its record.
bool is_settled(const Sightings& sightings, const Sighting& sighting) {
    size_t alike = 0;
    for (const Sighting& other : sightings.seen) {
        if (other.cause != sighting.cause || other.tier != sighting.tier || other.tolerated) continue;
        if (other.values == sighting.values || ++alike == k_subjects_kept) return true;
    }
    return false;
}

}  // namespace

Scanner::Scanner(const Rules& rules, Sightings& sightings)
    : m_rules(rules), m_sightings(sightings), m_reader([this](std::string_view line, uint64_t number) {
          m_window.add(line, number);
          if (m_window.waiting() > Window::k_lines_after) examine_next();
      }) {}

void Scanner::finish() {
    m_reader.finish();
    while (m_window.waiting() > 0) examine_next();
}

void Scanner::examine_next() {
    std::string_view line = m_window.line(0);
    m_rules.cues.find(line, m_cued);
    if (!m_cued.empty() && m_cued.back() > m_rules.task_cue()) line = in_english(line);
    for (const size_t index : m_cued) {
        if (index == m_rules.task_cue()) m_sightings.tasks.note(line);
        if (index < m_rules.signs.size() && applies(m_rules.signs[index], line)) break;
    }
    m_window.advance();
}

std::string_view Scanner::in_english(std::string_view line) {
    const size_t first = m_rules.task_cue() + 1;
    m_translated = line;
    for (const size_t index : m_cued) {
        if (index < first) continue;
        const Translation& translation = m_rules.translations[index - first];
        translation.foreign.replace(m_translated, translation.english);
    }
    m_rules.cues.find(m_translated, m_cued);
    return m_translated;
}

// True where the sign has spoken for the line, so that no weaker one should.
bool Scanner::applies(const Sign& sign, std::string_view line) {
    if (!sign.given.empty() && !m_sightings.facts.contains(sign.given)) return false;
    std::string_view text = line;
    if (sign.lines > 1) {
        m_joined = line;
        for (int next = 1; next < static_cast<int>(sign.lines); ++next)
            m_joined.append("\n").append(m_window.line(next));
        text = m_joined;
    }
    auto match = sign.match.search(text);
    if (!match || match->start >= line.size() || !fits_context(sign, line)) return false;
    if (m_rules.quoted_code.found_in(line)) return true;
    if (sign.tier == Tier::fact) m_sightings.facts.insert(sign.fact);
    if (sign.tier <= Tier::harmless) return sign.tier == Tier::harmless;

    Sighting sighting{.cause = sign.cause, .tier = sign.tier, .values = std::move(match->groups)};
    if (!sign.subject.empty()) sighting.values.emplace("subject", sign.subject);
    if (sign.lookup != nullptr) look_up(*sign.lookup, sighting);
    if (sighting.cause == nullptr) return false;
    for (auto& [name, value] : sighting.values) value = with_public_addresses(value).substr(0, k_longest_value);
    sighting.tolerated = !is_settled(m_sightings, sighting) && is_tolerated(line, match->start);
    record(std::move(sighting), sign, match->start);
    return sign.tier != Tier::circumstance;
}

bool Scanner::fits_context(const Sign& sign, std::string_view line) const {
    if (sign.unless.found_in(line)) return false;
    if (sign.near.is_set() && !is_near(sign.near)) return false;
    if (sign.unless_near.is_set() && is_near(sign.unless_near)) return false;
    if (!sign.raised_in.is_set()) return true;
    const std::optional<int> frame = nearest_python_frame();
    return frame && sign.raised_in.found_in(m_window.line(*frame));
}

bool Scanner::is_near(const Pattern& pattern) const {
    for (int offset = -k_lines_before; offset <= Window::k_lines_after; ++offset) {
        if (pattern.found_in(m_window.line(offset))) return true;
    }
    return false;
}

std::optional<int> Scanner::nearest_python_frame() const {
    for (int offset = 0; offset >= -k_lines_before; --offset) {
        if (m_rules.python_frame.found_in(m_window.line(offset))) return offset;
    }
    return std::nullopt;
}

// The level that counts is that of the record: the line itself, or the one that its stack trace hangs from.
bool Scanner::is_tolerated(std::string_view line, size_t match_start) const {
    constexpr size_t k_level_may_overlap = 12;
    std::string_view record = line.substr(0, match_start + k_level_may_overlap);
    if (m_rules.aside.found_in(record)) return !m_rules.fatal.found_in(line);
    for (int offset = 0; m_rules.continuation.found_in(line);) record = line = m_window.line(--offset);
    return m_rules.tolerated.found_in(record) && !m_rules.fatal.found_in(line);
}

void Scanner::record(Sighting sighting, const Sign& sign, size_t match_start) {
    auto& seen = m_sightings.seen;
    const auto is_alike = [&](const Sighting& other) {
        return other.cause == sighting.cause && other.tier == sighting.tier && other.tolerated == sighting.tolerated;
    };
    auto known = std::ranges::find_if(
        seen, [&](const Sighting& other) { return is_alike(other) && other.values == sighting.values; });
    if (known == seen.end()) {
        if (static_cast<size_t>(std::ranges::count_if(seen, is_alike)) >= k_subjects_kept) return;
        sighting.line_number = m_window.number(0);
        sighting.evidence = evidence(sign, match_start);
        known = seen.insert(seen.end(), std::move(sighting));
    }
    // A Python task's error ends a traceback that starts on the "Lost task" line.
    for (int offset = 0; known->lost_tasks.size() < k_lost_tasks_kept; --offset) {
        const std::string_view line = m_window.line(offset);
        if (const auto place = place_of_lost_task(line)) known->lost_tasks.insert(*place);
        if (line.empty() || (offset < 0 && line[0] != ' ') || contains(line, "Lost task ")) break;
    }
}

// The line, and the frame that shows whose code it was.
Strings Scanner::evidence(const Sign& sign, size_t match_start) const {
    const auto quote = [&](int offset, size_t focus) {
        return quote_line(m_window.line(offset), m_window.number(offset), focus);
    };
    Strings lines{quote(0, match_start)};
    if (sign.tier >= Tier::headline) return lines;
    const std::string_view line = m_window.line(0);
    if (contains(line, "java.") || contains(line, "org.")) {
        if (contains(m_window.line(1), "at ") && contains(m_window.line(1), "(")) lines.push_back(quote(1, 0));
    } else if (const auto frame = nearest_python_frame(); frame && *frame < 0 && contains(line, "Error")) {
        lines.insert(lines.begin(), quote(*frame, 0));
    }
    return lines;
}

}  // namespace fatwood
