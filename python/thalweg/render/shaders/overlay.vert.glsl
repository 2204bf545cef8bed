uniform vec4 box;  // the lower left and upper right corners, from 0 to 1
in vec4 vertexMC;
out vec2 spot;

void main() {
    spot = vertexMC.xy;
    gl_Position = vec4(2.0 * mix(box.xy, box.zw, spot) - 1.0, 0.0, 1.0);
}
