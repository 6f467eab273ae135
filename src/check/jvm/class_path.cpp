#include "check/jvm/class_path.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "os/parallel.hpp"

namespace fatwood::jvm {
namespace {

// Scala's collections, the deepest hierarchies in use, have under 100 ancestors.
constexpr size_t k_max_lineage = 500;

uint32_t hash_of(std::string_view name) {
    return static_cast<uint32_t>(std::hash<std::string_view>()(name));
}

// Lengths come first because they nearly always decide.
auto sort_key(const Member& member) {
    return std::tuple(member.name.size(), member.descriptor.size(), member.name, member.descriptor);
}

bool sorts_before(const Member& left, const Member& right) {
    if (left.name.size() != right.name.size()) {
        return left.name.size() < right.name.size();
    }
    return sort_key(left) < sort_key(right);
}

const Member* find_member(const std::vector<Member>& members, std::string_view name, std::string_view descriptor) {
    const auto found = std::lower_bound(members.begin(), members.end(), Member{name, descriptor}, sorts_before);
    return found != members.end() && found->name == name && found->descriptor == descriptor ? &*found : nullptr;
}

ClassFile read_sorted(const ClassSource& source, size_t position) {
    ClassFile file = source.read_class(position);
    std::sort(file.methods.begin(), file.methods.end(), sorts_before);
    std::sort(file.fields.begin(), file.fields.end(), sorts_before);
    return file;
}

void set_fault(Class& loaded, const Fault& fault, const Class& faulty) {
    if (!loaded.fault && faulty.is_shipped()) {
        loaded.fault = fault;
        loaded.faulty = &faulty;
    }
}

}  // namespace

bool Class::extends(const Class& other) const {
    return std::ranges::find(lineage, &other) != lineage.end();
}

const Member* Class::declared_method(std::string_view name, std::string_view descriptor) const {
    return find_member(file.methods, name, descriptor);
}

const Member* Class::declared_field(std::string_view name, std::string_view descriptor) const {
    return find_member(file.fields, name, descriptor);
}

ClassPath::ClassPath(std::vector<Element> elements, int java) : m_elements(std::move(elements)), m_java(java) {
    size_t count = 0;
    for (const Element& element : m_elements) {
        count += element.source->class_names().size();
    }
    m_slots.resize(std::bit_ceil(count + count / 2 + 2));
    for (uint32_t element = 0; element < m_elements.size(); ++element) {
        const auto& names = m_elements[element].source->class_names();
        for (uint32_t position = 0; position < names.size(); ++position) {
            const uint32_t hash = hash_of(names[position]);
            if (Slot& slot = m_slots[slot_for(names[position], hash)]; slot.element == 0) {
                slot = {hash, element + 1, position};
            }
        }
    }
}

size_t ClassPath::slot_for(std::string_view name, uint32_t hash) const {
    const size_t mask = m_slots.size() - 1;
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        const Slot& slot = m_slots[index];
        if (slot.element == 0 ||
            (slot.hash == hash && m_elements[slot.element - 1].source->class_names()[slot.position] == name)) {
            return index;
        }
    }
}

const Element* ClassPath::element_of(std::string_view name) const {
    const Slot& slot = m_slots[slot_for(name, hash_of(name))];
    return slot.element == 0 ? nullptr : &m_elements[slot.element - 1];
}

const Element* ClassPath::home_of(std::string_view name) {
    if (const Element* element = element_of(name)) {
        return element;
    }
    if (m_packages.empty()) {
        for (const Element& element : m_elements) {
            if (element.origin == Origin::shipped) continue;
            std::string_view previous;
            for (const std::string_view class_name : element.source->class_names()) {
                if (const std::string_view package = package_of(class_name); package != previous) {
                    m_packages.emplace(previous = package, &element);
                }
            }
        }
    }
    const auto found = m_packages.find(package_of(name));
    return found == m_packages.end() ? nullptr : found->second;
}

