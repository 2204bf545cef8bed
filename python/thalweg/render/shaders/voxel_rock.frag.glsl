#include "common.glsl"
#include "lighting.glsl"
#include "field.glsl"
#include "voxel_light.glsl"
uniform sampler2D grainMap;
in vec3 spot, facing;

const vec3 SAND_COLOR = vec3(0.66, 0.55, 0.36);
const float LAKE_BED = 254.0, COOLED_LAVA = 255.0;

// Turf, then soil, then beds of stone. `depth` is in voxels below the top of the column.
vec3 landscape(vec3 block, float depth, vec3 speck) {
    if (depth == LAKE_BED) return 0.8 * SAND_COLOR;
    vec4 broad = texture(grainMap, block.xy / 230.0) - 0.5;
    if (depth == 0.0 && fract(spot.z - 0.01) > 0.62 + 0.25 * speck.y) {
        return mix(vec3(0.10, 0.235, 0.05), vec3(0.27, 0.34, 0.085), saturate(0.5 + 1.8 * broad.z));
    }
    if (depth < 1.5 + 4.0 * broad.w) return vec3(0.24, 0.155, 0.095);
    float bed = lotOf(vec3(0.0, 0.0, 0.5 * (block.z + 5.0 * broad.z))).x;
    return mix(vec3(0.23, 0.225, 0.235), vec3(0.40, 0.335, 0.26), bed);
}

void main() {
    vec3 block = floor(spot - 0.5 * facing);
    vec3 place = placeOf(spot);
    float material = floor(255.0 * texelFetch(voxelLight, ivec3(block) + 1, 0).a + 0.5);
    // Each face has 4 × 4 specks, which fade as they become smaller than a pixel.
    float sharpness = saturate(1.5 - 4.0 * length(fwidth(spot)));
    vec3 speck = mix(vec3(0.5), lotOf(4.0 * (spot - 0.1 * facing)), sharpness);
#if defined(FIELD)
    vec3 albedo = 0.8 * fieldColor((block.xy + 0.5) / voxelCounts.xy);
#elif defined(LANDSCAPE)
    vec3 albedo = landscape(block, material, speck);
#elif defined(SAND)
    vec3 albedo = SAND_COLOR;
#elif defined(TILES)
    vec3 albedo = vec3(0.66, 0.64, 0.59) - 0.09 * mod(block.x + block.y + block.z, 2.0);
#else
    vec3 albedo = vec3(0.62, 0.61, 0.58);
#endif
#ifndef FIELD
    if (material == COOLED_LAVA) albedo = vec3(0.045, 0.042, 0.055) * (0.6 + 0.8 * speck.z);
#endif
#if defined(LANDSCAPE) || defined(SAND)
    albedo *= 0.80 + 0.20 * lotOf(block).x + 0.20 * speck.x;
#endif
    vec3 light = lightAt(spot + 0.5 * facing);
    vec3 color = lit(albedo, facing, light.x, 1.15 * light.y);
    color += (luminance(albedo) + 0.01) * EMBER * light.z * (0.4 + 2.2 * light.z);
    gl_FragData[0] = finished(color, place, IS_GROUND);
}
