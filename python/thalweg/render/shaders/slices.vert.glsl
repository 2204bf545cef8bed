// A stack of squares, turned to face the eye and cut to the volume's box.
#include "common.glsl"
uniform vec3 boxCorner, boxSize;
in vec4 vertexMC;  // along the camera's right, up and forward, from the box's centre
out vec3 place;

void main() {
    place = boxCorner + 0.5 * boxSize + vertexMC.x * right + vertexMC.y * up + vertexMC.z * forward;
    gl_Position = viewProjection * vec4(place, 1.0);
    vec3 inside = (place - boxCorner) / boxSize;
    gl_ClipDistance[0] = inside.x;
    gl_ClipDistance[1] = inside.y;
    gl_ClipDistance[2] = inside.z;
    gl_ClipDistance[3] = 1.0 - inside.x;
    gl_ClipDistance[4] = 1.0 - inside.y;
    gl_ClipDistance[5] = 1.0 - inside.z;
}
