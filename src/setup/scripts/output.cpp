#include "setup/scripts/output.hpp"

#include <fmt/format.h>

namespace fatwood {
namespace {

// A key file is often printed a line at a time, and `set -x` breaks a value at its quotes. Shorter pieces, such as a
// lone brace, give nothing away.
Strings pieces_of(std::string_view secret) {
    constexpr size_t k_shortest_piece = 6;
    Strings pieces;
    for (const std::string& line : split_lines(replace_all(secret, "'", "\n"))) {
        if (trim(line).size() >= k_shortest_piece && trim(line) != secret) pieces.emplace_back(trim(line));
    }
    return pieces;
}

}  // namespace

ScriptOutput::ScriptOutput(const StringMap& secrets, size_t kept) : m_kept(kept) {
    for (const auto& [name, value] : secrets) {
        if (value.empty()) continue;
        m_hidden.push_back(value);
        for (std::string& piece : pieces_of(value)) m_hidden.push_back(std::move(piece));
        m_margin = std::max(m_margin, value.size());
    }
}

void ScriptOutput::append(std::string_view data) {
    const size_t held = m_kept + m_margin;
    m_size += data.size();
    const size_t for_head = std::min(data.size(), held - m_head.size());
    m_head += data.substr(0, for_head);
    m_tail += data.substr(for_head);
    if (m_tail.size() > 2 * held) m_tail.erase(0, m_tail.size() - held);
}

std::string ScriptOutput::masked(std::string_view text, size_t from, size_t to) const {
    std::vector<bool> is_hidden(text.size());
    for (const std::string& hidden : m_hidden) {
        size_t covered = 0;
        for (size_t at = text.find(hidden); at != std::string_view::npos; at = text.find(hidden, at + 1)) {
            for (covered = std::max(covered, at); covered < at + hidden.size(); ++covered) is_hidden[covered] = true;
        }
    }
    std::string shown;
    for (size_t i = from; i < to; ++i) {
        if (!is_hidden[i]) shown += text[i];
        if (is_hidden[i] && (i == from || !is_hidden[i - 1])) shown += "***";
    }
    return shown;
}

std::string ScriptOutput::shown_up_to(size_t end) const {
    const std::string held = m_head + m_tail;
    if (m_size <= 2 * m_kept) return masked(held, 0, end);
    return fmt::format("{}\n[... {} left out ...]\n{}", masked(held, 0, std::min(end, m_kept)),
                       human_bytes(m_size - 2 * m_kept), masked(held, held.size() - m_kept, end));
}

std::string ScriptOutput::text() const {
    return shown_up_to(m_head.size() + m_tail.size());
}

std::string ScriptOutput::whole_lines() const {
    return shown_up_to((m_head + m_tail).rfind('\n') + 1);
}

}  // namespace fatwood
