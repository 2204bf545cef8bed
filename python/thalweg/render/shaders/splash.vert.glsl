// Each drop is thrown from its cell again and again, so that a picture needs no history.
#include "common.glsl"
uniform sampler2D shapeMap, flowMap;
uniform float splashes, flowPace;
uniform vec2 cellSize;
in vec4 vertexMC;  // x, y, and the strength plus the drop's number in its cell
out float alpha;

vec3 scatter(vec3 seed) {
    uvec3 bits = uvec3(seed) * uvec3(2654435761u, 2246822519u, 3266489917u);
    uint mixed = bits.x ^ (bits.y >> 3u) ^ bits.z;
    mixed = (mixed ^ (mixed >> 15u)) * 2246822519u;
    mixed ^= mixed >> 13u;
    return vec3((uvec3(mixed) >> uvec3(0u, 10u, 20u)) & 1023u) / 1023.0;
}

void main() {
    const float flight = 0.6;
    float strength = fract(vertexMC.z);
    vec3 seed = vec3(vertexMC.xy / cellSize, vertexMC.z);
    vec3 chance = scatter(seed), aim = scatter(seed.yxz + 7.0) - 0.5;
    float age = fract(clock / flight + chance.x);
    vec2 map = vertexMC.xy / sceneSize;
    vec4 shape = textureLod(shapeMap, map, 0.0);
    vec2 current = (textureLod(flowMap, map, 0.0).xy * 255.0 - 128.0) / 127.0;
    float height = splashes * strength * min(0.02, 1.6 * shape.x) * (0.15 + chance.y * chance.y * chance.y);
    vec2 travel = aim.xy * cellSize + age * (0.5 * flight * flowPace * current + height * aim.yz);
    vec3 place = vec3(vertexMC.xy + travel, shape.w + shape.x + 4.0 * height * age * (1.0 - age));
    gl_Position = viewProjection * vec4(place, 1.0);
    float pixels = (0.0007 + 0.0016 * chance.z * chance.z) / (pixelAngle * gl_Position.w);
    gl_PointSize = clamp(pixels, 1.5, 0.012 * pictureSize.y + 1.5);
    alpha = 0.9 * saturate(pixels / 1.5) * saturate(4.0 * (1.0 - age));
}
