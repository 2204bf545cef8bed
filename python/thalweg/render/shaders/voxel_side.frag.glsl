// The upright face of a pool: where it is cut away, or where it stands in the open as it collapses.
#include "common.glsl"
#include "field.glsl"
#include "water_behind.glsl"
#include "voxel_light.glsl"
in vec3 place, spot, light;
in vec4 swell, voxelShape, voxelFlow;

void main() {
#ifdef FIELD
    vec3 color = 0.7 * fieldColor(place.xy / sceneSize);
#else
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 ray = place - eye;
    float behind = (sceneAhead(pixel) / dot(ray, forward) - 1.0) * length(ray);
    float across = clamp(behind, 0.0, min(toSide(place, normalize(ray)), 8.0 * voxelSize.z));
    float sunward = saturate(dot(voxelShape.yz, sun.xy)) * light.x;
    vec3 glow = waterColor * (0.55 + 0.3 * sunward + 1.0 * exp(-density * voxelShape.x)) + 0.004 * HAZE;
    vec3 seen = decoded(texelFetch(sceneColor, pixel, 0).rgb);
    vec3 color = throughWater(seen, glow, 0.3 * across + 0.25 * voxelShape.x + 0.3 * voxelSize.z);
    color += 0.25 * HAZE * saturate(1.0 - voxelShape.x / (0.1 * voxelSize.z));
#endif
    gl_FragData[0] = vec4(encoded(color), 1.0);
}
