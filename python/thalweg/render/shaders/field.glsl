uniform sampler2D fieldMap, palette;
uniform vec2 fieldLimits;

vec3 fieldColor(vec2 map) {
    float share = (texture(fieldMap, map).r - fieldLimits.x) / (fieldLimits.y - fieldLimits.x);
    return decoded(texture(palette, vec2((0.5 + 255.0 * saturate(share)) / 256.0, 0.5)).rgb);
}
