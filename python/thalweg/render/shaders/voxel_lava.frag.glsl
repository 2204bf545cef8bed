// Lava gives its own light: plates of dark crust, with bright cracks that widen where it runs.
#include "common.glsl"
#include "lighting.glsl"
#include "voxel_light.glsl"
uniform sampler2D grainMap, crustMap;
in vec3 place, spot, light;
in vec4 swell, voxelShape, voxelFlow;

void main() {
    vec3 normal = abs(normalize(cross(dFdx(spot), dFdy(spot))));
    float steep = 1.0 - smoothstep(0.5, 0.8, normal.z);
    vec2 at = steep > 0.5 ? vec2(spot.x + spot.y, 0.35 * spot.z + 0.6 * clock) : spot.xy + 0.06 * clock;
    vec4 noise = texture(grainMap, at / 70.0) - 0.5;
    float crack = (texture(crustMap, at / 15.0 + 0.03 * noise.zw).z - 0.25) / 0.75;
    float running = length(voxelFlow.xy * 255.0 - 128.0) / 127.0 + voxelFlow.z + 0.5 * steep;
    float thick = smoothstep(0.03, 0.25, voxelShape.x / voxelSize.z);
    float heat = 0.4 * thick * (0.4 + saturate(running)) + 0.2 * steep + 0.6 * noise.z + 0.02;
    heat += (0.65 - 0.35 * steep) * crack;
#ifdef CEL
    heat = (floor(4.0 * heat) + 0.5) / 4.0;
#endif
    vec3 color = mix(vec3(0.035, 0.012, 0.010), vec3(0.62, 0.035, 0.004), smoothstep(0.08, 0.42, heat));
    color = mix(color, vec3(1.0, 0.23, 0.01), smoothstep(0.35, 0.7, heat));
    color = mix(color, vec3(1.0, 0.78, 0.22), smoothstep(0.65, 1.1, heat));
    gl_FragData[0] = finished(color, place, IS_MESH);
}
