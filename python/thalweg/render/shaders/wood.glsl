// A box as a baulk of timber: rings round its longest axis, and worn edges.
uniform vec3 wood;  // half of each side, or 0 for a plain mesh
in vec3 own;        // the place on the mesh, along its own axes

float woodShade() {
    if (wood.x <= 0.0) return 1.0;
    float unit = min(min(wood.x, min(wood.y, wood.z)), 0.25 * length(wood));
    vec3 at = own / unit;
    at = wood.y > wood.x && wood.y >= wood.z ? at.yzx : wood.z > wood.x ? at.zxy : at;
    vec2 wander = 0.13 * sin(vec2(0.61, 0.43) * at.x + 40.0 * albedo.rg) + 0.03 * sin(2.3 * at.x + 3.0 * at.zy);
    float rings = 24.0 * length(at.yz + wander - vec2(0.2, 0.1));
    float grain = sin(rings + 0.8 * sin(0.37 * rings)) * saturate(1.5 - 0.5 * fwidth(rings));
    vec3 inside = (wood - abs(own)) / unit;
    float toEdge = max(min(inside.x, inside.y), min(max(inside.x, inside.y), inside.z));
    return (1.0 + 0.17 * grain) * mix(0.55, 1.0, smoothstep(0.0, 0.22, toEdge));
}
