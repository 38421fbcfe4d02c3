"""Draws a photo on a moved mesh, with OpenGL."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from ..heads import off_screen
from .ict import HALF_CM, MAP_PX, Floats
from .mesh import FaceMesh

_VERTEX_SHADER = """
#version 330
in vec3 position;
in vec2 source, place, from_mouth;
out vec2 photo_at, map_at, mouth_at;
void main() {
    gl_Position = vec4(position, 1.0);
    photo_at = source;
    map_at = place;
    mouth_at = from_mouth;
}
"""
_SKIN_SHADER = """
#version 330
uniform sampler2D photo, shading;
uniform float share;
in vec2 photo_at, map_at;
out float grey;
void main() {
    grey = texture(photo, photo_at).r * exp(dot(vec2(1.0, share), texture(shading, map_at).rg));
}
"""
_MOUTH_SHADER = """
#version 330
uniform vec3 levels;  // Of the teeth, the tongue and the dark behind them.
uniform vec2 edges;  // The heights at which the upper and the lower teeth end.
in vec2 mouth_at;
out float grey;
void main() {
    float x = mouth_at.x, y = mouth_at.y - 0.04 * x * x;
    float upper = smoothstep(-0.08, 0.08, y - edges.x);
    float lower = smoothstep(-0.08, 0.08, edges.y - y);
    float tongue = smoothstep(-0.9, 0.1, edges.y - y + 0.3) * exp(-x * x / 3.0);
    float teeth = levels.x * exp(-x * x / 7.0) * (0.95 - 0.05 * cos(8.0 * x));
    grey = mix(mix(mix(levels.z, levels.y, tongue), 0.75 * teeth, lower), teeth, upper);
}
"""


class Canvas:
    def __init__(self, mesh: FaceMesh, photo_px: int, size_px: int) -> None:
        self._gl = gl = off_screen()
        self._places = mesh.places / (2 * HALF_CM) + 0.5
        self._photo = gl.texture((photo_px, photo_px), 1)
        self._shading = gl.texture((MAP_PX, MAP_PX), 2, dtype="f4")
        for unit, texture in enumerate((self._photo, self._shading)):
            texture.repeat_x = texture.repeat_y = False
            texture.use(unit)
        self._target = gl.simple_framebuffer((size_px, size_px), components=1)
        self._target.use()
        self._points = gl.buffer(reserve=len(mesh.places) * 9 * 4, dynamic=True)
        self._mouth = self._part(_MOUTH_SHADER, mesh.mouth, "3f 16x 2f", "from_mouth")
        # The mouth's triangles come last, so that a draw can leave them out.
        skin = np.r_[mesh.skin, mesh.mouth]
        self._skin = self._part(_SKIN_SHADER, skin, "3f 2f 2f 8x", "source", "place")
        self._skin.program["shading"] = 1

    def _part(
        self, shader: str, triangles: NDArray[np.intp], layout: str, *names: str
    ) -> moderngl.VertexArray:
        return self._gl.vertex_array(
            self._gl.program(_VERTEX_SHADER, shader),
            [(self._points, layout, "position", *names)],
            self._gl.buffer(triangles.astype(np.uint32).tobytes()),
        )

    def shade(self, always: Floats, at_peak: Floats, mouth_levels: Floats) -> None:
        """Set the maps of the change in log brightness, and the mouth's grey levels."""
        self._shading.write(np.dstack([always, at_peak]).astype(np.float32).tobytes())
        self._mouth.program["levels"] = tuple(mouth_levels / 255)

    def draw(
        self,
        photo: NDArray[np.uint8],
        sources: Floats,
        positions: Floats,
        from_mouth_cm: Floats,
        teeth_cm: tuple[float, float] | None,
        share: float,
    ) -> NDArray[np.uint8]:
        """Take each point from the photo's pixel to its position, which is -1 to 1 in x, y and z.

        Without `teeth_cm`, the line between the lips is the photo's own.
        """
        self._photo.write(photo.tobytes())
        columns = [positions, sources / len(photo), self._places, from_mouth_cm]
        self._points.write(np.hstack(columns).astype(np.float32).tobytes())
        self._skin.program["share"] = share
        self._target.clear()
        if teeth_cm:
            self._mouth.program["edges"] = teeth_cm
            self._mouth.render()
        self._skin.render(vertices=self._skin.vertices - bool(teeth_cm) * self._mouth.vertices)
        return np.frombuffer(self._target.read(components=1), np.uint8).reshape(self._target.size)

    def close(self) -> None:
        self._gl.release()
