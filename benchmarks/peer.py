"""The speed peer: MediaPipe's FaceLandmarker in video mode with blendshapes, fed by PyAV.

Runs in MediaPipe's own environment: python peer.py MODEL.task VIDEO FACES
"""

import sys

import av
import mediapipe as mp
from mediapipe.tasks.python import BaseOptions, vision


def run(model: str, video: str, faces: int) -> None:
    options = vision.FaceLandmarkerOptions(
        base_options=BaseOptions(model_asset_path=model),
        running_mode=vision.RunningMode.VIDEO,
        num_faces=faces,
        output_face_blendshapes=True,
    )
    with (
        vision.FaceLandmarker.create_from_options(options) as landmarker,
        av.open(video, "r") as file,
    ):
        file.streams.video[0].codec_context.thread_type = "AUTO"
        for frame in file.decode(video=0):
            image = mp.Image(mp.ImageFormat.SRGB, frame.to_ndarray(format="rgb24"))
            landmarker.detect_for_video(image, round(1000 * (frame.time or 0)))


if __name__ == "__main__":
    run(sys.argv[1], sys.argv[2], int(sys.argv[3]))
