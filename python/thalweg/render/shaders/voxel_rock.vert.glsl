#include "common.glsl"
#include "voxel_light.glsl"
uniform float mirrorLevel;
in vec4 vertexMC;
in vec3 vertexNormal;
out vec3 spot, facing;

void main() {
    spot = vertexMC.xyz;
    facing = vertexNormal;
    vec3 seen = placeOf(spot);
#ifdef MIRRORED
    seen.z = 2.0 * mirrorLevel - seen.z;
#endif
    gl_Position = viewProjection * vec4(seen, 1.0);
}
