"""Renders the VALID heads with OpenGL, off screen. Needs the `recipes` extra and an EGL driver."""

from collections.abc import Mapping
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
in vec3 facing;
in vec2 texel;
out vec4 colour;
void main() {
    vec4 albedo = texture(skin, texel);
    if (albedo.a < 0.4) discard;
    float lit = max(dot(normalize(facing), normalize(vec3(0.3, 0.45, 1.0))), 0.0);
    colour = vec4(albedo.rgb * (0.5 + 0.6 * lit), 1.0);
}
"""
_OFF_SCREEN: dict[str, Any] = {"backend": "egl"}
_VIEW_HEIGHT_M = 0.32
_SUPERSAMPLING = 2
_BACKGROUND = (0.36, 0.42, 0.48, 1.0)


class Head:
    """One head, drawn in the middle of a picture of `size` (width, height)."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self._size = size
        self._arrays = dict(np.load(path))
        self._parts = [str(part) for part in self._arrays["parts"] if "gland" not in part]
        self.shape_names = [str(name) for name in self._arrays["H_DDS_HighRes/shape_names"]]
        self._gl = moderngl.create_context(standalone=True, **_OFF_SCREEN)
        self._gl.enable(moderngl.DEPTH_TEST)
        self._program = self._gl.program(_VERTEX_SHADER, _FRAGMENT_SHADER)
        self._program["zoom"] = (2 / _VIEW_HEIGHT_M * size[1] / size[0], 2 / _VIEW_HEIGHT_M)
        self._target = self._gl.simple_framebuffer(
            (size[0] * _SUPERSAMPLING, size[1] * _SUPERSAMPLING)
        )
        self._textures = {}
        for number in {int(self._arrays[f"{part}/texture"]) for part in self._parts}:
            image = Image.open(path.with_name(f"{path.stem}_tex{number}.webp")).convert("RGBA")
            self._textures[number] = self._gl.texture(image.size, 4, image.tobytes())
            self._textures[number].build_mipmaps()

    def render(
        self, shapes: Mapping[str, float], pose_deg: tuple[float, float, float] = (0, 0, 0)
    ) -> NDArray[np.uint8]:
        """RGB pixels, with shapes named as in the head's file and pose as in facsline's columns."""
        yaw, pitch, roll = np.radians(pose_deg)
        turns = [
            cv2.Rodrigues(np.array(v))[0] for v in ((0, 0, -roll), (0, yaw, 0), (-pitch, 0, 0))
        ]
        self._program["rotation"] = tuple(np.linalg.multi_dot(turns).T.ravel())
        self._target.use()
        self._target.clear(*_BACKGROUND)
        for part in self._parts:
            self._draw(part, shapes)
        pixels = np.frombuffer(self._target.read(), np.uint8).reshape(self._target.height, -1, 3)
        return np.asarray(cv2.resize(pixels, self._size, interpolation=cv2.INTER_AREA), np.uint8)

    def _draw(self, part: str, shapes: Mapping[str, float]) -> None:
        vertices = self._arrays[f"{part}/vertices"].copy()
        for index, name in enumerate(self._arrays.get(f"{part}/shape_names", [])):
            # The teeth follow the face's shape of the same name.
            if weight := shapes.get(name.removeprefix("t_")):
                vertices += weight * self._arrays[f"{part}/shape_deltas"][index]
        triangles = self._arrays[f"{part}/triangles"].astype(np.uint32)
        columns = [vertices, _normals(vertices, triangles), self._arrays[f"{part}/uv"]]
        data = self._gl.buffer(np.hstack(columns).astype(np.float32).tobytes())
        indices = self._gl.buffer(triangles.tobytes())
        layout = [(data, "3f 3f 2f", "position", "normal", "uv")]
        mesh = self._gl.vertex_array(self._program, layout, indices)
        self._textures[int(self._arrays[f"{part}/texture"])].use()
        mesh.render()
        for resource in (mesh, data, indices):
            resource.release()


def _normals(vertices: NDArray[np.float32], triangles: NDArray[np.uint32]) -> NDArray[np.float32]:
    # A vertex is stored twice where the texture has a seam; both copies must share one normal.
    _, merged = np.unique(vertices.round(5), axis=0, return_inverse=True)
    a, b, c = vertices[triangles.T]
    sums = np.zeros_like(vertices)
    np.add.at(sums, merged[triangles], np.cross(b - a, c - a)[:, None])
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return sums[merged]
