#include "store/fetch.hpp"

namespace fatwood {

template <typename Read>
auto RemoteLayer::with_repair(const Read& read) {
    constexpr int k_attempts = 4;
    for (int attempt = 1;; ++attempt) {
        try {
            std::unique_lock lock(m_mutex);
            if (!m_reader) m_reader = std::make_shared<LayerReader>(m_source, m_layer.id);
            const auto current = m_reader;
            lock.unlock();
            return read(current);
        } catch (LayerDamaged& damage) {
            damage.at(m_layer.package).with_hint("run `fatwood cache verify` where the job is submitted");
            if (attempt == k_attempts) throw;
            const std::lock_guard guard(m_mutex);
            // A rebuilt layer has the same frames, but perhaps in other places.
            m_reader.reset();
            if (attempt == 2 && !std::exchange(m_was_replaced, true)) m_source.replace(m_layer.id);
        }
    }
}

std::shared_ptr<const LayerReader> RemoteLayer::reader() {
    return with_repair([](const auto& current) { return current; });
}

std::string_view RemoteLayer::read_frame(size_t number) {
    return with_repair([&](const auto& current) { return current->read_frame(number); });
}

}  // namespace fatwood
