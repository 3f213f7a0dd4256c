description: OpenCV's MIL tracker, which needs no weights and keeps the box's size
loader: faunabench.methods.boxes.opencv:OpenCv
licence: Apache-2.0
citation: Babenko et al., Visual Tracking with Online Multiple Instance Learning, CVPR 2009
requires: [cv2]
needs: {forward_only: true}
settings: {algorithm: mil}
typical_ms: 50
