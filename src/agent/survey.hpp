#pragma once

namespace fatwood {

// `fatwood-node survey`: answers an inspection with this node's target file, read from the node's own files. It needs
// no Python, and starts one only to ask where its packages lie. The class indexes, which take seconds, are left empty
// unless the request has "classes".
int answer_survey();

}  // namespace fatwood
