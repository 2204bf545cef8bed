// The drops that a falling body throws up.
#include "common.glsl"
in vec4 vertexMC;
out float alpha;

void main() {
    gl_Position = viewProjection * vec4(vertexMC.xyz, 1.0);
    float pixels = 0.003 / (pixelAngle * gl_Position.w);
    gl_PointSize = clamp(pixels, 1.5, 0.012 * pictureSize.y + 1.5);
    alpha = 0.85 * saturate(pixels / 1.5);
}
