"""Renders the VALID heads with OpenGL, off screen. Needs the `recipes` extra and an EGL driver."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

_VERTEX_SHADER = """
#version 330
uniform mat3 rotation;
uniform vec2 zoom;
in vec3 position, normal;
in vec2 uv;
out vec3 facing;
out vec2 texel;
void main() {
    const vec3 neck = vec3(0.0, -0.08, -0.07);
    const float camera = 0.9;
    vec3 p = rotation * (position - neck) + neck + vec3(0.0, 0.025, 0.0);
    // Upside down, because OpenGL reads its rows from the bottom.
    gl_Position = vec4(p.x * zoom.x * camera, -p.y * zoom.y * camera, -p.z, camera - p.z);
    facing = rotation * normal;
    texel = uv;
}
"""
_FRAGMENT_SHADER = """
#version 330
uniform sampler2D skin;
uniform vec3 lamp;
uniform float ambient;
in vec3 facing;
in vec2 texel;
out vec4 colour;
void main() {
    vec4 albedo = texture(skin, texel);
    if (albedo.a < 0.4) discard;
    float lit = max(dot(normalize(facing), normalize(lamp)), 0.0);
    colour = vec4(albedo.rgb * mix(1.1 * lit, 1.1, ambient), 1.0);
}
"""
_OFF_SCREEN: dict[str, Any] = {"backend": "egl"}
_VIEW_HEIGHT_M = 0.32
_SUPERSAMPLING = 2


@dataclass(frozen=True)
class Light:
    lamp: tuple[float, float, float] = (0.3, 0.45, 1.0)
    """Towards it: to the picture's right, up, and to the camera."""
    ambient: float = 0.45
    """The share of the light that comes from all sides."""
    background: tuple[float, float, float] = (0.36, 0.42, 0.48)


_STUDIO = Light()


def off_screen() -> moderngl.Context:
    gl = moderngl.create_context(standalone=True, **_OFF_SCREEN)
    gl.enable(moderngl.DEPTH_TEST)
    return gl


def vertex_normals(
    vertices: NDArray[np.floating],
    triangles: NDArray[np.intp],
    merged: NDArray[np.intp] | None = None,
) -> NDArray[np.float64]:
    """Vertices with the same number in `merged` share one normal."""
    merged = np.arange(len(vertices)) if merged is None else merged
    a, b, c = vertices.take(triangles.T, axis=0)
    corners = merged[triangles.T].ravel()
    facing = np.tile(np.cross(b - a, c - a).T, 3)
    sums = np.stack([np.bincount(corners, axis, len(vertices)) for axis in facing], axis=1)
    lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return np.asarray(sums / lengths).take(merged, axis=0)


class Head:
    """One head, drawn in the middle of a picture of `size` (width, height)."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self._size = size
        arrays = dict(np.load(path))
        self.shape_names = [str(name) for name in arrays["H_DDS_HighRes/shape_names"]]
        self._gl = off_screen()
        self._program = self._gl.program(_VERTEX_SHADER, _FRAGMENT_SHADER)
        self._program["zoom"] = (2 / _VIEW_HEIGHT_M * size[1] / size[0], 2 / _VIEW_HEIGHT_M)
        self._target = self._gl.simple_framebuffer(
            (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING)
        )
        self._parts = []
        for part in (part for part in arrays["parts"] if "gland" not in part):
            own = {k.split("/")[1]: v for k, v in arrays.items() if k.startswith(f"{part}/")}
            image = Image.open(path.with_name(f"{path.stem}_tex{own['texture']}.webp"))
            self._parts.append(_Part(self._program, own, image.convert("RGBA")))

    def render(
        self,
        shapes: Mapping[str, float],
        pose_deg: tuple[float, float, float] = (0, 0, 0),
        light: Light = _STUDIO,
    ) -> NDArray[np.uint8]:
        """RGB pixels, with shapes named as in the head's file and pose as in facsline's columns."""
        yaw, pitch, roll = np.radians(pose_deg)
        turns = [
            cv2.Rodrigues(np.array(v))[0] for v in ((0, 0, -roll), (0, yaw, 0), (-pitch, 0, 0))
        ]
        self._program["rotation"] = tuple(np.linalg.multi_dot(turns).T.ravel())
        self._program["lamp"], self._program["ambient"] = light.lamp, light.ambient
        self._target.use()
        self._target.clear(*light.background)
        for part in self._parts:
            part.draw(shapes)
        pixels = np.frombuffer(self._target.read(), np.uint8).reshape(self._target.height, -1, 3)
        return np.asarray(cv2.resize(pixels, self._size, interpolation=cv2.INTER_AREA), np.uint8)

    def close(self) -> None:
        self._gl.release()


class _Part:
    """One mesh of a head: its skin, an eye, a row of teeth or a wig."""

    def __init__(
        self, program: moderngl.Program, arrays: Mapping[str, NDArray[Any]], image: Image.Image
    ) -> None:
        gl = program.ctx
        self._rest = arrays["vertices"].astype(np.float32)
        # The teeth follow the face's shape of the same name.
        self._deltas = {
            name.removeprefix("t_"): arrays["shape_deltas"][index].astype(np.float32)
            for index, name in enumerate(arrays.get("shape_names", []))
        }
        self._weights: dict[str, float] | None = None
        self._triangles = arrays["triangles"].astype(np.intp)
        # A vertex is stored twice where the texture has a seam; both copies must share one normal.
        self._merged = np.unique(self._rest.round(5), axis=0, return_inverse=True)[1]
        self._texture = gl.texture(image.size, 4, image.tobytes())
        self._texture.build_mipmaps()
        self._surface = gl.buffer(reserve=2 * self._rest.nbytes, dynamic=True)
        uv = gl.buffer(arrays["uv"].astype(np.float32).tobytes())
        layout = [(self._surface, "3f 3f", "position", "normal"), (uv, "2f", "uv")]
        indices = gl.buffer(self._triangles.astype(np.uint32).tobytes())
        self._mesh = gl.vertex_array(program, layout, indices)

    def draw(self, shapes: Mapping[str, float]) -> None:
        weights = {name: shapes[name] for name in self._deltas if shapes.get(name)}
        if weights != self._weights:
            self._weights = weights
            vertices = self._rest + sum(w * self._deltas[name] for name, w in weights.items())
            surface = np.hstack([vertices, vertex_normals(vertices, self._triangles, self._merged)])
            self._surface.write(surface.astype(np.float32).tobytes())
        self._texture.use()
        self._mesh.render()
