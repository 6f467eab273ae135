#pragma once

#include "base/text.hpp"

namespace fatwood {

inline constexpr size_t k_output_kept_at_each_end = 64 << 10;

// A script's output in bounded memory: its head and its tail, with the secrets masked even where a cut falls in one.
class ScriptOutput {
public:
    explicit ScriptOutput(const StringMap& secrets, size_t kept = k_output_kept_at_each_end);

    void append(std::string_view data);
    std::string text() const;
    // Leaves out an unfinished last line, which could end in half a secret.
    std::string whole_lines() const;

private:
    std::string masked(std::string_view text, size_t from, size_t to) const;
    std::string shown_up_to(size_t end) const;

    Strings m_hidden;
    size_t m_kept;
    size_t m_margin = 0;  // held beyond each cut, to recognise a secret that crosses it
    std::string m_head, m_tail;
    uint64_t m_size = 0;
};

}  // namespace fatwood
