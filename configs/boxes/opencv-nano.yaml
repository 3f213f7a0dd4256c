description: NanoTrack v2, as OpenCV runs it
loader: faunabench.methods.boxes.opencv:OpenCv
licence: Apache-2.0
requires: [cv2]
weights:
  repository: https://raw.githubusercontent.com/HonglinChu/SiamTrackers/248663fde6bf7c40190cf10ee396d5662919ecd3/NanoTrack/models/nanotrackv2
  file: nanotrack_backbone_sim.onnx
  companions: [nanotrack_head_sim.onnx]
  megabytes: 2
needs: {forward_only: true}
settings: {algorithm: nano}
typical_ms: 10
