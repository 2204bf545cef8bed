in float alpha;

void main() {
    float cover = alpha * (1.0 - smoothstep(0.3, 0.55, distance(gl_PointCoord, vec2(0.5))));
    gl_FragData[0] = cover * vec4(0.96, 0.98, 1.0, 1.0);
}