void ClassPath::read_ahead(const std::vector<std::string_view>& names) {
    std::vector<ClassFile> files(names.size());
    parallel_for(names.size(), [&](size_t index) {
        const Slot& slot = m_slots[slot_for(names[index], hash_of(names[index]))];
        if (slot.element == 0 || slot.loaded != 0) return;
        try {
            files[index] = read_sorted(*m_elements[slot.element - 1].source, slot.position);
        } catch (const Error&) {
            return;  // `load` meets the damage again, and records it
        }
    });
    for (size_t index = 0; index < names.size(); ++index) {
        if (!files[index].name.empty()) m_read_ahead.emplace(names[index], std::move(files[index]));
    }
}

const Class* ClassPath::load(std::string_view name) {
    return load(name, 0);
}

Class* ClassPath::load(std::string_view name, int depth) {
    Slot& slot = m_slots[slot_for(name, hash_of(name))];
    if (slot.element == 0) {
        return nullptr;
    }
    if (slot.loaded != 0) {
        return &m_classes[slot.loaded - 1];
    }
    Class& loaded = m_classes.emplace_back();
    loaded.number = m_classes.size() - 1;
    slot.loaded = static_cast<uint32_t>(m_classes.size());
    loaded.element = &m_elements[slot.element - 1];
    read(loaded, loaded.element->source->class_names()[slot.position], slot.position);
    if (depth >= static_cast<int>(k_max_lineage)) {
        set_damaged(loaded, fmt::format("its hierarchy is over {} classes deep", k_max_lineage));
    } else {
        if (!loaded.file.super_name.empty()) {
            inherit(loaded, loaded.file.super_name, false, depth);
        }
        for (const std::string_view interface_name : loaded.file.interfaces) {
            inherit(loaded, interface_name, true, depth);
        }
    }
    // A lineage that does not yet start with its own class marks one that is still being loaded.
    std::ranges::stable_partition(loaded.lineage, [](const Class* one) { return !one->file.access.is_interface(); });
    loaded.lineage.insert(loaded.lineage.begin(), &loaded);
    return &loaded;
}

void ClassPath::read(Class& loaded, std::string_view name, size_t position) {
    try {
        auto early = m_read_ahead.extract(name);
        loaded.file = early ? std::move(early.mapped()) : read_sorted(*loaded.element->source, position);
    } catch (const Error& error) {
        loaded.file.name = name;
        return set_damaged(loaded, error.what());
    }
    if (loaded.file.name != name) {
        // A jar may keep classes under another path for a loader of its own; to this one they do not exist.
        loaded.file = {.name = name};
        loaded.is_open = true;
        return set_fault(loaded, {FaultKind::class_missing, name}, loaded);
    }
    if (loaded.file.java > m_java) {
        set_fault(loaded, {FaultKind::class_too_new, name}, loaded);
    }
}

void ClassPath::inherit(Class& child, std::string_view name, bool as_interface, int depth) {
    const Class* parent = load(name, depth + 1);
    if (parent == nullptr) {
        child.is_open = true;
        return set_fault(child, {FaultKind::class_missing, name}, child);
    }
    if (parent->lineage.empty() || parent->lineage.front() != parent) {
        return set_damaged(child, "it inherits from itself");
    }
    if (child.lineage.size() + parent->lineage.size() > k_max_lineage) {
        return set_damaged(child, fmt::format("it has over {} ancestors", k_max_lineage));
    }
    if (parent->fault) {
        set_fault(child, *parent->fault, *parent->faulty);
    } else if (parent->file.java == 0) {
        // A cluster's class that could not be read says nothing about its kind.
    } else if (parent->file.access.is_interface() != as_interface) {
        set_fault(child, {as_interface ? FaultKind::became_class : FaultKind::became_interface, name}, child);
    } else if (parent->file.access.is_final()) {
        set_fault(child, {FaultKind::became_final, name}, child);
    }
    child.is_open |= parent->is_open;
    if (child.lineage.empty()) {
        child.lineage = parent->lineage;
        return;
    }
    for (const Class* ancestor : parent->lineage) {
        if (!child.extends(*ancestor)) {
            child.lineage.push_back(ancestor);
        }
    }
}

void ClassPath::set_damaged(Class& damaged, std::string reason) {
    damaged.is_open = true;
    set_fault(damaged, {FaultKind::class_damaged, damaged.file.name, m_reasons.emplace_back(std::move(reason))},
              damaged);
}

std::string_view package_of(std::string_view class_name) {
    const size_t slash = class_name.rfind('/');
    return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace fatwood::jvm
