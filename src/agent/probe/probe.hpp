#pragma once

#include "agent/question.hpp"
#include "wire/probe.hpp"

namespace fatwood {

// What a task on this node would see, with credentials masked. Paths that differ from one
// executor to the next by nature are written with $FATWOOD_PREFIX and $PWD, so that reports can be compared.
NodeReport probe_node(const Question& question);

// `fatwood-node probe`
int answer_probe();

}  // namespace fatwood
