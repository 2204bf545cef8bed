// Gives water.frag, from the mesher's vertices, what it reads from maps over a height field.
#include "common.glsl"
#include "voxel_light.glsl"
uniform float waves, mirrorLevel;
in vec4 vertexMC;
in vec3 vertexShape;  // the depth; and the two slopes, or the way that a side looks
in vec4 vertexFlow;   // the flow, the churn, and the shore contacts out of 16
out vec3 place, spot, light;
out vec4 swell, voxelShape, voxelFlow;

void main() {
    spot = vertexMC.xyz;
    vec2 phase = mat2(0.55, -0.28, 0.22, 0.66) * spot.xy - clock * vec2(1.3, 1.5);
    // Waves lift only a free surface, so that the faces beneath it stay joined.
    float height = fract(spot.z);
    float amplitude = min(0.012 * waves, 0.4 * min(height, 1.0 - height));
    place = placeOf(spot + vec3(0.0, 0.0, amplitude * (sin(phase.x) + sin(phase.y))));
    vec2 tilt = amplitude * (vec2(0.55, 0.22) * cos(phase.x) + vec2(-0.28, 0.66) * cos(phase.y));
    light = lightAt(vec3(spot.xy, ceil(spot.z - 0.001) - 0.5));
    swell = vec4(tilt, light.x, 0.3 * (sin(0.23 * spot.x) + sin(0.19 * spot.y)));
    voxelShape = vec4(vertexShape.x * voxelSize.z, vertexShape.yz, 0.0);
    float offshore = saturate(1.0 - vertexFlow.w / 8.0);
    voxelFlow = vec4((128.0 + 127.0 * vertexFlow.xy) / 255.0, vertexFlow.z, offshore);
    vec3 seen = place;
#ifdef MIRRORED
    seen.z = 2.0 * mirrorLevel - seen.z;
#endif
    gl_Position = viewProjection * vec4(seen, 1.0);
}
