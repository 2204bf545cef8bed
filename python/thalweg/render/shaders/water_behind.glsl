// What lies behind the water, from the copy of the scene that was drawn before it.
uniform sampler2D sceneColor, sceneDepth;
uniform vec3 waterColor, absorption;
uniform float density;

// How far ahead of the eye the scene is, at a pixel.
float sceneAhead(ivec2 pixel) {
    float z = texelFetch(sceneDepth, pixel, 0).r;
    return clipRange.x * clipRange.y / (clipRange.y - z * (clipRange.y - clipRange.x));
}

// The length of a ray from a point to the side of the scene.
float toSide(vec3 from, vec3 ray) {
    vec2 lengths = abs(step(0.0, ray.xy) * sceneSize - from.xy) / max(abs(ray.xy), 1e-5);
    return min(lengths.x, lengths.y);
}

// Beer and Lambert: each colour falls as exp(-density × thickness).
vec3 throughWater(vec3 behind, vec3 glow, float thickness) {
    float optical = density * thickness;
#ifdef CEL
    float steps = 2.0 * sqrt(optical);
    steps = floor(steps) + smoothstep(0.96, 1.0, fract(steps));
    optical = 0.25 * (steps + 0.9) * (steps + 0.9);
#endif
#ifdef REFRACTION
    // The bed also lights shallow water from below.
    float clear = exp(-optical);
    return behind * exp(-optical * (0.25 + 1.5 * absorption)) + glow * (1.0 - clear) * (1.0 + 3.0 * clear);
#else
    return glow * (1.0 + 1.5 * exp(-optical));
#endif
}
