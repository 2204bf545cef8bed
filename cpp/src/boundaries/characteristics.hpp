#pragma once

#include "thalweg/forcing/boundary.hpp"

namespace thalweg {

/// Water at a boundary face: `u` points out of the domain, and `v` runs along the face.
struct FaceState {
    double h = 0;
    double u = 0;
    double v = 0;
};

struct OpenCondition {
    BoundaryKind kind = BoundaryKind::outflow;
    /// A depth for `level` and `wave`; m²/s for `discharge`; √slope / n, or 0, for `outflow`.
    double value = 0;
    /// The undisturbed water beyond the face.
    FaceState far_field;
};

/// The state on an open face. The outgoing characteristic brings u + 2c from `inside`, and the
/// condition supplies the second equation.
FaceState open_face_state(const FaceState& inside, const OpenCondition& condition, double gravity);

}  // namespace thalweg
