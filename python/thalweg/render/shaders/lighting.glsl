// Shading for solid things, in the scene and in its mirror image.
uniform float mirrorLevel, haze;

vec3 lit(vec3 albedo, vec3 normal, float sunShare, float skyShare) {
    float direct = saturate(dot(normal, sun)) * sunShare;
#ifdef CEL
    direct = 0.45 * smoothstep(0.10, 0.13, direct) + 0.30 * smoothstep(0.45, 0.48, direct);
    vec3 ambient = 1.1 * SKYLIGHT;
#else
    vec3 ambient = skyShare * mix(vec3(0.30, 0.28, 0.25), SKYLIGHT, 0.5 + 0.5 * normal.z);
#endif
    return albedo * (SUNLIGHT * direct + ambient);
}

vec4 finished(vec3 color, vec3 place, float kind) {
#ifdef MIRRORED
    if (place.z < mirrorLevel) discard;
    kind = 1.0;
#endif
    // Haze begins where the terrain does, so that it does not thicken as the camera backs away.
    float clear = max(distance(eye.xy, 0.5 * sceneSize) - 0.5, 0.0);
    float veil = haze * saturate(distance(eye.xy, place.xy) - clear);
    return vec4(encoded(mix(color, HAZE, veil * veil)), kind);
}
