#pragma once

#include <mutex>

#include "layer/reader.hpp"
#include "wire/environment.hpp"

namespace fatwood {

// One layer at its source, opened when it is first needed. Damage is met by reading again, in case it happened on the
// way, and then by asking the source for a sound copy.
class RemoteLayer {
public:
    RemoteLayer(LayerSource& source, const LayerRef& layer) : m_source(source), m_layer(layer) {}

    std::shared_ptr<const LayerReader> reader();
    // Verified; lasts until this thread's next call.
    std::string_view read_frame(size_t number);

private:
    template <typename Read>
    auto with_repair(const Read& read);

    LayerSource& m_source;
    const LayerRef& m_layer;
    std::mutex m_mutex;
    std::shared_ptr<const LayerReader> m_reader;
    bool m_was_replaced = false;
};

}  // namespace fatwood
