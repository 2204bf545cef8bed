#include "common.glsl"
#include "lighting.glsl"
uniform vec3 albedo;
in vec3 place;
in vec3 meshNormal;
#include "wood.glsl"

void main() {
#ifdef MIRRORED
    vec3 view = normalize(vec3(eye.xy, 2.0 * mirrorLevel - eye.z) - place);
#else
    vec3 view = normalize(eye - place);
#endif
    vec3 normal = normalize(meshNormal);
    normal *= dot(normal, view) < -0.2 ? -1.0 : 1.0;
    float gloss = pow(saturate(dot(normal, normalize(view + sun))), 60.0);
    gl_FragData[0] = finished(lit(albedo * woodShade(), normal, 1.0, 1.2) + 0.2 * gloss, place, IS_MESH);
}
