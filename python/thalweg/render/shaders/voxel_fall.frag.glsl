// Water in the air: a veil of streaks that slide down, and thicken with the fill.
#include "common.glsl"
#include "field.glsl"
#include "voxel_light.glsl"
uniform sampler2D grainMap;
uniform vec3 waterColor;
uniform float foam;
in vec3 place, spot, light;
in vec4 swell, voxelShape, voxelFlow;

void main() {
#ifdef FIELD
    gl_FragData[0] = vec4(encoded(0.7 * fieldColor(place.xy / sceneSize)), 1.0);
#else
    float body = sqrt(saturate(voxelShape.x / voxelSize.z));
    float across = dot(spot.xy, 1.0 - abs(voxelShape.yz));
    vec2 along = vec2(0.045 * across, 0.0035 * spot.z + 0.05 * clock);
    float streak = texture(grainMap, along).z + texture(grainMap, vec2(2.3, 3.0) * along).w - 1.0;
    float white = saturate(foam) * smoothstep(-0.25, 0.3, streak + 0.1 - 0.3 * body);
#ifdef CEL
    white = smoothstep(0.45, 0.55, white);
#endif
    vec3 color = mix(waterColor + 0.9 * sqrt(waterColor) * HAZE, vec3(0.95), white);
    color *= 0.52 + 0.33 * light.y + 0.25 * SUNLIGHT * light.x + 0.7 * EMBER * light.z;
    float cover = saturate(0.12 + 1.1 * body) * mix(0.7, 1.0, white);
    gl_FragData[0] = cover * vec4(encoded(color), 1.0);
#endif
}
