// Two copies of each texture slide with the flow. Each jumps back while the other shows.
uniform sampler2D rippleMap;  // two slopes, caustics, and the height
uniform sampler2D foamMap;    // foam of four rising densities
uniform float rippleSize, flowPace;
uniform vec4 drift;  // how far the broad and the fine ripples have scrolled

struct Carried {
    vec2 first;
    vec2 second;
    float fade;
};

Carried carriedBy(vec2 flow, vec2 at, float lag) {
    const float cycle = 1.4;
    float phase = fract(clock / cycle + lag);
    vec2 travel = flow * flowPace * cycle;
    return Carried((at - travel * (phase - 0.5)) / rippleSize,
                   (at - travel * (fract(phase + 0.5) - 0.5)) / rippleSize + 0.37,
                   abs(2.0 * phase - 1.0));
}

vec4 sampleCarried(sampler2D map, Carried carried, mat2 turn, vec2 scroll) {
    return mix(texture(map, turn * carried.first - scroll), texture(map, turn * carried.second - scroll),
               carried.fade);
}

// Ripples fade out as they become smaller than `footprint`, the size of a pixel on the water.
vec4 ripplesAt(Carried carried, float footprint) {
    const mat2 finer = 3.3 * mat2(0.8, 0.6, -0.6, 0.8);
    float pixels = rippleSize / footprint;
    vec4 broad = sampleCarried(rippleMap, carried, mat2(1.0), drift.xy) - 0.5;
    vec4 fine = sampleCarried(rippleMap, carried, finer, drift.zw) - 0.5;
    // The mean of two noises is fainter than either, which would show as a pulse.
    float gain = inversesqrt(1.0 - 2.0 * carried.fade * (1.0 - carried.fade));
    broad *= gain * (0.2 + 0.8 * smoothstep(10.0, 70.0, pixels));
    fine *= gain * smoothstep(40.0, 220.0, pixels);
    return vec4(broad.xy + 0.8 * fine.xy, 0.6 * broad.z + 0.8 * fine.z, broad.w);
}

float foamAt(Carried carried, float amount, float footprint) {
    const mat2 finer = 1.6 * mat2(0.6, -0.8, 0.8, 0.6);
    vec4 weights = max(1.0 - abs(4.0 * amount - vec4(1.0, 2.0, 3.0, 4.0)), 0.0);
    float foam = dot(sampleCarried(foamMap, carried, finer, 0.5 * drift.xy), weights);
#ifdef CEL
    return smoothstep(0.42, 0.48, foam);
#else
    return mix(0.85 * amount * amount, foam, smoothstep(15.0, 70.0, rippleSize / footprint));
#endif
}
