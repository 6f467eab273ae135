// Format: k_header, a count, and a section for each source. Numbers are LEB128; a run is a length and that many bytes.
//   section: run(name) run(strings, each a run) run(classes)
//   class:   name run(java access super count interface... count member... count member...)
//   member:  access name descriptor
// Names and descriptors are positions in the section's strings.

#include "binary/class_index.hpp"

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/error.hpp"
#include "binary/byte_cursor.hpp"
#include "os/parallel.hpp"

namespace fatwood {
namespace {

constexpr std::string_view k_header = "fatwood-classes 1\n";

void put_number(std::string& out, uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        out += static_cast<char>(value | 0x80U);
    }
    out += static_cast<char>(value);
}

void put_run(std::string& out, std::string_view bytes) {
    put_number(out, bytes.size());
    out += bytes;
}

uint64_t take_number(ByteCursor& cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint64_t byte = cursor.byte();
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    throw Error("it holds a number that is too long");
}

std::string_view take_run(ByteCursor& cursor) {
    return cursor.take(take_number(cursor));
}

class SectionWriter {
public:
    void add(const ClassFile& file) {
        std::string record;
        put_number(record, static_cast<uint64_t>(file.java));
        put_number(record, file.access.bits);
        put_string(record, file.super_name);
        put_number(record, file.interfaces.size());
        for (const std::string_view name : file.interfaces) {
            put_string(record, name);
        }
        put_members(record, file.fields);
        put_members(record, file.methods);
        put_string(m_classes, file.name);
        put_run(m_classes, record);
    }

    std::string finish(std::string_view source_name) const {
        std::string section;
        put_run(section, source_name);
        put_run(section, m_strings);
        put_run(section, m_classes);
        return section;
    }

private:
    void put_string(std::string& out, std::string_view text) {
        auto found = m_positions.find(text);
        if (found == m_positions.end()) {
            found = m_positions.emplace(m_keys.emplace_back(text), m_positions.size()).first;
            put_run(m_strings, text);
        }
        put_number(out, found->second);
    }

    void put_members(std::string& out, const std::vector<Member>& members) {
        std::string kept;
        size_t count = 0;
        for (const Member& member : members) {
            if (!member.access.is_private() && !is_lambda_body(member.name)) {
                put_number(kept, member.access.bits);
                put_string(kept, member.name);
                put_string(kept, member.descriptor);
                ++count;
            }
        }
        put_number(out, count);
        out += kept;
    }

    std::deque<std::string> m_keys;
    std::unordered_map<std::string_view, size_t> m_positions;
    std::string m_strings;
    std::string m_classes;
};

std::string write_section(const ClassSource& source) {
    SectionWriter writer;
    std::unordered_set<std::string_view> seen;
    const auto& names = source.class_names();
    for (size_t position = 0; position < names.size(); ++position) {
        if (!seen.insert(names[position]).second) {
            continue;
        }
        try {
            if (const ClassFile file = source.read_class(position); file.name == names[position]) {
                writer.add(file);
            }
        } catch (const Error&) {
            continue;  // The JVM could not load it either.
        }
    }
    return writer.finish(source.name());
}

class IndexSection : public ClassSource {
public:
    IndexSection(ByteCursor& cursor, std::shared_ptr<const std::string> index)
        : ClassSource(std::string(take_run(cursor))), m_index(std::move(index)) {
        for (ByteCursor strings(take_run(cursor)); strings.remaining() > 0;) {
            m_strings.push_back(take_run(strings));
        }
        for (ByteCursor classes(take_run(cursor)); classes.remaining() > 0;) {
            m_class_names.push_back(take_string(classes));
            m_records.push_back(take_run(classes));
        }
    }

    const std::vector<std::string_view>& class_names() const override { return m_class_names; }

    ClassFile read_class(size_t position) const override {
        ByteCursor cursor(m_records.at(position));
        ClassFile file;
        file.name = m_class_names[position];
        file.java = static_cast<uint16_t>(take_number(cursor));
        file.access = {static_cast<uint16_t>(take_number(cursor))};
        file.super_name = take_string(cursor);
        for (uint64_t left = take_number(cursor); left > 0; --left) {
            file.interfaces.push_back(take_string(cursor));
        }
        file.fields = take_members(cursor);
        file.methods = take_members(cursor);
        return file;
    }

private:
    std::string_view take_string(ByteCursor& cursor) const {
        const uint64_t position = take_number(cursor);
        if (position >= m_strings.size()) {
            throw Error("it refers to a name that it does not hold");
        }
        return m_strings[position];
    }

    std::vector<Member> take_members(ByteCursor& cursor) const {
        std::vector<Member> members;
        for (uint64_t left = take_number(cursor); left > 0; --left) {
            Member& member = members.emplace_back();
            member.access = {static_cast<uint16_t>(take_number(cursor))};
            member.name = take_string(cursor);
            member.descriptor = take_string(cursor);
        }
        return members;
    }

    std::shared_ptr<const std::string> m_index;
    std::vector<std::string_view> m_strings;
    std::vector<std::string_view> m_class_names;
    std::vector<std::string_view> m_records;
};

}  // namespace

bool is_lambda_body(std::string_view method_name) {
    return method_name.starts_with("$anonfun$");
}

std::string write_class_index(const ClassSources& sources) {
    std::vector<std::string> sections(sources.size());
    parallel_for(sources.size(), [&](size_t index) { sections[index] = write_section(*sources[index]); });
    std::string index(k_header);
    put_number(index, sections.size());
    for (const std::string& section : sections) {
        index += section;
    }
    return index;
}

ClassSources read_class_index(std::string index) {
    if (!index.starts_with(k_header)) {
        throw Error("it is not a class index that this version of fatwood can read");
    }
    const auto shared = std::make_shared<const std::string>(std::move(index));
    ByteCursor cursor(*shared, k_header.size());
    ClassSources sources;
    for (uint64_t left = take_number(cursor); left > 0; --left) {
        sources.push_back(std::make_unique<const IndexSection>(cursor, shared));
    }
    return sources;
}

}  // namespace fatwood
