#include "build/files/shipped_files.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "layer/index.hpp"
#include "project/field.hpp"

namespace fatwood {
namespace {

fs::path followed(const fs::path& path) {
    std::error_code problem;
    fs::path real = fs::canonical(path, problem);
    if (problem)
        throw system_error("read", shown_path(path), problem.value()).with_hint("paths are relative to the manifest");
    return real;
}

// Whether the link will lead to the same thing on a node, where only `root` is shipped.
bool stays_inside(const fs::path& link, const fs::path& root) {
    const fs::path target = fs::read_symlink(link);
    const fs::path inside = (link.parent_path().lexically_relative(root) / target).lexically_normal();
    std::error_code circle;
    return is_contained_path(inside.has_filename() ? inside.native() : inside.parent_path().native()) &&
           fs::weakly_canonical(root / inside, circle) == fs::weakly_canonical(link.parent_path() / target, circle);
}

class Walk {
public:
    Walk(fs::path top, std::string path, const SecretFiles& secrets)
        : m_top(std::move(top)), m_path(std::move(path)), m_secrets(secrets) {}

    // `root` is the entry's folder, or the one that stands in for the last link on the way here.
    void add_folder(const fs::path& folder, const fs::path& root, const std::string& path) {
        const size_t before = result.inputs.size();
        std::vector<fs::path> children(fs::directory_iterator(folder), {});
        m_open.push_back(folder / "");
        for (const fs::path& child : children) add(child, root, path + "/" + child.filename().native());
        m_open.pop_back();
        if (result.inputs.size() == before) result.inputs.push_back({path, EntryKind::folder});
        if (result.inputs.size() > k_most_entries) throw Error("it holds more than {} files", k_most_entries);
    }

    ShippedFiles result;

private:
    void add(const fs::path& source, const fs::path& root, const std::string& path) {
        if (is_private_name(source.filename().native())) return leave_out(path, m_secrets.same_file(source));
        LayerInput input = input_from_disk(source, path);
        if (input.kind == EntryKind::folder) return add_folder(source, root, path);
        if (std::string secret = m_secrets.same_file_or_copy(source); !secret.empty())
            return leave_out(path, std::move(secret));
        if (input.kind != EntryKind::symlink) return result.inputs.push_back(std::move(input));

        std::error_code dangling;
        if (leads_to_private(m_top, fs::canonical(source, dangling)))
            return leave_out(path, "a link to " + input.content);
        if (stays_inside(source, root)) return result.inputs.push_back(std::move(input));
        add_in_place_of_link(source, path);
    }

    void add_in_place_of_link(const fs::path& link, const std::string& path) {
        const fs::path real = followed(link);
        if (!fs::is_directory(real)) return result.inputs.push_back(input_from_disk(real, path));
        const std::string prefix = real / "";
        if (std::ranges::any_of(m_open, [&](const std::string& open) { return open.starts_with(prefix); })) {
            throw Error("the symlinks at {} lead in a circle", shown_path(link))
                .with_hint("remove the link, or point it at a folder that does not hold it");
        }
        add_folder(real, real, path);
    }

    void leave_out(const std::string& path, std::string reason) {
        result.left_out[path.substr(m_path.size() + 1)] = std::move(reason);
    }

    fs::path m_top;
    std::string m_path;
    const SecretFiles& m_secrets;
    Strings m_open;  // the folders being walked, each with a final slash
};

}  // namespace

ShippedFiles shipped_files(const fs::path& source, const std::string& path, const SecretFiles& secrets) {
    const fs::path real = followed(source);
    if (const std::string secret = secrets.same_file(real); !secret.empty()) {
        throw Error("it would ship {}, which holds {}", shown_path(real), secret)
            .with_hint("remove the entry: the job gets a secret as a variable");
    }
    if (!fs::is_directory(real)) return {{input_from_disk(real, path)}};
    Walk walk(real, path, secrets);
    walk.add_folder(real, real, path);
    std::ranges::sort(walk.result.inputs, {}, &LayerInput::path);
    return std::move(walk.result);
}

}  // namespace fatwood
