description: OpenCV's TrackerVit, which is not the APTv2 paper's ViTTrack
loader: faunabench.methods.boxes.opencv:OpenCv
licence: Apache-2.0
requires: [cv2]
weights:
  repository: opencv/object_tracking_vittrack
  file: object_tracking_vittrack_2023sep.onnx
  megabytes: 1
needs: {forward_only: true}
settings: {algorithm: vit}
typical_ms: 10
