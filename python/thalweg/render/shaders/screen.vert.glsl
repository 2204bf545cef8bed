in vec4 vertexMC;
out vec2 screen;

void main() {
    screen = 0.5 + 0.5 * vertexMC.xy;
    gl_Position = vec4(vertexMC.xy, 1.0, 1.0);
}
