uniform sampler2D picture;
in vec2 spot;

void main() {
    vec4 color = texture(picture, spot);
    gl_FragData[0] = vec4(color.rgb * color.a, color.a);
}
