#include "common.glsl"
uniform sampler3D voxels;
uniform sampler2D transfer;  // a colour and an extinction for each value
uniform vec3 boxCorner, boxSize;
uniform float sliceGap, extinction;
in vec3 place;

void main() {
    vec4 voxel = texture(voxels, (place - boxCorner) / boxSize);
#ifdef SCALAR
    voxel = texture(transfer, vec2((0.5 + 255.0 * voxel.r) / 256.0, 0.5));
#endif
    // A ray off the camera's axis goes further from one slice to the next.
    float path = sliceGap / dot(normalize(place - eye), forward);
    float alpha = 1.0 - exp(-extinction * voxel.a * path);
    gl_FragData[0] = vec4(voxel.rgb * alpha, alpha);
}
