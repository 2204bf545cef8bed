in vec4 tint;

void main() {
    gl_FragData[0] = tint * (1.0 - smoothstep(0.3, 0.55, length(gl_PointCoord - 0.5)));
}
