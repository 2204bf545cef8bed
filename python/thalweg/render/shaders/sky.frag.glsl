// The sky behind the scene or, with DOME, all of it in stereographic projection for the water.
#include "common.glsl"
uniform sampler2D grainMap;
uniform vec3 background;
in vec2 screen;

vec3 sky(vec3 ray) {
    float rise = saturate(ray.z);
    vec3 color = mix(vec3(0.10, 0.27, 0.68), HAZE, exp(-5.0 * rise));
    float toSun = saturate(dot(ray, sun));
    toSun *= toSun * toSun * toSun;
    color += vec3(0.30, 0.22, 0.10) * toSun * toSun;
    vec2 aloft = 0.085 * ray.xy / (rise + 0.16);
    vec4 noise = texture(grainMap, aloft + 0.3) - 0.5;
    float thickness = noise.w + 0.22 * (texture(grainMap, 4.3 * aloft).z - 0.5);
#if defined(DOME)
    // Ripples would break sharp clouds into specks.
    float cloud = 0.6 * smoothstep(-0.15, 0.45, noise.w);
#elif defined(CEL)
    float cloud = smoothstep(0.10, 0.11, noise.w);
#else
    float cloud = smoothstep(0.02, 0.26, thickness);
#endif
    vec3 white = mix(vec3(1.0, 0.98, 0.94), vec3(0.72, 0.76, 0.84), smoothstep(0.15, 0.5, thickness));
    return mix(color, white, 0.9 * cloud * smoothstep(0.01, 0.16, rise));
}

// The scene stands on a misty floor, and darkens it a little.
float floorShade(vec3 ray) {
    vec2 spot = eye.xy + ray.xy * (base - eye.z) / min(ray.z, -1e-4) + 0.015 * sun.xy;
    float gap = length(max(abs(spot - 0.5 * sceneSize) - 0.5 * sceneSize, 0.0));
    return ray.z < 0.0 && eye.z > base ? 1.0 - 0.35 * exp(-45.0 * gap) - 0.2 * exp(-9.0 * gap) : 1.0;
}

void main() {
#ifdef DOME
    vec2 disc = 2.0 * screen - 1.0;
    vec3 ray = vec3(2.0 * disc, 1.0 - dot(disc, disc)) / (1.0 + dot(disc, disc));
#else
    vec3 ray = normalize(rayThrough(screen));
#endif
#ifdef SKY
    vec3 color = mix(sky(ray), vec3(0.33, 0.43, 0.56), smoothstep(0.0, 0.9, -ray.z));
#else
    vec3 color = decoded(background);
#endif
#ifdef FLOOR
    color *= floorShade(ray);
#endif
#ifdef SKY
    // A little noise hides the bands of an 8-bit gradient.
    color += (fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5) / 200.0;
#endif
    gl_FragData[0] = vec4(encoded(color), 0.0);
}
