description: Videos of walking horses, seen from the side, with 22 keypoints
skeleton: horse10
licence: For non-commercial use only
citation: >-
  Mathis, Biasi, Schneider, Yuksekgonul, Rogers, Bethge and Mathis, Pretraining boosts out-of-domain
  robustness for pose estimation, WACV 2021; COCO annotations from MMPose
downloads:
  - url: https://huggingface.co/datasets/mwmathis/Horse-30/resolve/main/horse10.tar.xz
    unpack: [horse10/labeled-data/]
  - url: https://download.openmmlab.com/mmpose/datasets/horse10_annotations.tar
    into: horse10/annotations
    unpack: [horse10-]
    flat: true
published: {species: 1, frames: 8100, keypoints: 22, instances: 8110}
