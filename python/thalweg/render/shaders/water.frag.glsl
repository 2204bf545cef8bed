#include "common.glsl"
#include "field.glsl"
#include "water_behind.glsl"
#include "water_ripples.glsl"
#include "water_tint.glsl"
uniform sampler2D shapeMap;  // the depth beyond the film, the two slopes, the bed
uniform sampler2D flowMap;   // the velocity, the foam, the shore counter
uniform sampler2D paintedMap, trailMap, pixelMap, skyMap, mirrorMap;
uniform vec3 reflectionTint;
uniform float film, stain, foamDepth, slack, mirrorLevel, following;
uniform float reflection, distortion, ripples, glints, caustics, foam, shoreBands, pixelArt;
in vec3 place;
in vec4 swell;
#ifdef VOXELS
in vec4 voxelShape, voxelFlow;
#endif

vec3 reflected(vec3 ray, vec2 screen, vec2 tilt, float range, inout float sunShare) {
    vec3 color = decoded(texture(skyMap, 0.5 + 0.5 * ray.xy / (1.0 + abs(ray.z))).rgb);
#ifdef MIRROR
    // The mirror image is right only for level water that lies in the mirror's plane.
    float astray = max(abs(place.z - mirrorLevel) / range, 0.02 * length(tilt));
    vec4 mirror = texture(mirrorMap, screen + vec2(0.10, 0.22) * distortion * tilt);
    float share = mirror.a * (1.0 - smoothstep(0.003, 0.007, astray));
    color = mix(color, decoded(mirror.rgb / max(mirror.a, 0.01)), share);
    sunShare *= 1.0 - share;
#endif
#ifdef TINTED
    color = luminance(color) * reflectionTint;
#endif
    return color;
}

