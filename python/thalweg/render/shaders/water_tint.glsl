// What the water carries, such as mud or dye. Both maps are 0 where it is dry, so that their ratio
// holds the wet cells' tint right up to the shore.
uniform sampler2D tintMap;  // the colour times the strength, and the strength
uniform sampler2D wetMap;

vec4 tintAt(vec2 map) {
    return texture(tintMap, map) / max(texture(wetMap, map).r, 1e-4);
}

// Hides `color` behind the tint, the more so the longer the path `optical` through the water.
vec3 tinted(vec3 color, vec2 map, float optical, float light) {
    vec4 tint = tintAt(map) * (1.0 - 0.7 * exp(-5.0 * optical));
    return color * saturate(1.0 - tint.a) + light * tint.rgb;
}
