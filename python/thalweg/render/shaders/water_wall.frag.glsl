// The water's cut face at the edge of the scene, as through the glass of a tank.
#include "common.glsl"
#include "field.glsl"
#include "water_behind.glsl"
#include "water_tint.glsl"
uniform sampler2D shapeMap;
uniform float film;
in vec3 place;
in vec4 swell;

void main() {
    vec2 map = place.xy / sceneSize;
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 shape = texture(shapeMap, map);
    float range = distance(eye, place);
    float ahead = dot(place - eye, forward);
    float gap = (sceneAhead(pixel) - ahead) * range / ahead;
    vec4 seen = texelFetch(sceneColor, pixel, 0);
    bool hidden = abs(seen.a - IS_MESH) < 0.1 && gap < 0.0;
    if (shape.x <= 0.0 || place.z < shape.w || hidden) discard;

    float below = max(shape.w + shape.x + film - place.z, 0.0);
#ifdef FIELD
    vec3 color = 0.7 * fieldColor(map);
#else
    float across = clamp(gap, 0.0, toSide(place, (place - eye) / range));
    vec3 glow = waterColor * (0.55 + 1.5 * exp(-1.2 * density * below));
    vec3 color = throughWater(decoded(seen.rgb), glow, 0.3 * across + 0.6 * below);
#ifdef CARRYING
    color = tinted(color, map, 1.0, 0.4 + 0.4 * exp(-1.2 * density * below));
#endif
    color += 0.3 * HAZE * saturate(1.5 - below / (pixelAngle * range));
#endif
    gl_FragData[0] = vec4(encoded(color), 1.0);
}
