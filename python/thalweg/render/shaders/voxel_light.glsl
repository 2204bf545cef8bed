// The light among voxels. A spot is a place in voxels, from the world's low corner.
uniform sampler3D voxelLight;  // the sun, the sky, the glow of lava, and the rock's material
uniform vec3 voxelSize, voxelCounts;
uniform float shadows;

const vec3 EMBER = vec3(1.0, 0.22, 0.025);

vec3 placeOf(vec3 spot) { return spot * voxelSize + vec3(0.0, 0.0, base); }

// The shares of the sun, the sky and the glow. Even the deepest cave is left light enough to see.
vec3 lightAt(vec3 spot) {
    vec3 light = textureLod(voxelLight, (spot + 1.0) / (voxelCounts + 2.0), 0.0).rgb;
    float sunShare = mix(1.0, smoothstep(0.15, 0.75, light.r), shadows);
    return vec3(sunShare, 0.3 + 0.8 * sqrt(light.g), light.b);
}

// Three numbers from 0 to 1 for each cell of a lattice.
vec3 lotOf(vec3 cell) {
    uvec3 bits = uvec3(ivec3(floor(cell)) + 4096) * 1664525u + 1013904223u;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> 16u;
    bits += bits.yzx * bits.zxy;
    return vec3(bits >> 8u) / 16777216.0;
}
