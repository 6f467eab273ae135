#include "os/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "os/signals.hpp"

namespace fatwood {

size_t core_count() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::max(1U, std::thread::hardware_concurrency());
    return static_cast<size_t>(CPU_COUNT(&allowed));
}

void parallel_for(size_t count, const std::function<void(size_t)>& work, size_t threads) {
    std::atomic<size_t> next = 0;
    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    const auto take_turns = [&] {
        try {
            for (size_t i = next++; i < count && !failed; i = next++) {
                throw_if_interrupted();
                work(i);
            }
        } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> others;
        for (size_t i = 1; i < std::min(threads, count); ++i) others.emplace_back(take_turns);
        take_turns();
    }
    if (failure) std::rethrow_exception(failure);
}

void parallel_in_turns(size_t count, size_t per_turn, const std::function<void(size_t)>& work, size_t threads) {
    const auto take_turn = [&](size_t turn) {
        for (size_t i = turn * per_turn; i < std::min(count, (turn + 1) * per_turn); ++i) work(i);
    };
    parallel_for((count + per_turn - 1) / per_turn, take_turn, threads);
}

}  // namespace fatwood