void main() {
    vec2 map = place.xy / sceneSize;
    vec2 screen = gl_FragCoord.xy / pictureSize;
#ifdef VOXELS
    vec4 shape = voxelShape, flow = voxelFlow;
#else
    vec4 shape = texture(shapeMap, map);
    vec4 flow = texture(flowMap, map);
#endif
    float depth = shape.x;
    // Derivatives are undefined after a discard.
    float shorePerPixel = fwidth(flow.w);
    float footprint = sqrt(length(dFdx(place.xy)) * length(dFdy(place.xy)));
    float coverage = saturate(depth / max(0.5 * (fwidth(depth) + film), 1e-9));

    float range = distance(eye, place);
    vec3 view = (eye - place) / range;
    float ahead = dot(place - eye, forward);
    vec4 straight = texelFetch(sceneColor, ivec2(gl_FragCoord.xy), 0);
    float straightGap = sceneAhead(ivec2(gl_FragCoord.xy)) - ahead;
    bool overMesh = abs(straight.a - IS_MESH) < 0.1;
    if (depth <= 0.0 || (overMesh && straightGap < 0.0)) discard;

    vec2 current = following * (flow.xy * 255.0 - 128.0) / 127.0;
    float froth = flow.z;
#ifdef PAINTED
    vec3 painted = texture(paintedMap, map).rgb;
    current = following * (painted.xy * 255.0 - 128.0) / 127.0;
    froth = max(froth, painted.z);
#endif
    // The height shears the textures, or they would be drawn out on the face of a bore.
    Carried carried = carriedBy(current, place.xy + vec2(0.3, 0.6) * place.z, swell.w);
#ifdef RIPPLES
    vec4 ripple = ripplesAt(carried, footprint);
#else
    vec4 ripple = vec4(0.0);
#endif
    float roughness = 0.12 + 0.07 * swell.w + 0.2 * length(current) + 0.3 * froth;
    vec2 tilt = shape.yz + swell.xy + ripples * roughness * ripple.xy;
#ifdef TRAILS
    vec3 trail = texture(trailMap, map).rgb;
    tilt += 0.8 * (trail.yz * 255.0 - 128.0) / 127.0 * cos(14.0 * trail.x);
    froth = max(froth, 0.9 * trail.x);
#endif
    vec3 normal = normalize(vec3(-tilt, 1.0));

    // Refraction, unless the shifted sample is in front of the water or above it.
    float plunge = max(abs(view.z), 0.05);
    float below = min(straightGap * range / ahead * plunge, depth);
    vec2 bent = screen + distortion * tilt * min(0.9 * (overMesh ? below : depth) / range, 0.03);
    ivec2 bentPixel = ivec2(clamp(bent * pictureSize, vec2(0.0), pictureSize - 1.0));
    float bentAhead = sceneAhead(bentPixel);
    bool isBehind = bentAhead > ahead && eye.z + rayThrough(bent).z * bentAhead < place.z;
    vec4 seen = isBehind ? texelFetch(sceneColor, bentPixel, 0) : straight;
    float gap = (isBehind ? bentAhead - ahead : straightGap) * range / ahead;
    // The z-buffer cannot measure water that is thinner than the meshes' slack; the map can.
    bool seesMesh = abs(seen.a - IS_MESH) < 0.1;
    float trust = seesMesh ? 1.0 : seen.a * smoothstep(2.0, 8.0, depth / (slack * range));
    float thickness = mix(depth + film, clamp(gap * plunge, 0.0, 2.0 * depth), trust);

    float sunShare = swell.z;
    float facing = dot(normal, sun);
#ifdef FIELD
    vec3 color = fieldColor(map) * (1.0 + 0.6 * (facing - sun.z));
#else
    vec3 bed = decoded(seen.rgb);
    if (!seesMesh) bed = mix(bed, luminance(bed) * vec3(1.15, 1.0, 0.75), 0.5);
    bed *= 1.0 + 1.3 * caustics * sunShare * (ripple.z + 0.12) * saturate(3.0 * density * thickness);
    float shade = 0.55 + 0.45 * sunShare + 1.1 * (facing - sun.z) + 0.9 * dot(tilt, view.xy);
    // A stream that is only just deep enough to draw would be clear, and so unseen: it is made milky.
    vec3 glow = mix(waterColor, waterColor + 0.6 * sqrt(waterColor) * HAZE + 0.1 * HAZE, saturate(density * stain));
    vec3 color = throughWater(bed, glow * clamp(shade, 0.3, 2.0), thickness + stain);
#ifdef CARRYING
    color = tinted(color, map, density * (thickness + stain), clamp(shade, 0.3, 1.5));
#endif
#endif

    vec3 ray = reflect(-view, normal);
#ifdef REFLECTION
#ifdef FRESNEL
    // Schlick's form of Fresnel's law, a little stronger than in real water.
    float grazing = 1.0 - saturate(dot(normal, view));
    grazing *= grazing;
    float reflectance = 0.025 + 0.975 * grazing * grazing;
#else
    float reflectance = 0.2;
#endif
    color = mix(color, reflected(ray, screen, tilt, range, sunShare), saturate(reflection * reflectance));
#endif
    float offSun = 1.0 - dot(ray, sun);
    float glint = 3.0 * exp(-1400.0 * offSun) + 0.13 * exp(-45.0 * offSun);
#ifdef CEL
    glint = smoothstep(0.5, 0.6, glint);
#endif
    color += glints * sunShare * SUNLIGHT * glint;
#ifdef PIXEL_ART
    color *= mix(1.0, 2.0 * texture(pixelMap, 2.0 * (place.xy / rippleSize - drift.xy)).r, pixelArt);
#endif

    float white = 0.0;
#ifdef FOAM
    float shallow = saturate(1.0 - depth / foamDepth) * saturate(1.2 - 2.0 * flow.w);
    float lapping = overMesh ? saturate(1.0 - straightGap / (0.0012 + 2.0 * footprint)) : 0.0;
    float amount = max(froth, 0.8 * max(shallow, lapping)) * (1.0 + 0.7 * ripple.w);
    white = foamAt(carried, saturate(foam * amount), footprint);
#endif
#ifdef SHORE_BANDS
    // A threshold on sin(t + s), where s counts the distance from the shore.
    float band = sin(1.6 * clock + 19.0 * flow.w + 2.5 * ripple.w);
    float threshold = 0.62 + 0.45 * flow.w;
    band = smoothstep(threshold, threshold + 0.04 + 12.0 * shorePerPixel, band);
    white = max(white, saturate(shoreBands * band * saturate(1.5 - 1.5 * flow.w)));
#endif
#ifdef CARRYING
    // Or a thin muddy river, which is all shore, would be white.
    white *= saturate(1.0 - tintAt(map).a);
#endif
    color = mix(color, 0.95 * SKYLIGHT + SUNLIGHT * (0.33 + 0.36 * facing * swell.z), white);
    gl_FragData[0] = vec4(mix(straight.rgb, encoded(color), coverage), 1.0);
}
