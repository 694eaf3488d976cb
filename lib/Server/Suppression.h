#pragma once

#include "Core/Finding.h"
#include "Server/EditorText.h"

namespace warplint {

/// The edit that silences \p F with a NOLINT comment.
/// There is none if that place lies in a string or in another comment.
std::optional<Edit> suppressionOf(const Finding &F, const EditorText &Text);

} // namespace warplint
