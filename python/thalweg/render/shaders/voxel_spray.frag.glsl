in vec4 tint;

void main() {
    gl_FragData[0] = tint * smoothstep(0.55, 0.3, length(gl_PointCoord - 0.5));
}
