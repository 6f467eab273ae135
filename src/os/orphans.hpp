#pragma once

namespace fatwood {

// From now on, a descendant whose parent dies becomes our child instead of init's.
void adopt_orphans();

// Kills our children, and theirs as they become ours.
void end_orphans();

}  // namespace fatwood
