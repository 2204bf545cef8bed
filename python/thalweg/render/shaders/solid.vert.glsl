#include "common.glsl"
uniform mat4 placement;
uniform float mirrorLevel;
in vec4 vertexMC;
out vec3 place;
#ifdef MESH
in vec3 vertexNormal;
out vec3 meshNormal, own;
#endif

void main() {
#ifdef MESH
    place = (placement * vertexMC).xyz;
    meshNormal = normalize(vertexNormal * inverse(mat3(placement) / length(placement[0].xyz)));
    own = vertexMC.xyz;
#else
    place = vertexMC.xyz;
#endif
    vec3 seen = place;
#ifdef MIRRORED
    seen.z = 2.0 * mirrorLevel - place.z;
#endif
    gl_Position = viewProjection * vec4(seen, 1.0);
}
