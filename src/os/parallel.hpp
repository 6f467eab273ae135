#pragma once

#include <cstddef>
#include <functional>

namespace fatwood {

// The cores that this process may use.
size_t core_count();

// Calls `work(i)` for each i below `count`, starting them in order. The first exception stops new calls and is
// rethrown; so is Ctrl-C.
void parallel_for(size_t count, const std::function<void(size_t)>& work, size_t threads = core_count());

// The same, where a thread takes `per_turn` neighbours at a time: for brief work, or work whose neighbours share a
// lock.
void parallel_in_turns(size_t count, size_t per_turn, const std::function<void(size_t)>& work,
                       size_t threads = core_count());

}  // namespace fatwood
